"""Commands that write text."""

import sys
from typing import Annotated, Any

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Filter, Json, Method, StorePath, open_store
from ngramdb.model.smoothing import MLE


def _option(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=False)


def generate(
    text: Annotated[str, typer.Argument(help="The text to go on from.", show_default=False)] = "",
    length: Annotated[int | None, _option("N", "Tokens after the prompt. Default: one sentence.")] = None,
    count: Annotated[int, _option("N", "How many texts, one a line.")] = 1,
    seed: Annotated[int | None, _option("N", "The same seed and options give the same text.")] = None,
    order: Annotated[int | None, _option("N", "2 is a first-order chain. Default: the store's.")] = None,
    method: Method = MLE,
    temperature: Annotated[float, _option("T", "Below 1 favours likely words; above 1, rare ones.")] = 1.0,
    top_k: Annotated[int | None, _option("K", "Draw from the K likeliest words only.")] = None,
    top_p: Annotated[float | None, _option("P", "Draw from the likeliest words that add up to P.")] = None,
    containing: Annotated[str | None, _option("WORD", "Grow the text from this word or phrase.")] = None,
    novel: Annotated[bool, typer.Option("--novel", help="Copy no long run from the corpus.")] = False,
    filter: Filter = None,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Write text with a Markov chain.

    Example: ngramdb generate "we must" --count 3 --seed 1
    """
    texts = open_store(store).generate(
        text,
        length=length,
        count=count,
        seed=seed,
        order=order,
        method=method,
        temperature=temperature,
        top_k=top_k,
        top_p=top_p,
        containing=containing,
        novel=novel,
        filter=filter,
    )
    if json:
        output.print_json({"text": texts[0], "texts": texts})
    elif sys.stdout.isatty():
        output.say("\n".join(map(output.printable, texts)))
    else:  # A pipe gets each character as it was drawn. Only a prompt can hold a line break.
        lines = "\n".join(each.replace("\n", "\\n") for each in texts)
        output.say(lines.encode(errors="backslashreplace").decode())
