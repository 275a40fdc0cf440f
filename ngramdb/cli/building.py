"""Commands that make or change a store."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ngramdb import demo as demo_corpus
from ngramdb.cli import output
from ngramdb.cli.options import Encoding, Exclude, Field, Json, Memory, StorePath, Unit, open_store, setting
from ngramdb.cli.querying import print_rows, print_sources
from ngramdb.cli.suggesting import print_suggestions
from ngramdb.config import FILENAME, TEMPLATE
from ngramdb.errors import NgramdbError
from ngramdb.model.smoothing import KNESER_NEY

DiscardEdits = Annotated[
    bool, typer.Option("--discard-edits", help="Recount even over rows that were edited in SQL.")
]
Cluster = Annotated[
    str | None, setting("cluster", "Count on Dask: tcp://HOST:PORT, local, or off (the default).", "ADDRESS")
]
Scratch = Annotated[
    str | None,
    setting(
        "scratch", "A folder or URL for working files, open to every worker. Default: by the store.", "URL"
    ),
]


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


def ingest(
    paths: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PATH]...",
            help="Files, folders, globs, URLs or -. Default: the config's sources, else ./corpus/.",
        ),
    ] = None,
    sample: Annotated[
        float | None, setting("sample", "The share of records to keep. Default: 1.0.", "RATE")
    ] = None,
    seed: Annotated[int | None, setting("seed", "Chooses the sample. Default: 0.", "N")] = None,
    order: Annotated[int | None, setting("order", "The longest n-gram, up to 12. Default: 4.", "N")] = None,
    tokens: Annotated[
        str | None, setting("tokens", "word (the default), char or whitespace.", "KIND")
    ] = None,
    min_count: Annotated[
        int | None, setting("min-count", "Drop n-grams seen less often. Default: 1.", "N")
    ] = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="Name the source. Default: the path's stem.")
    ] = None,
    unit: Unit = None,
    field: Field = None,
    encoding: Encoding = None,
    exclude: Exclude = None,
    memory: Memory = None,
    cluster: Cluster = None,
    scratch: Scratch = None,
    parquet: Annotated[
        str | None,
        typer.Option(metavar="URL", help="Write a Parquet data set to this new folder instead of the store."),
    ] = None,
    discard_edits: DiscardEdits = False,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Count text into the store. A new source adds to it; the same source again replaces its counts.

    Example: ngramdb ingest tweets.txt.gz --sample 0.3
    """
    summary = open_store(store).ingest(
        paths or (),
        source=source,
        sample=sample,
        seed=seed,
        order=order,
        tokens=tokens,
        min_count=min_count,
        unit=unit,
        field=field,
        encoding=encoding,
        exclude=exclude or None,
        memory=memory,
        cluster=cluster,
        scratch=scratch,
        parquet=parquet,
        discard_edits=discard_edits,
    )
    (output.print_json if json else _print_summary)(summary)


def remove(
    source: Annotated[str, typer.Argument(help="A name that `info` lists.")],
    memory: Memory = None,
    cluster: Cluster = None,
    scratch: Scratch = None,
    discard_edits: DiscardEdits = False,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Take one source's counts out again.

    Example: ngramdb remove twitter
    """
    summary = open_store(store).remove(
        source, memory=memory, cluster=cluster, scratch=scratch, discard_edits=discard_edits
    )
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
