"""Commands that write the model or the counts to a file."""

from typing import Annotated

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Json, Memory, StorePath, open_store


def export(
    file: Annotated[str, typer.Argument(help="The file to write. An ARPA or CSV name can end in .gz.")],
    format: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="arpa, parquet, csv or duckdb. Default: the file's ending."),
    ] = None,
    min_count: Annotated[
        int | None, typer.Option(metavar="N", help="Leave out the n-grams seen fewer than N times.")
    ] = None,
    memory: Memory = None,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Write the model as ARPA, the counts as Parquet or CSV, or a counts-only store to share.

    Example: ngramdb export shared.duckdb --min-count 2
    """
    done = open_store(store).export(file, format, min_count=min_count, memory=memory)
    if json:
        output.print_json(done)
    else:
        output.say(f"Wrote {output.printable(done['path'])}: {done['format']}, {output.size(done['bytes'])}.")
