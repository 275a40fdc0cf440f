"""In: candidate n-grams. Out: what each is worth to a model that cannot hold them all.

An n-gram gains what the corpus's log likelihood would lose if it were left to its back-off, as in entropy
pruning (Stolcke, 1998). That is weighted towards the words that are likely enough to be suggested.
The constants were tuned for top-3 accuracy and keystrokes saved, on held-out English.
"""

from collections.abc import Sequence

import numpy as np

from ngramdb.arrays import Array
from ngramdb.export.candidates import Level
from ngramdb.index.index import Index
from ngramdb.text.prose import is_wordlike

#: A gain is multiplied by the word's probability, to this power.
_POWER = 0.4
#: What a mark's gain counts for. It is never suggested, but scoring and generation need it.
_MARK = 0.2
#: What each use of a word, and of a pair's capitals, is worth on the same scale.
_WORD, _CAPITALS = 0.4, 0.4
_DISCOUNT = 1.0
NEVER = np.float32(-1)


def worths(index: Index, levels: Sequence[Level], withheld: Sequence[Array]) -> list[Array]:
    """For each level. No n-gram is worth more than its context or its words, so any cut leaves a trie."""
    words = np.where(withheld[1], NEVER, _of_counts(levels[1].counts, _WORD))
    words[[index.vocabulary.start, index.vocabulary.end]] = np.inf
    found, limit = [np.full(1, np.inf, np.float32), words], words
    weights = np.where(_are_marks(index, words > 0), np.float32(_MARK), np.float32(1))
    shorter = (levels[1].counts / max(levels[0].totals[0], 1)).astype(np.float32)
    for n, level in enumerate(levels[2:], 2):
        gains, shorter = _gains(level, levels[n - 1].totals, shorter)
        gains *= weights[level.words] * _jitter(len(level))
        gains[level.counts == 0] = NEVER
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


def _gains(level: Level, context_totals: Array, shorter: Array) -> tuple[Array, Array]:
    """Each n-gram's gain, and its probability by absolute discounting. `shorter` has the level above's."""
    totals = context_totals.clip(1).astype(np.float32)[level.parents]
    own = (level.counts - _DISCOUNT).clip(0).astype(np.float32) / totals
    backoff = (1 - np.bincount(level.parents, own)).astype(np.float32)[level.parents]
    without = (backoff * np.append(shorter, np.float32(0))[level.suffixes]).clip(1e-12)
    probabilities = own + without
    divergence = probabilities * np.log1p(own / without) - own
    # With no gain at all, it can still go into a file that has room to spare.
    return (totals * divergence * probabilities**_POWER).clip(1e-9), probabilities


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
