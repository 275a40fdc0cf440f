"""Real builds over order, sampling rate and source, each tested on the same held-out words.

One thing varies at a time, around a base build, so the builds number the sum of the choices and not
their product.
"""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ngramdb.config import Config
from ngramdb.errors import NgramdbError
from ngramdb.evaluation import accuracy, heldout
from ngramdb.evaluation.accuracy import Trials
from ngramdb.evaluation.evaluate import Subject, evaluate, prepare
from ngramdb.evaluation.splitting import Split, hold_out
from ngramdb.evaluation.targets import Sample
from ngramdb.files import Files
from ngramdb.ingest import pipeline, sample
from ngramdb.jobs.workers import Workers
from ngramdb.loader import Loader
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import KNESER_NEY
from ngramdb.text.tokenisers import TOKENISERS

#: The advice is the least order, and the least rate, within this many points of the best top-3 accuracy.
TOLERANCE = 0.25


@dataclass(frozen=True)
class Plan:
    orders: Sequence[int]  # ascending, as are the rates
    samples: Sequence[float]
    order: int  # of the base build, which takes the highest rate
    holdout: float
    words: int
    seed: int
    tokens: str


class Build(NamedTuple):
    order: int
    sample: float
    source: int | None = None  # None is all of them


def study(
    texts: Sequence[heldout.Text], plan: Plan, options: Mapping[str, Any], workers: Workers
) -> dict[str, Any]:
    """`options` go to every ingest."""
    splits = list(workers.map("hold out", partial(hold_out, workers.scratch, plan.holdout, plan.seed), texts))
    rate = plan.samples[-1]
    axes = {
        "by_order": [Build(order, rate) for order in plan.orders],
        "by_sample": [Build(plan.order, each) for each in plan.samples],
        "by_source": [Build(plan.order, rate, at) for at in range(len(splits)) if len(splits) > 1],
    }
    builds = list(dict.fromkeys(build for axis in axes.values() for build in axis))
    for build in builds:
        _check_sample(build, splits, plan.seed)
    samples = prepare([each.test for each in splits], TOKENISERS[plan.tokens], plan.words, plan.seed, workers)
    if not any(each.size for each in samples):
        raise NgramdbError("the held-out records hold no word; give more text, or raise --holdout")

    # The first write of a process loads libraries, which must not count as one build's time.
    pipeline.create(Files(workers.scratch.path("empty.duckdb")))
    options = {**options, "tokens": plan.tokens, "seed": plan.seed}
    rows, trials = {}, {}
    for done, build in enumerate(builds):
        workers.progress(f"build order {build.order}, sample {build.sample:g}", done, len(builds))
        rows[build], trials[build] = _measure(build, splits, samples, options, workers)

    report: dict[str, Any] = {**asdict(plan), "sample": rate, "sources": [text.name for text in texts]}
    for name, axis in axes.items():
        report[name] = [dict(rows[build]) for build in axis]
        if name != "by_source":
            for row, build, before in zip(report[name], axis, [None, *axis], strict=False):
                row |= accuracy.gain(trials[build], trials[before] if before else None)
    advice = {key: _least(report[f"by_{key}"])[key] for key in ("order", "sample")}
    return report | {"advice": advice | {"tolerance": TOLERANCE}}


def _chosen(build: Build, splits: Sequence[Split]) -> Sequence[Split]:
    return splits if build.source is None else [splits[build.source]]


def _check_sample(build: Build, splits: Sequence[Split], seed: int) -> None:
    """Refuse now what would otherwise fail after other builds had taken their time."""
    chosen = _chosen(build, splits)
    numbers = np.arange(min(sum(each.train_records for each in chosen), 10**6))
    if not sample.keeps(build.sample, seed, numbers, np.zeros_like(numbers)).any():
        names = ", ".join(each.test.name for each in chosen)
        raise NgramdbError(f"a sample of {build.sample:g} keeps nothing of {names}; raise --samples")


def _measure(
    build: Build,
    splits: Sequence[Split],
    samples: Sequence[Sample],
    options: Mapping[str, Any],
    workers: Workers,
) -> tuple[dict[str, Any], list[Trials]]:
    """Build a store, test it, and delete it."""
    chosen = _chosen(build, splits)
    settings = {"order": build.order, "sample": build.sample}
    options = {**options, **settings, "source": "train", "unit": "line", "discard_edits": False}
    with tempfile.TemporaryDirectory(dir=workers.scratch.root) as folder:
        files, config = Files(Path(folder) / "study.duckdb"), Config(Path(folder))
        built = pipeline.ingest(files, [each.train for each in chosen], options, config, None)
        predictor = Loader(files, config, None).predictor()

        def predict(text: str, k: int) -> list[Suggestion]:
            return predictor.predict(text, k, KNESER_NEY, "off", False, True)

        together, each, trials = evaluate(Subject(predictor.index, KNESER_NEY, predict), samples, workers)
    row = {
        **settings,
        "source": None if build.source is None else chosen[0].test.name,
        "train_tokens": built["sources"][0]["tokens"],
        "ngrams": sum(built["rows"].values()),
        "bytes": sum(built["bytes"].values()),
        "seconds": built["seconds"],
    }
    return row | together | {"tests": each}, trials


def _least(rows: Sequence[dict[str, Any]]) -> dict[str, Any]:
    best = max(row["top3"] for row in rows)
    return next(row for row in rows if row["top3"] >= best - TOLERANCE)
