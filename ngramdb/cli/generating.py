"""Commands that write text."""

import sys
from typing import Annotated, Any

import typer

from ngramdb.cli import inputs, output
from ngramdb.cli.options import Json, Mix, StorePath, open_store, options_of
from ngramdb.store import Store


@options_of(Store.generate)
def generate(
    text: Annotated[
        str, typer.Argument(help="The text to go on from, or - for stdin.", show_default=False)
    ] = "",
    *,
    mix: Mix = None,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Write text with a Markov chain, one text a line.

    Example: ngramdb generate "we must" --count 3 --seed 1
    """
    count: int = given.pop("count", 1)
    texts = open_store(store, mix=mix).generate(inputs.text(text), count=count, **given)
    if json:
        output.print_json({"text": texts[0], "texts": texts})
    elif sys.stdout.isatty():
        output.say("\n".join(map(output.printable, texts)))
    else:  # A pipe gets each character as it was drawn. Only a prompt can hold a line break.
        lines = "\n".join(each.replace("\n", "\\n") for each in texts)
        output.say(lines.encode(errors="backslashreplace").decode())
