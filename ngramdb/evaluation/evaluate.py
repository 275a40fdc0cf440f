"""A model's figures on held-out texts, each and together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ngramdb.evaluation import accuracy, heldout, likelihood, targets
from ngramdb.evaluation.accuracy import Suggest, Trials
from ngramdb.evaluation.likelihood import Likelihood
from ngramdb.evaluation.targets import Sample
from ngramdb.index import mixture
from ngramdb.jobs.workers import Workers
from ngramdb.text.tokenisers import Tokeniser


@dataclass(frozen=True)
class Subject:
    """What is under test. With no `complete`, keys are not counted; with no `k`, only top-1 and top-3."""

    index: mixture.Model
    method: str
    predict: Suggest
    complete: Suggest | None = None
    k: int | None = None


def prepare(
    texts: Sequence[heldout.Text], tokeniser: Tokeniser, words: int, seed: int, workers: Workers
) -> list[Sample]:
    """The part of the work that is the same for every model."""
    heldout.split(texts, tokeniser, workers, count_targets=words > 0)
    return targets.samples(texts, tokeniser, workers.scratch, words, seed)


def evaluate(
    model: Subject, samples: Sequence[Sample], workers: Workers
) -> tuple[dict[str, Any], list[dict[str, Any]], list[Trials]]:
    """The figures of all the texts together, those of each, and the trials behind them."""
    likelihoods = [likelihood.measure(model.index, each.text, model.method, workers) for each in samples]
    trials = [
        accuracy.attempt(each, model.k or 1, model.predict, model.complete, workers.progress)
        for each in samples
    ]

    def figures(part: slice) -> dict[str, Any]:
        tried = accuracy.figures(trials[part], model.k, keystrokes=model.complete is not None)
        return tried | sum(likelihoods[part], Likelihood()).figures(model.method)

    each = [{"name": sample.text.name} | figures(slice(at, at + 1)) for at, sample in enumerate(samples)]
    return figures(slice(None)), each, trials
