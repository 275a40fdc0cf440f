"""The command that fits semantic ranking to a store."""

from typing import Annotated, Any

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Json, SemanticModel, StorePath, open_store, options_of
from ngramdb.store import Store

_RANKINGS = {"counts": "counts alone", "shipped": "shipped weights", "refitted": "refitted weights"}


@options_of(Store.refit)
def refit(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Text that was not ingested.")],
    *,
    semantic_model: SemanticModel = None,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Fit how --semantic weighs the model against the counts, on held-out text.

    Example: ngramdb refit held-out.txt
    """
    report = open_store(store, True, semantic_model).refit(paths, **given)
    if json:
        output.print_json(report)
        return
    rows = (
        [_RANKINGS[name], f"{each['top1']:.1f}%", f"{each['top3']:.1f}%"]
        for name, each in report["accuracy"].items()
    )
    output.print_table(("ranking", "top-1", "top-3"), rows, right=("top-1", "top-3"))
    output.say(
        f"Measured on {report['held_back']:,} words held back, then fitted on all {report['words']:,}."
    )
    output.say(f"The weights are in {output.printable(report['path'])}. Delete it to use the shipped ones.")
