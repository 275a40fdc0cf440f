"""Commands that make or change a store."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ngramdb import demo as demo_corpus
from ngramdb.cli import output
from ngramdb.cli.options import Json, StorePath, open_store, options_of
from ngramdb.cli.querying import print_rows, print_sources
from ngramdb.cli.suggesting import print_suggestions
from ngramdb.config import FILENAME, TEMPLATE
from ngramdb.errors import NgramdbError
from ngramdb.options import KNESER_NEY
from ngramdb.store import Store


def demo() -> None:
    """Write a real corpus and ngramdb.toml into this folder, ingest it, and show predictions."""
    demo_corpus.write(Path.cwd())
    store = open_store(None)
    _print_summary(store.ingest())
    for text in ("i want to", "the people of the"):
        output.say(f'\n$ ngramdb predict "{text}"')
        print_suggestions(store.predict(text), KNESER_NEY)


def init() -> None:
    """Write a commented ngramdb.toml."""
    if Path(FILENAME).exists():
        raise NgramdbError(f"{FILENAME} is already here; edit it, or move it away first")
    Path(FILENAME).write_text(TEMPLATE, "utf-8")
    output.say(f"Wrote {FILENAME}.")


@options_of(Store.ingest)
def ingest(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Files, folders, globs, URLs or -. Default: the config's sources, else ./corpus/.",
        ),
    ] = None,
    *,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Count text into the store. A new source adds to it; the same source again replaces its counts.

    Example: ngramdb ingest tweets.txt.gz --sample 0.3
    """
    summary = open_store(store).ingest(paths or (), **given)
    (output.print_json if json else _print_summary)(summary)


@options_of(Store.remove)
def remove(
    source: Annotated[str, typer.Argument(help="A name that `info` lists.")],
    *,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Take one source's counts out again.

    Example: ngramdb remove twitter
    """
    summary = open_store(store).remove(source, **given)
    if json:
        output.print_json(summary)
    else:
        output.say(f"Removed {output.printable(source)}.\n")
        print_rows(summary)


def _print_data_set(summary: dict[str, Any]) -> None:
    files = ([f"{name}/*.parquet", f"{rows:,}"] for name, rows in summary["rows"].items())
    output.print_table(("files", "rows"), files, right=["rows"])
    output.say(f"\n{output.printable(summary['parquet'])}: {output.size(summary['bytes']['parquet'])}.")


def _print_summary(summary: dict[str, Any]) -> None:
    print_sources(summary["ingested"])
    output.say("")
    (_print_data_set if "parquet" in summary else print_rows)(summary)
    replaced = ", ".join(source["name"] for source in summary["ingested"] if source["replaced"])
    note = f" Replaced the earlier counts of {output.printable(replaced)}." if replaced else ""
    output.say(f"Ready in {summary['seconds']:.1f} s.{note}")
