"""Commands that measure a model."""

from importlib.util import find_spec
from itertools import count
from os.path import lexists
from typing import Annotated, Any

import typer

from ngramdb.cli import inputs, output, reports
from ngramdb.cli.options import Json, Mix, Semantic, SemanticModel, StorePath, open_store, options_of
from ngramdb.store import Store


@options_of(Store.score)
def score(
    text: Annotated[
        str | None, typer.Argument(help="Each line is scored as a record. - reads stdin.", show_default=False)
    ] = None,
    *,
    batch: inputs.Batch = None,
    mix: Mix = None,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Show the log probability of a text, token by token.

    Example: ngramdb score "we the people"
    """
    opened = open_store(store, mix=mix)
    if batch is not None and text is None:
        output.print_json_lines(opened.score_lines(inputs.lines(batch), **given), flush=batch == inputs.STDIN)
        return
    result = opened.score(inputs.text_or_refusal(text, batch), **given)
    (output.print_json if json else reports.print_score)(result)


@options_of(Store.evaluate)
def evaluate(
    paths: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Held-out files, folders, globs, URLs or -.")
    ],
    *,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    mix: Mix = None,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Measure accuracy, keystroke savings, perplexity and unknown words on held-out text.

    Example: ngramdb evaluate held-out.txt
    """
    report = open_store(store, semantic, semantic_model, mix).evaluate(paths, **given)
    (output.print_json if json else reports.print_evaluation)(report)


@options_of(Store.study)
def study(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="The sources. Default: the config's, else ./corpus/."),
    ] = None,
    *,
    no_chart: Annotated[bool, typer.Option("--no-chart", help="Draw no chart.")] = False,
    store: StorePath = None,
    json: Json = False,
    **given: Any,
) -> None:
    """Find how much to sample and what order to use, by building and testing temporary stores.

    Example: ngramdb study corpus/ --orders 2,3,4 --samples 0.1,0.3,1
    """
    chart = given.pop("chart", None)
    if chart is None and find_spec("matplotlib"):
        names = (f"study-{number}.png" if number > 1 else "study.png" for number in count(1))
        chart = next(name for name in names if not lexists(name))
    report = open_store(store).study(paths or (), chart=None if no_chart else chart, **given)
    (output.print_json if json else reports.print_study)(report)
    if not (json or no_chart):
        missing = 'For a chart, run this in the ngramdb checkout: pip install ".[plot]"'
        output.say(f"Wrote {output.printable(chart)}." if chart else missing)
