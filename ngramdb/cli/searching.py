"""Commands that ask the text itself."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Csv, Json, StorePath, check_one_format, open_store, options_of
from ngramdb.store import Store

Result = Mapping[str, Any]

#: The columns of `overlap --csv`, and how many of the longest runs its table shows.
_RECORD = ("text", "record", "tokens", "longest", "start", "match", "source")
_SHOWN = 20
_SHOWN_CHARACTERS = 80


@options_of(Store.search)
def search(
    pattern: Annotated[str, typer.Argument(help="A phrase. * is any word, and walk* has any ending.")],
    *,
    csv: Csv = False,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Count a phrase in each source, and show the lines that it occurs in.

    Example: ngramdb search "as * as a"
    """
    check_one_format(csv, json)
    found = open_store(store).search(pattern, **given)
    if json:
        output.print_json(found)
    elif csv:
        _print_csv(("source", "before", "match", "after", "count"), found["lines"])
    else:
        _print_matches(found)


def _print_csv(names: Sequence[str], rows: Sequence[Result]) -> None:
    output.print_csv(names, ([row[name] for name in names] for row in rows))


def _print_matches(found: Result) -> None:
    if lines := found["lines"]:
        names = ["source", "before", "match", "after"]
        is_weighted = any(line["count"] > 1 for line in lines)
        rows = ([*map(line.get, names), *[f"{line['count']:,}"] * is_weighted] for line in lines)
        output.print_table([*names, *["count"] * is_weighted], rows, right=("before", "count"))
        output.say("")
    if found["fills"]:
        _print_counts("*", [(" … ".join(each["words"]), each["count"]) for each in found["fills"]])
    if found["count"] and len(found["sources"]) > 1:
        _print_counts("source", list(found["sources"].items()))
    output.say(f"{found['count']:,} match{'es' * (found['count'] != 1)}.")
    _mention_lists(found)


def _print_counts(name: str, counts: Sequence[tuple[str, int]]) -> None:
    most = max(count for _, count in counts)
    rows = ([label, f"{count:,}", output.bar(count / most) if count else ""] for label, count in counts)
    output.print_table((name, "count", ""), rows, right=["count"])
    output.say("")


def _mention_lists(result: Result) -> None:
    if names := output.printable(", ".join(result["unsearched"])):
        output.say(f"Lists of n-grams hold no text, so these were left out: {names}.")


@options_of(Store.top)
def top(*, csv: Csv = False, store: StorePath = None, json: Json = False, **given: Any) -> None:
    """List the commonest words or n-grams, a source's keywords, or a word's collocates.

    Example: ngramdb top -n 2 --source tweets --against news
    """
    check_one_format(csv, json)
    result = open_store(store).top(**given)
    rows = result["rows"]
    if json:
        output.print_json(result)
    elif csv:
        _print_csv(list(rows[0]) if rows else ("ngram", "count", "per_million"), rows)
    else:
        _print_top(rows, given)
        _mention_lists(result)


def _print_top(rows: Sequence[Result], given: Result) -> None:
    if not rows:
        output.say("Nothing to list.")
        return
    headings = {
        "count": "nearby" if "near" in given else "count",
        "per_million": "per million",
        "total": "in all",
        "against_count": f"in {given.get('against')}",
        "against_per_million": "per million",
        "log_likelihood": "G²",
    }
    keys = [key for key in headings if key in rows[0]]
    rank = "log_likelihood" if "log_likelihood" in keys else "count"
    cells = (
        [
            row["ngram"] if row["ngram"] == row["ngram"].strip() else repr(row["ngram"]),
            *(f"{row[key]:,}" if isinstance(row[key], int) else f"{row[key]:,.1f}" for key in keys),
            {None: "", True: "+ ", False: "- "}[row.get("overused")]
            + output.bar(row[rank] / (rows[0][rank] or 1)),
        ]
        for row in rows
    )
    output.print_table(("n-gram", *(headings[key] for key in keys), ""), cells, right=headings.values())
    if "against" in given:
        other = output.printable(given["against"])
        output.say(f"Ranked by log-likelihood. + is commoner here than in {other}, and - is rarer.")


@options_of(Store.overlap)
def overlap(
    paths: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders, globs, URLs or -.")],
    *,
    csv: Csv = False,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Find each record's longest run of tokens that the corpus holds, as when test text was ingested.

    Example: ngramdb overlap test.txt
    """
    check_one_format(csv, json)
    result = open_store(store).overlap(paths, **given)
    if json:
        output.print_json(result)
    elif csv:
        _print_csv(_RECORD, result["records"])
    else:
        _print_overlap(result["records"], result["summary"])
        _mention_lists(result)


def _print_overlap(records: Sequence[Result], summary: Result) -> None:
    numbers = ("record", "tokens", "longest")
    rows = (
        [each["text"], *(f"{each[key]:,}" for key in numbers), each["source"] or "", _cut(each["match"])]
        for each in sorted(records, key=lambda each: -each["longest"])[:_SHOWN]
    )
    output.print_table(("text", *numbers, "source", "run"), rows, right=numbers)
    if len(records) > _SHOWN:
        output.say(f"These are the {_SHOWN} longest runs. --csv and --json give every record's.")
    sources = output.printable(
        ", ".join(f"{count:,} in {name}" for name, count in summary["sources"].items())
    )
    output.say(
        f"\nRecords: {summary['records']:,}. Held whole by the corpus: {summary['whole']:,}. "
        f"With a run of {summary['min_run']:,} tokens or more: {summary['overlapping']:,}"
        f"{f' ({sources})' if sources else ''}.\n"
        f"Tokens in the longest run: {summary['median']:,} at the median, {summary['longest']:,} at most."
    )


def _cut(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[: _SHOWN_CHARACTERS - 1]}…"
