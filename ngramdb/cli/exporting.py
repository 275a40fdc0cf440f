"""Commands that write the model or the counts to a file."""

from typing import Annotated, Any

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Json, StorePath, open_store, options_of
from ngramdb.store import Store


@options_of(Store.export)
def export(
    file: Annotated[
        str, typer.Argument(help="The file to write. An ARPA, CSV or combined name can end in .gz.")
    ],
    *,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Write a small model file, an Android word list, ARPA, the counts, or a store to share.

    Example: ngramdb export model.ngram --size 10MB
    """
    done = open_store(store).export(file, **given)
    if json:
        output.print_json(done)
    else:
        output.say(f"Wrote {output.printable(done['path'])}: {done['format']}, {output.size(done['bytes'])}.")
