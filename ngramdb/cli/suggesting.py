"""Commands that suggest words."""

import io
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Filter, Json, K, Method, Semantic, SemanticModel, StorePath, open_store
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.model.smoothing import KNESER_NEY
from ngramdb.model.suggestion import Suggestion

SEMANTIC = f"{KNESER_NEY} and the meaning of the text"

Text = Annotated[str | None, typer.Argument(help="What has been typed so far.", show_default=False)]
Batch = Annotated[
    str | None, typer.Option(metavar="FILE", help="A query a line (- for stdin); prints JSON Lines.")
]


def predict(
    text: Text = None,
    k: K = 5,
    method: Method = KNESER_NEY,
    filter: Filter = None,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    batch: Batch = None,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Show the best next words after whole words.

    Example: ngramdb predict "i want to"
    """
    opened = open_store(store, semantic, semantic_model)
    suggest = partial(opened.predict, k=k, method=method, filter=filter, semantic=semantic)
    _answer(suggest, text, batch, SEMANTIC if semantic else method, json)


def complete(
    text: Text = None,
    k: K = 5,
    method: Method = KNESER_NEY,
    filter: Filter = None,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    phrases: Annotated[bool, typer.Option("--phrases", help="Also offer nearly certain phrases.")] = False,
    batch: Batch = None,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Show the best words while typing: a last word with nothing after it is a prefix.

    Example: ngramdb complete "i want to g"
    """
    opened = open_store(store, semantic, semantic_model)
    suggest = partial(opened.complete, k=k, method=method, filter=filter, phrases=phrases, semantic=semantic)
    _answer(suggest, text, batch, SEMANTIC if semantic else method, json)


def type_(
    k: K = 5,
    method: Method = KNESER_NEY,
    filter: Filter = None,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    learn: Annotated[bool, typer.Option("--learn", help="Learn each line that you finish.")] = False,
    store: StorePath = None,
) -> None:
    """Type in the terminal, with live suggestions. Tab accepts one, and Ctrl-D leaves."""
    if not sys.stdin.isatty():
        raise UsageError("type needs a terminal; for piped text, use: ngramdb complete --batch -")
    from ngramdb.cli.prompt import lines

    opened = open_store(store, semantic, semantic_model)
    suggest = partial(opened.complete, k=k, method=method, filter=filter, semantic=semantic)
    suggest("")  # any error comes before the screen is taken over
    output.end_progress()
    for line in lines(suggest, opened.predictor().index.tokeniser.joiner):
        if learn and line.strip():
            opened.learn(line)


def _answer(
    suggest: Callable[[str], list[Suggestion]], text: str | None, batch: str | None, method: str, json: bool
) -> None:
    if batch is not None and text is None:
        _answer_batch(suggest, batch)
    elif text is None or batch is not None:
        raise UsageError('give either some text, in quotes, as in "i want to", or --batch FILE')
    elif json:
        output.print_json(_result(text, suggest(text)))
    else:
        print_suggestions(suggest(text), method)


def _answer_batch(suggest: Callable[[str], list[Suggestion]], name: str) -> None:
    try:
        binary = sys.stdin.buffer if name == "-" else Path(name).open("rb")  # noqa: SIM115
    except OSError as error:
        raise NgramdbError(f"cannot read {name} ({error.strerror}); check the path") from error
    try:
        with io.TextIOWrapper(binary, "utf-8-sig") as lines:
            for line in lines:
                text = line.removesuffix("\n")
                output.print_json(_result(text, suggest(text)))
                if name == "-":  # the program at the other end may wait for each answer
                    sys.stdout.flush()
    except UnicodeError as error:
        raise NgramdbError(f"{name} is not UTF-8 text; save it as UTF-8") from error


def _result(text: str, suggestions: Sequence[Suggestion]) -> dict[str, Any]:
    return {"text": text, "suggestions": [each.as_dict() for each in suggestions]}


def print_suggestions(suggestions: Sequence[Suggestion], method: str) -> None:
    if not suggestions:
        output.say("No word to suggest.")
        return
    top = max(each.score for each in suggestions) or 1
    numbers = ("score", "C(s·w)", "C(s)", "ratio")
    rows = (
        [
            (each.word if each.word.strip() else repr(each.word))
            + ("" if each.kind == "word" else f" ({each.kind})"),
            output.bar(each.score / top),
            f"{each.score:.4f}" if each.score >= 0.001 else f"{each.score:.1e}",
            f"{each.count:,}",
            f"{each.context_count:,}",
            f"{each.ratio:.4f}",
            each.context,
        ]
        for each in suggestions
    )
    output.print_table(("word", "", *numbers, "context s"), rows, right=numbers)
    hint = " To rank by the ratio C(s·w)/C(s), use --method mle." if method == KNESER_NEY else ""
    output.say(f"Ranked by {method}.{hint}")
