"""In: mixed stores and held-out texts. Out: the shares under which those texts are likeliest."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from ngramdb.arrays import Array
from ngramdb.errors import NgramdbError
from ngramdb.evaluation import heldout
from ngramdb.evaluation.targets import Sample
from ngramdb.index.mixture import Mixture
from ngramdb.jobs.scratch import Scratch
from ngramdb.model.shares import Recipe
from ngramdb.options import KNESER_NEY, REFIT_WORDS

#: No store is fitted out altogether, or its words could never be completed.
_LEAST_SHARE = 1e-3
_MOST_STEPS, _SETTLED = 1000, 1e-6


def refit(mixture: Mixture, recipe: Recipe, samples: Sequence[Sample]) -> dict[str, Any]:
    """A text that is longer than its sample is read from its start, for that many tokens."""
    limits = [each.size + 1 if each.size < each.population else None for each in samples]
    read = (
        list(islice(_ids(mixture, each.scratch, each.text), most))
        for each, most in zip(samples, limits, strict=True)
    )
    probabilities = np.concatenate([_probabilities(mixture, ids) for ids in read])
    if len(probabilities) < REFIT_WORDS.least:
        raise NgramdbError(
            f"the text has only {len(probabilities)} words; give at least {REFIT_WORDS.least}, "
            "and better a few thousand"
        )
    equal = np.full(len(mixture.parts), 1 / len(mixture.parts))
    fitted = _fitted(probabilities, equal)
    recipe.keep(fitted.tolist())
    return {
        "shares": dict(zip(recipe.stores, fitted.tolist(), strict=True)),
        "tokens": len(probabilities),
        "perplexity": {
            name: float(np.exp(-np.log(probabilities @ shares).mean()))
            for name, shares in (("equal", equal), ("refitted", fitted))
        },
        "shares_path": str(recipe.opened.shares),
    }


def _ids(mixture: Mixture, scratch: Scratch, text: heldout.Text) -> Iterator[int]:
    """A text's tokens, with the end marker before each record and after the last."""
    vocabulary = mixture.vocabulary
    for block in text.blocks:
        forms, places = heldout.tokens(scratch, block)
        spelt = forms.to_pylist()
        yield from (vocabulary.id(mixture.reader.fold(spelt[at])) if at else vocabulary.end for at in places)
    yield vocabulary.end


def _probabilities(mixture: Mixture, ids: list[int]) -> Array:
    """A row for each token but the first, with what each store would give it for a share of 1."""
    vocabulary = mixture.vocabulary
    words = np.array(ids, np.int64)
    words = np.insert(words, np.flatnonzero(words == vocabulary.end) + 1, vocabulary.start)[1:]
    columns = []
    for part in mixture.parts:
        own = np.array(part.ids.own_ids(words.tolist()), np.int64)
        logs, orders = np.empty(len(own)), np.empty(len(own), np.int64)
        part.index.scorer(KNESER_NEY).score(own.data, len(own), 1, logs.data, orders.data)
        columns.append(np.where((own >= 0) | (words < 0), 10**logs, 0))
    rows: Array = np.array(columns).T[words != vocabulary.start]
    return rows


def _fitted(probabilities: Array, shares: Array) -> Array:
    """Expectation-maximisation (Jelinek and Mercer, 1980). The likelihood is concave, so it has one peak."""
    for _ in range(_MOST_STEPS):
        before, shares = shares, shares * (probabilities / (probabilities @ shares)[:, None]).mean(0)
        if np.abs(shares - before).max() < _SETTLED:
            break
    shares = shares.clip(_LEAST_SHARE)
    normalised: Array = shares / shares.sum()
    return normalised
