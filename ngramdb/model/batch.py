"""Lookups and probabilities in bulk: the NumPy twin of `Index.find`, `Smoothing` and `search.probability`.

Nodes and word ids travel as signed arrays, in which -1 is an n-gram never seen or an unknown word.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ngramdb.arrays import Array
from ngramdb.index.trie import Column, Index
from ngramdb.model.smoothing import ADDITIVE, ADDITIVE_MASS, KNESER_NEY, MLE, STUPID_FACTOR, outcomes

#: One depth of some queries: which of them have a context there, those contexts, and their words' nodes.
Step = tuple[Array, Array, Array]


class Scores(NamedTuple):
    #: Under `mle`, the ratio in the longest context seen. Under it and `stupid-backoff`, this can be 0.
    probabilities: Array
    #: The length of the longest stored n-gram that ends in each word: 0 for an unknown word.
    orders: Array


def _take(column: Column, places: Array) -> Array:
    return np.asarray(column).take(places)


def children(index: Index, depth: int, contexts: Array, words: Array) -> Array:
    """The node in `index.levels[depth]` of each word after its context of `depth` words, or -1."""
    found = np.full(len(words), -1, np.intp)
    asked = np.flatnonzero((contexts >= 0) & (words >= 0) & (words < index.vocabulary.size))
    if depth == 0:  # the root's words are 0, 1, 2...
        found[asked] = words[asked]
        return found
    level = index.levels[depth]
    column, contexts = np.asarray(level.words), contexts[asked]
    place = _take(level.starts, contexts).astype(np.intp)
    widths = _take(level.starts, contexts + 1).astype(np.intp) - place

    # One binary search for all. With the widest runs first, each halving works on a prefix of the
    # queries, so the many narrow contexts cost nothing while the few wide ones are narrowed.
    bits = np.frexp(widths)[1].astype(np.int8)
    wider = np.bincount(bits, minlength=1)[::-1].cumsum()[:-1].tolist()
    ranked = np.argsort(-bits, kind="stable")[: wider[-1] if wider else 0]
    asked, place = asked[ranked], place[ranked]
    last, wanted = place + widths[ranked] - 1, words[asked].astype(np.uint32)
    for bit, count in zip(reversed(range(len(wider))), wider, strict=True):
        ahead = np.minimum(last[:count] - place[:count], 1 << bit)
        ahead *= column.take(place[:count] + ahead) <= wanted[:count]
        place[:count] += ahead
    found[asked] = np.where(column.take(place) == wanted, place, -1)
    return found


def find(index: Index, grams: Array) -> Array:
    """The node of each row of word ids, or -1. Rows with no columns are the root."""
    nodes = np.zeros(len(grams), np.intp)
    for depth in range(grams.shape[1]):
        nodes = children(index, depth, nodes, grams[:, depth])
    return nodes


def endings(index: Index, histories: Array) -> list[Array]:
    """For rows of up to order - 1 ids, padded on the left with -1: the nodes of their last 0, 1... words."""
    length = histories.shape[1]
    return [find(index, histories[:, length - depth :]) for depth in range(length + 1)]


def scores(index: Index, contexts: Sequence[Array], words: Array, method: str = KNESER_NEY) -> Scores:
    """Score each word after its own context, given as by `endings`. Fewer endings give a shorter context."""

    def steps() -> Iterator[Step]:
        for depth, nodes in enumerate(contexts):
            seen = np.flatnonzero(nodes >= 0)
            yield seen, nodes[seen], children(index, depth, nodes[seen], words[seen])

    return _smoothed(index, steps(), len(words), method)


def running_scores(index: Index, ids: Array, method: str = KNESER_NEY) -> Scores:
    """Score each word of a running text after those before it. An end marker also starts the next record.

    Each n-gram found is the next word's context, so this takes one lookup a word for each order.
    """
    vocabulary = index.vocabulary
    goes_on = ids != vocabulary.end
    goes_on[-1:] = False

    def steps() -> Iterator[Step]:
        root = np.zeros(len(ids), np.intp)
        yield np.arange(len(ids)), root, ids
        nodes = np.where(goes_on, ids, vocabulary.start)[:-1]
        seen = np.flatnonzero(nodes >= 0)
        contexts, seen = nodes[seen], seen + 1
        for depth in range(1, index.order):
            nodes = children(index, depth, contexts, ids[seen])
            yield seen, contexts, nodes
            kept = np.flatnonzero((nodes >= 0) & goes_on[seen])
            contexts, seen = nodes[kept], seen[kept] + 1

    return _smoothed(index, steps(), len(ids), method)


def _smoothed(index: Index, steps: Iterable[Step], size: int, method: str) -> Scores:
    """The recursion of `Smoothing.layers`, from the shortest context up."""
    interpolated = method == KNESER_NEY
    uniform = 1 / outcomes(index)
    result = np.full(size, uniform if method in (KNESER_NEY, ADDITIVE) else 0.0)
    orders = np.zeros(size, np.uint8)
    for depth, (seen, contexts, nodes) in enumerate(steps):
        level = index.levels[depth]
        if not len(level.words):
            continue
        profiles = _take(level.profiles, contexts).astype(np.intp)
        totals = _take(level.weight_totals if interpolated else level.totals, profiles)
        layered = (totals > 0) & (_take(level.starts, contexts) != _take(level.starts, contexts + 1))
        if not layered.all():
            seen, nodes, profiles, totals = (each[layered] for each in (seen, nodes, profiles, totals))
        values = _take(level.weights if interpolated else level.counts, nodes) * (nodes >= 0)
        orders[seen] = np.maximum(orders[seen], (values > 0) * np.uint8(depth + 1))
        if interpolated:
            own = (values - _take(level.discounts, np.minimum(values, 3))) / totals
            result[seen] = own + _take(level.backoffs, profiles) * result[seen]
        elif method == ADDITIVE:
            result[seen] = (values + ADDITIVE_MASS * uniform) / (totals + ADDITIVE_MASS)
        elif method == MLE:
            result[seen] = values / totals
        else:
            result[seen] = np.where(values > 0, values / totals, STUPID_FACTOR * result[seen])
    return Scores(result, orders)
