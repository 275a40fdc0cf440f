"""Commands for the user's own phrases, and their changes to the word filter."""

import sys
from typing import Annotated, Any

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Json, StorePath, open_store, options_of
from ngramdb.personal import MAX_LEARNED
from ngramdb.store import Store

Words = Annotated[list[str], typer.Argument(metavar="WORD...")]


@options_of(Store.learn)
def learn(
    text: Annotated[str, typer.Argument(help="A phrase on each line, or - to read them from stdin.")],
    *,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Learn your own phrases. They count from the next prediction on.

    Example: ngramdb learn "see you at the quayside"
    """
    if text == "-":
        # Enough to be over the limit if it is too long. `learn` refuses bytes that did not decode.
        text = sys.stdin.buffer.read(4 * MAX_LEARNED + 8).decode("utf-8-sig", "surrogateescape")
    count = open_store(store).learn(text, **given)
    output.say(output.as_json({"learned": count}) if json else f"Learned {_phrases(count)}.")


@options_of(Store.learned)
def learned(*, store: StorePath = None, json: Json = False, **given: Any) -> None:
    """List every learned phrase, and the words that you have blocked or allowed.

    Example: ngramdb learned
    """
    opened = open_store(store)
    phrases, rules = opened.learned(**given), opened.rules()
    if json:
        output.print_json({"phrases": phrases, **rules})
        return
    for line in (*phrases, *(f"({name}: {', '.join(words)})" for name, words in rules.items() if words)):
        output.say(output.printable(line))


@options_of(Store.forget)
def forget(
    text: Annotated[str | None, typer.Argument(help="A word or phrase.", show_default=False)] = None,
    *,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Erase a word or phrase from what was learned, and from the bytes on disk.

    Example: ngramdb forget quayside
    """
    count = open_store(store).forget(text, **given)
    output.say(output.as_json({"forgotten": count}) if json else f"Erased from {_phrases(count)}.")


def block(words: Words, store: StorePath = None, json: Json = False) -> None:
    """Never offer a word. A * in it stands for any characters.

    Example: ngramdb block moist '503-*'
    """
    opened = open_store(store)
    for word in words:
        opened.block(word)
    output.say(output.as_json(opened.rules()) if json else output.printable(f"Blocked {', '.join(words)}."))


def allow(words: Words, store: StorePath = None, json: Json = False) -> None:
    """Offer a word although the filter, or `block`, names it.

    Example: ngramdb allow damn
    """
    opened = open_store(store)
    for word in words:
        opened.allow(word)
    output.say(output.as_json(opened.rules()) if json else output.printable(f"Allowed {', '.join(words)}."))


def _phrases(count: int) -> str:
    return f"{count} phrase{'s' * (count != 1)}"
