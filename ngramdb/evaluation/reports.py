"""`evaluate` and `study` from end to end. In: paths and checked options. Out: the report."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ngramdb.config import Config, expand
from ngramdb.evaluation import heldout
from ngramdb.evaluation.evaluate import Subject, evaluate, prepare
from ngramdb.evaluation.study import Plan, study
from ngramdb.files import Files
from ngramdb.jobs.workers import Workers
from ngramdb.options import ORDER, SEED, TOKENS
from ngramdb.progress import Progress


def evaluation_report(
    model: Subject,
    ingested: Callable[[Sequence[heldout.Text], Workers], list[Any]],
    files: Files,
    paths: Sequence[str],
    options: Mapping[str, Any],
    config: Config,
    progress: Progress | None,
) -> dict[str, Any]:
    """`ingested` says how much of each text the store has seen."""
    with heldout.workspace(progress) as workers:
        texts = heldout.texts(paths, options, config, files, workers)
        samples = prepare(texts, model.index.tokeniser, options["words"], options["seed"], workers)
        together, each, _ = evaluate(model, samples, workers)
        each = [own | {"ingested": seen} for own, seen in zip(each, ingested(texts, workers), strict=True)]
    return {"k": model.k, **together, "files": each}


def study_report(
    files: Files, paths: Sequence[str], options: Mapping[str, Any], config: Config, progress: Progress | None
) -> dict[str, Any]:
    chart_path = expand(options["chart"]) if "chart" in options else None
    if chart_path:
        from ngramdb.evaluation import chart  # needs the plot extra

        chart.check(chart_path, files)
    chosen = {**config.settings, **options}
    orders, samples = sorted(set(options["orders"])), sorted(set(options["samples"]))
    order = chosen.get("order") or min(orders, key=lambda each: abs(each - ORDER.default))
    seed, tokens = chosen.get("seed", SEED.default), chosen.get("tokens", TOKENS.default)
    plan = Plan(orders, samples, order, options["holdout"], options["words"], seed, tokens)
    building: dict[str, Any] = {key: chosen[key] for key in ("min_count", "memory") if key in chosen}
    with heldout.workspace(progress) as workers:
        report = study(heldout.texts(paths, options, config, files, workers), plan, building, workers)
        if chart_path:
            chart.draw(report, chart_path)
    return report | {"chart": options.get("chart")}
