"""The command that fits the shares of mixed stores, and semantic ranking."""

from typing import Annotated, Any

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Json, Mix, Semantic, SemanticModel, StorePath, open_store, options_of
from ngramdb.cli.reports import print_ingested
from ngramdb.store import Store

_RANKINGS = {"counts": "counts alone", "shipped": "shipped weights", "refitted": "refitted weights"}


@options_of(Store.refit)
def refit(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Text that was not ingested.")],
    *,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    mix: Mix = None,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """On held-out text, fit the shares of mixed stores, or how --semantic weighs the model and the counts.

    With nothing mixed in, --semantic is implied.

    Example: ngramdb refit held-out.txt
    """
    report = open_store(store, semantic or bool(semantic_model), semantic_model, mix).refit(paths, **given)
    if json:
        output.print_json(report)
        return
    if "shares" in report:
        _print_shares(report)
    if "weights" in report:
        _print_weights(report)


def _print_shares(report: dict[str, Any]) -> None:
    rows = ([name, f"{share:.3f}"] for name, share in report["shares"].items())
    output.print_table(("store", "share"), rows, right=("share",))
    equal, refitted = report["perplexity"].values()
    output.say(
        f"Perplexity on {report['tokens']:,} tokens: {refitted:,.1f}, and {equal:,.1f} with equal shares."
    )
    output.say(f"The shares are in {output.printable(report['shares_path'])}. Delete it to use equal ones.")
    print_ingested(report["files"], "that store's share is too great: refit on other text")


def _print_weights(report: dict[str, Any]) -> None:
    rows = (
        [_RANKINGS[name], f"{each['top1']:.1f}%", f"{each['top3']:.1f}%"]
        for name, each in report["accuracy"].items()
    )
    output.print_table(("ranking", "top-1", "top-3"), rows, right=("top-1", "top-3"))
    output.say(
        f"Measured on {report['held_back']:,} words held back, then fitted on all {report['words']:,}."
    )
    output.say(f"The weights are in {output.printable(report['path'])}. Delete it to use the shipped ones.")
