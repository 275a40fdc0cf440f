"""Fits the mixing weights to held-out text: a softmax regression over each place's candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import Any

import numpy as np

from ngramdb.errors import NgramdbError
from ngramdb.evaluation.targets import Sample, Target
from ngramdb.model.predictor import Predictor
from ngramdb.progress import Progress
from ngramdb.semantic.causal import Floats
from ngramdb.semantic.features import Field
from ngramdb.semantic.lexicon import TokenLexicon
from ngramdb.semantic.passage import Passage
from ngramdb.semantic.ranker import Mix
from ngramdb.semantic.weights import FEATURES, SHIPPED, Weights

MIN_WORDS = 100
#: An example keeps its likeliest rivals, and a sample that stands for all the others.
_RIVALS, _SAMPLED = 150, 100
#: How firmly little text is held to the weights that it starts from.
_PRIOR = 5.0
#: The places read in one pass of the model.
_BATCH = 128
#: The last 1/_HELD_BACK of each _BLOCK words is left out of the fit whose gain is reported.
_BLOCK, _HELD_BACK = 100, 5


@dataclass(frozen=True)
class Example:
    """A place whose word was a candidate. That word is column 0."""

    stage: str
    features: Floats
    #: The logarithm of how many candidates each column stands for.
    multiples: Floats


def examples(
    predictor: Predictor, lexicon: TokenLexicon, targets: Iterator[Target]
) -> Iterator[Example | None]:
    """One for each target. None where its word was no candidate."""
    random = np.random.default_rng(0)
    while batch := list(islice(targets, _BATCH)):
        passages = [Passage.before(target.typed) for target in batch]
        readings = lexicon.model.following_each([passage.without_all_caps for passage in passages])
        for target, passage, tokens in zip(batch, passages, readings, strict=True):
            field = Field(predictor, lexicon, passage, tokens)
            right = field.place(predictor.index.tokeniser.fold(target.form))
            yield _example(field, right, random) if right >= 0 else None


def _example(field: Field, right: int, random: np.random.Generator) -> Example:
    likelihood = Mix(field, SHIPPED[field.stage]).probabilities + field.counted
    likelihood[right] = np.inf
    order = np.argpartition(-likelihood, [0, min(_RIVALS, len(likelihood) - 1)])
    rest = order[_RIVALS:]
    sampled = random.choice(rest, min(_SAMPLED, len(rest)), replace=False)
    columns = np.concatenate([order[:_RIVALS], sampled])
    features = np.zeros((len(FEATURES), _RIVALS + _SAMPLED), np.float32)
    features[:, : len(columns)] = field.features[:, columns]
    multiples = np.full(_RIVALS + _SAMPLED, -np.inf, np.float32)
    multiples[: len(columns)] = 0
    if len(sampled):
        multiples[_RIVALS : len(columns)] = np.log(len(rest) / len(sampled))
    return Example(field.stage, features, multiples)


def fit(found: Sequence[Example | None], start: Weights) -> Weights:
    stages = {stage: [each for each in found if each and each.stage == stage] for stage in start}
    return {stage: _newton(stages[stage], start[stage]) if stages[stage] else start[stage] for stage in start}


def _newton(found: Sequence[Example], start: Sequence[float]) -> list[float]:
    """The likeliest weights under a Gaussian prior around `start`. The loss is convex."""
    features = np.stack([each.features - each.features[:, :1] for each in found])
    multiples = np.stack([each.multiples for each in found])

    def loss(weights: np.ndarray) -> tuple[float, Floats]:
        scores = weights.astype(np.float32) @ features + multiples
        top = scores.max(1, keepdims=True)
        totals = top + np.log(np.exp(scores - top).sum(1, keepdims=True))
        return totals.sum(dtype=float) + _PRIOR / 2 * ((weights - start) ** 2).sum(), np.exp(scores - totals)

    weights = np.array(start, float)
    value, chances = loss(weights)
    for _ in range(50):
        means = np.einsum("nfc,nc->nf", features, chances).astype(float)
        squares = ((features * chances[:, None]) @ features.transpose(0, 2, 1)).sum(0, dtype=float)
        gradient = means.sum(0) + _PRIOR * (weights - start)
        step = np.linalg.solve(squares - means.T @ means + _PRIOR * np.eye(len(start)), gradient)
        while gradient @ step > 1e-3 and (tried := loss(weights - step))[0] >= value:
            step /= 2
        if gradient @ step <= 1e-3:
            break
        weights, (value, chances) = weights - step, tried
    return [round(each, 3) for each in weights.tolist()]


def accuracy(found: Sequence[Example | None], weights: Weights) -> dict[str, float]:
    """Top-1 and top-3 in percent, with no word filter."""
    ranks = []
    for each in filter(None, found):
        scores = (np.array(weights[each.stage]) @ each.features)[np.isfinite(each.multiples)]
        ranks.append(int((scores > scores[0]).sum()))
    return {f"top{k}": round(100 * sum(rank < k for rank in ranks) / len(found), 2) for k in (1, 3)}


def refit(
    predictor: Predictor, lexicon: TokenLexicon, samples: Sequence[Sample], progress: Progress | None
) -> tuple[Weights, dict[str, Any]]:
    """The weights for all the words; and how a fit to most of them does on the others."""
    found: list[Example | None] = []
    # Each text's first words, not scattered ones: a single pass of the model then serves a whole line.
    targets = chain.from_iterable(replace(sample, population=sample.size) for sample in samples)
    for each in examples(predictor, lexicon, targets):
        if progress and len(found) % _BLOCK == 0:
            progress("reading held-out text", len(found), sum(sample.size for sample in samples))
        found.append(each)
    if (usable := sum(map(bool, found))) < MIN_WORDS:
        raise NgramdbError(
            f"the text has only {usable} words that could be suggested; give at least {MIN_WORDS}, "
            "and better a few thousand"
        )
    parts: tuple[list[Example | None], ...] = ([], [])
    for at, each in enumerate(found):
        parts[at % _BLOCK >= _BLOCK - _BLOCK // _HELD_BACK].append(each)
    most, held_back = parts
    counts = {stage: [float(name == "counts") for name in FEATURES] for stage in SHIPPED}
    tried = {"counts": counts, "shipped": SHIPPED, "refitted": fit(most, SHIPPED)}
    checks = {name: accuracy(held_back, weights) for name, weights in tried.items()}
    return fit(found, SHIPPED), {"words": len(found), "held_back": len(held_back), "accuracy": checks}
