"""Commands that measure a model."""

from collections.abc import Callable
from importlib.util import find_spec
from itertools import count
from os.path import lexists
from typing import Annotated, Any

import typer

from ngramdb.cli import options, output, reports
from ngramdb.cli.options import Encoding, Field, Filter, Json, Memory, Method, StorePath, Unit, setting
from ngramdb.errors import UsageError
from ngramdb.model.smoothing import KNESER_NEY
from ngramdb.store.measuring import HOLDOUT, ORDERS, SAMPLES, SEMANTIC_WORDS, WORDS

_ORDERS, _SAMPLES = (",".join(f"{each:g}" for each in values) for values in (ORDERS, SAMPLES))


def score(
    text: Annotated[str, typer.Argument(help="Each line is scored as a record.", show_default=False)],
    method: Method = KNESER_NEY,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Show the log probability of a text, token by token.

    Example: ngramdb score "we the people"
    """
    result = options.open_store(store).score(text, method=method)
    (output.print_json if json else reports.print_score)(result)


def evaluate(
    paths: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Held-out files, folders, globs, URLs or -.")
    ],
    k: Annotated[int, typer.Option("-k", "--k", help="The k of top-k accuracy.")] = 5,
    words: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help=f"Words to try for accuracy and keystrokes; 0 for perplexity alone. "
            f"Default: {WORDS}, or {SEMANTIC_WORDS} with --semantic.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Chooses those words.")] = 0,
    method: Method = KNESER_NEY,
    filter: Filter = None,
    semantic: options.Semantic = False,
    semantic_model: options.SemanticModel = None,
    unit: Unit = None,
    field: Field = None,
    encoding: Encoding = None,
    exclude: options.Exclude = None,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Measure accuracy, keystroke savings, perplexity and unknown words on held-out text.

    Example: ngramdb evaluate held-out.txt
    """
    report = options.open_store(store, semantic, semantic_model).evaluate(
        paths,
        k,
        words=words,
        seed=seed,
        method=method,
        filter=filter,
        unit=unit,
        field=field,
        encoding=encoding,
        exclude=exclude or None,
    )
    (output.print_json if json else reports.print_evaluation)(report)


def study(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="[PATH]...", help="The sources. Default: the config's, else ./corpus/."),
    ] = None,
    orders: Annotated[str, typer.Option(metavar="N,N...", help="The orders to try.")] = _ORDERS,
    samples: Annotated[str, typer.Option(metavar="RATE,RATE...", help="The rates to try.")] = _SAMPLES,
    order: Annotated[
        int | None, setting("order", "The order at which rates and sources are tried. Default: 4.", "N")
    ] = None,
    holdout: Annotated[
        float, typer.Option(metavar="RATE", help="The share of records to test on.")
    ] = HOLDOUT,
    words: Annotated[int, typer.Option(metavar="N", help="Held-out words to try on each build.")] = WORDS,
    seed: Annotated[
        int | None, setting("seed", "Chooses the split and the samples. Default: 0.", "N")
    ] = None,
    chart: Annotated[
        str | None, typer.Option(metavar="FILE", help="A .png, .svg or .pdf. Default: a new study.png.")
    ] = None,
    no_chart: Annotated[bool, typer.Option("--no-chart", help="Draw no chart.")] = False,
    tokens: Annotated[
        str | None, setting("tokens", "word (the default), char or whitespace.", "KIND")
    ] = None,
    min_count: Annotated[int | None, setting("min-count", "Prune each build. Default: 1.", "N")] = None,
    unit: Unit = None,
    field: Field = None,
    encoding: Encoding = None,
    exclude: options.Exclude = None,
    memory: Memory = None,
    store: StorePath = None,
    json: Json = False,
) -> None:
    """Find how much to sample and what order to use, by building and testing temporary stores.

    Example: ngramdb study corpus/ --orders 2,3,4 --samples 0.1,0.3,1
    """
    if chart is None and find_spec("matplotlib"):
        names = (f"study-{number}.png" if number > 1 else "study.png" for number in count(1))
        chart = next(name for name in names if not lexists(name))
    report = options.open_store(store).study(
        paths or (),
        orders=_numbers("orders", orders, int, _ORDERS),
        samples=_numbers("samples", samples, float, _SAMPLES),
        order=order,
        holdout=holdout,
        words=words,
        seed=seed,
        chart=None if no_chart else chart,
        tokens=tokens,
        min_count=min_count,
        unit=unit,
        field=field,
        encoding=encoding,
        exclude=exclude or None,
        memory=memory,
    )
    (output.print_json if json else reports.print_study)(report)
    if not (json or no_chart):
        missing = 'For a chart, run this in the ngramdb checkout: pip install ".[plot]"'
        output.say(f"Wrote {output.printable(chart)}." if chart else missing)


def _numbers(name: str, listed: str, kind: Callable[[str], Any], example: str) -> list[Any]:
    try:
        return [kind(each) for each in listed.split(",")]
    except ValueError:
        raise UsageError(f"{name} cannot be {listed!r}; give numbers and commas, as in {example}") from None
