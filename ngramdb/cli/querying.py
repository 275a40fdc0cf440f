"""Commands that read the tables."""

import math
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import count, islice
from typing import Annotated, Any

import typer

from ngramdb.cli import inputs, output
from ngramdb.cli.options import Csv, Json, StorePath, check_one_format, open_store, options_of
from ngramdb.store import Store

_PAGE = 1000


def info(store: StorePath = None, json: Json = False) -> None:
    """Show the sources, the settings, the rows for each order, and the sizes."""
    facts = open_store(store).info()
    if json:
        output.print_json(facts)
        return
    least = facts["min_count"]
    shown = ",".join(map(str, least)) if isinstance(least, list) else least
    output.say(f"Order {facts['order']}, {facts['tokens']} tokens, min-count {shown}.\n")
    is_model = facts["format"].startswith("ngram-")
    if not is_model:
        print_sources(facts["sources"])
        output.say("")
    print_rows(facts)
    if is_model:
        output.say("This is a model file. It answers queries, but has no tables, and takes no more text.")
    elif facts["holds_text"]:
        output.say(
            "The text can be recovered from this store. "
            "To share counts alone: ngramdb export FILE --format duckdb"
        )
    else:
        output.say("This is a counts-only copy. Unless it is pruned, its rare n-grams still quote the text.")
    if not facts["compiled"]:
        output.say(
            "The kernel is uncompiled, so queries are many times slower. "
            "Install a C compiler, then install ngramdb again."
        )


def print_sources(sources: Iterable[dict[str, Any]]) -> None:
    numbers = ("files", "records", "tokens", "sample")
    rows = (
        [each["name"], *(f"{each[key]:,}" for key in numbers), each["unit"], each["path"]] for each in sources
    )
    output.print_table(("source", *numbers, "unit", "path"), rows, right=numbers)


def print_rows(facts: dict[str, Any]) -> None:
    output.print_table(
        ("table", "rows"), ([name, f"{rows:,}"] for name, rows in facts["rows"].items()), right=["rows"]
    )
    store, index = map(output.size, facts["bytes"].values())
    beside = f", with an index of {index}" if facts["bytes"]["index"] else ""
    output.say(f"\n{output.printable(facts['store'])}: {store}{beside}.")


@options_of(Store.sql)
def sql(
    query: Annotated[str, typer.Argument(help="DuckDB SQL, or - to read it from stdin.")],
    *,
    csv: Csv = False,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Run read-only SQL against the store.

    Example: ngramdb sql "FROM completions('i want to') LIMIT 5"
    """
    check_one_format(csv, json)
    result = open_store(store).sql(inputs.text(query), **given)
    (_print_objects if json else output.print_csv if csv else _print_pages)(list(result.keys()), result)


def _print_objects(names: list[str], rows: Iterable[Sequence[Any]]) -> None:
    keys: list[str] = []
    for name in names:  # JSON would keep only the last of two columns with one name
        keys.append(next(key for key in (f"{name}_{n}" if n else name for n in count()) if key not in keys))
    sys.stdout.write("[")
    for at, row in enumerate(rows):
        sys.stdout.write(
            ",\n" * bool(at) + output.as_json(dict(zip(keys, map(_json_value, row), strict=True)))
        )
    sys.stdout.write("]\n")


def _json_value(value: Any) -> Any:
    if isinstance(value, Decimal | float):
        return float(value) if math.isfinite(value) else None
    return value


def _print_pages(names: list[str], rows: Iterable[Sequence[Any]]) -> None:
    """A long result is aligned a page at a time, so that it streams."""
    if names == ["explain_key", "explain_value"]:  # a plan, which DuckDB has drawn on many lines
        output.say("\n".join(output.printable(line) for _, plan in rows for line in plan.split("\n")))
        return
    remaining = iter(rows)
    page = list(islice(remaining, _PAGE))
    while True:
        right = [
            name
            for name, *cells in zip(names, *page[:1], strict=True)
            if cells and isinstance(cells[0], int | float)
        ]
        output.print_table(
            names, (["NULL" if cell is None else str(cell) for cell in row] for row in page), right
        )
        if not (page := list(islice(remaining, _PAGE))):
            return
