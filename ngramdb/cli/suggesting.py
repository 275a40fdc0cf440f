"""Commands that suggest words."""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import typer

from ngramdb.cli import inputs, output
from ngramdb.cli.options import Json, Mix, Semantic, SemanticModel, StorePath, open_store, options_of
from ngramdb.errors import UsageError
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import KNESER_NEY, METHOD, K
from ngramdb.store import Store

SEMANTIC = f"{KNESER_NEY} and the meaning of the text"

Text = Annotated[
    str | None, typer.Argument(help="What has been typed so far, or - for stdin.", show_default=False)
]


@options_of(Store.predict)
def predict(
    text: Text = None,
    *,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    batch: inputs.Batch = None,
    mix: Mix = None,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Show the best next words after whole words.

    Example: ngramdb predict "i want to"
    """
    opened = open_store(store, semantic, semantic_model, mix)
    _answer(opened.predict, given | {"semantic": semantic}, text, batch, json)


@options_of(Store.complete)
def complete(
    text: Text = None,
    *,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    batch: inputs.Batch = None,
    mix: Mix = None,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Show the best words while typing: a last word with nothing after it is a prefix.

    Example: ngramdb complete "i want to g"
    """
    opened = open_store(store, semantic, semantic_model, mix)
    _answer(opened.complete, given | {"semantic": semantic}, text, batch, json)


@options_of(Store.complete)
def type_(
    *,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    learn: Annotated[bool, typer.Option("--learn", help="Learn each line that you finish.")] = False,
    mix: Mix = None,
    store: StorePath = None,
    **given: Any,
) -> None:
    """Type in the terminal, with live suggestions. Tab accepts one, and Ctrl-D leaves."""
    if not sys.stdin.isatty():
        raise UsageError("type needs a terminal; for piped text, use: ngramdb complete --batch -")
    from ngramdb.cli.prompt import Prompt
    from ngramdb.text.editing import Caret, Edit, edits

    opened = open_store(store, semantic, semantic_model, mix)

    def complete_text(text: str) -> list[Suggestion]:
        return opened.complete(text, semantic=semantic, **given)

    def suggest(caret: Caret) -> list[tuple[Suggestion, Edit]]:
        return edits(caret, complete_text, given.get("k", K.default), opened.predictor().index.tokeniser)

    suggest(Caret(""))  # any error comes before the screen is taken over
    output.end_progress()
    for line in Prompt(suggest).lines():
        if learn and line.strip():
            opened.learn(line, profile=given.get("profile"))


def _answer(
    suggest: Callable[..., list[Suggestion]],
    given: dict[str, Any],
    text: str | None,
    batch: str | None,
    json: bool,
) -> None:
    if batch is not None and text is None:
        results = (_result(line, suggest(line, **given)) for line in inputs.lines(batch))
        output.print_json_lines(results, flush=batch == inputs.STDIN)
        return
    text = inputs.text_or_refusal(text, batch)
    found = suggest(text, **given)
    if json:
        output.print_json(_result(text, found))
    elif given.get("whole"):
        _print_entries(found)
    else:
        print_suggestions(found, SEMANTIC if given["semantic"] else given.get("method", METHOD.default))


def _result(text: str, suggestions: Sequence[Suggestion]) -> dict[str, Any]:
    return {"text": text, "suggestions": [each.as_dict() for each in suggestions]}


def _print_entries(entries: Sequence[Suggestion]) -> None:
    if entries:
        rows = ([each.word, f"{each.count:,}", output.bar(each.count / entries[0].count)] for each in entries)
        output.print_table(("entry", "count", ""), rows, right=["count"])
    else:
        output.say(
            "No entry to suggest. An entry is a short record that counts twice or more; "
            "for a log with a column of counts, ingest with --count-field NAME."
        )


def print_suggestions(suggestions: Sequence[Suggestion], method: str) -> None:
    if not suggestions:
        output.say("No word to suggest.")
        return
    top = max(each.score for each in suggestions) or 1
    is_mixed = any(each.store for each in suggestions)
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
            *[each.store] * is_mixed,
            each.context,
        ]
        for each in suggestions
    )
    output.print_table(("word", "", *numbers, *["store"] * is_mixed, "context s"), rows, right=numbers)
    hint = (
        " To rank by the ratio C(s·w)/C(s), use --method mle."
        if method == KNESER_NEY and not is_mixed
        else ""
    )
    output.say(f"Ranked by {method}.{hint}")
