"""In: candidate n-grams. Out: what each is worth to a model that cannot hold them all.

An n-gram is set against its back-off in two ways. One is the log likelihood that it adds, as in entropy
pruning (Stolcke, 1998). The other is how many more times its word would be among the first suggestions.
The constants were tuned for top-3 accuracy and keystrokes saved, on held-out English.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ngramdb.arrays import Array
from ngramdb.export.candidates import Level
from ngramdb.index.index import Index
from ngramdb.text.prose import is_wordlike

#: How many suggestions a keyboard shows, and what it is worth, in nats, that the next word is among them.
_SHOWN, _HIT = 3, 5.0
#: Log likelihood is multiplied by the word's probability to this power, as few rare words are ever shown.
_POWER = 0.2
#: What a mark's log likelihood counts for. It is never suggested, but scoring and generation need it.
_MARK = 0.2
#: What each use of a word, and of a pair's capitals, is worth on the same scale.
_WORD, _CAPITALS = 0.9, 0.3
_DISCOUNT = 0.9
_LEAST_PROBABILITY = 1e-12
NEVER = np.float32(-1)


def worths(index: Index, levels: Sequence[Level], withheld: Sequence[Array]) -> list[Array]:
    """For each level. No n-gram is worth more than its context or its words, so any cut leaves a trie."""
    words = np.where(withheld[1], NEVER, _of_counts(levels[1].counts, _WORD))
    words[[index.vocabulary.start, index.vocabulary.end]] = np.inf
    found, limit = [np.full(1, np.inf, np.float32), words], words
    for n, gains in enumerate(_gains(levels, _are_marks(index, words > 0)), 2):
        level = levels[n]
        # With no gain at all, an n-gram can still go into a file that has room to spare.
        gains = np.where(level.counts > 0, gains.clip(1e-9) * _jitter(len(level)), NEVER)
        limit = np.where(withheld[n], NEVER, np.minimum(limit[level.parents], words[level.words]))
        found.append(np.minimum(gains, limit))
    for n in range(len(levels) - 1, 2, -1):
        np.maximum.at(found[n - 1], levels[n].parents, found[n])
    return found


def worths_of_capitals(levels: Sequence[Level], words: Array, withheld: Sequence[Array]) -> Array:
    """For each 2-gram, the worth of knowing how its second word is written there."""
    if len(levels) <= 2:
        return np.empty(0, np.float32)
    pairs = levels[2]
    limit = np.minimum(words[pairs.parents], words[pairs.words])
    return np.where(withheld[2], NEVER, np.minimum(_of_counts(pairs.counts, _CAPITALS), limit))


def _gains(levels: Sequence[Level], are_marks: Array) -> Iterator[Array]:
    """For each level from 2 on. The probabilities are estimated by absolute discounting."""
    probabilities = (levels[1].counts / max(levels[0].totals[0], 1)).astype(np.float32)
    #: For each context, the probability of the last word that is shown.
    bars = _last_shown(probabilities * ~are_marks, levels[1].parents, 1)
    for contexts, level in pairwise(levels[1:]):
        is_word = ~are_marks[level.words]
        totals = contexts.totals.clip(1).astype(np.float32)[level.parents]
        own = (level.counts - _DISCOUNT).clip(0).astype(np.float32) / totals
        backoffs = (1 - np.bincount(level.parents, own, len(contexts))).astype(np.float32)
        without = (backoffs[level.parents] * _at(probabilities, level.suffixes)).clip(_LEAST_PROBABILITY)
        probabilities = own + without

        own_bars = _last_shown(probabilities * is_word, level.parents, len(contexts))
        bars = np.maximum(own_bars, backoffs * _at(bars, contexts.suffixes))
        bar = bars[level.parents]
        hits = probabilities * (_chance_shown(probabilities, bar) - _chance_shown(without, bar))
        likelihood = (probabilities * np.log1p(own / without) - own) * probabilities**_POWER
        yield totals * np.where(is_word, likelihood + _HIT * hits, _MARK * likelihood)


def _at(values: Array, places: Array) -> Array:
    """0 where a place is -1."""
    return np.append(values, np.float32(0)).take(places)


def _last_shown(probabilities: Array, parents: Array, contexts: int) -> Array:
    """For each context, by taking out its best word so many times. 0 where it has too few."""
    for _ in range(_SHOWN):
        best = np.zeros(contexts, np.float32)
        np.maximum.at(best, parents, probabilities)
        tied = np.flatnonzero(probabilities == best[parents])
        probabilities[tied[np.diff(parents[tied], prepend=-1) > 0]] = 0
    return best


def _chance_shown(probabilities: Array, bars: Array) -> Array:
    """A soft step, since both numbers are estimates."""
    chances: Array = 1 / (1 + np.square(np.square((bars / probabilities).clip(max=1e6))))
    return chances


def _of_counts(counts: Array, each: float) -> Array:
    return np.where(counts > 0, each * counts.astype(np.float32) * _jitter(len(counts)), NEVER)


def _jitter(size: int) -> Array:
    """Factors just over 1, which break ties, so that a cut can fall between any two n-grams."""
    return 1 + np.random.default_rng(size).random(size, np.float32) / 100


def _are_marks(index: Index, is_used: Array) -> Array:
    marks = np.zeros(len(is_used), bool)
    if index.tokeniser.is_prose:
        ids = np.flatnonzero(is_used).tolist()
        marks[ids] = [not is_wordlike(word) for word in map(index.vocabulary.words.get, ids)]
    marks[index.vocabulary.end] = True
    return marks
