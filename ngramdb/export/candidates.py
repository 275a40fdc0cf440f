"""In: an index. Out: the n-grams that a model file could hold, as arrays in memory."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ngramdb.arrays import Array
from ngramdb.index.index import Index
from ngramdb.jobs.budget import Budget
from ngramdb.kernel import selecting

#: The bytes that an export takes for each candidate, and for all else.
_HELD, _OTHER_MEMORY = 150, 300 * 10**6
_GREATEST_THRESHOLD = 10_000


@dataclass(frozen=True)
class Level:
    """The n-grams of one order, sorted. Level 0 is the root, and level 1 has every word."""

    words: Array  # the last of each
    #: 0 for an n-gram that is too rare, and is here only for a longer one's sake.
    counts: Array
    totals: Array  # C(s), for the n-gram as a context
    #: Places in the level above: of the n-gram less its last word, and less its first.
    parents: Array
    suffixes: Array  # -1 where an edit in SQL took that out

    def __len__(self) -> int:
        return len(self.words)


def _threshold(index: Index, budget: Budget, enough: int | None) -> int:
    """The count that leaves `enough` n-grams of two words or more, or as many as the memory can hold."""
    histogram = np.zeros(_GREATEST_THRESHOLD + 1, np.int64)
    for n in range(2, index.order + 1):
        selecting.count_counts(index.trie, n, histogram.data)
        index.release()
    sizes = histogram[::-1].cumsum()[::-1]
    ample = int(np.count_nonzero(sizes >= enough)) - 1 if enough else 0
    return max(ample, int(np.count_nonzero(sizes > (budget.memory - _OTHER_MEMORY) // _HELD)))


def load(index: Index, min_count: int, budget: Budget, enough: int | None = None) -> list[Level]:
    """The words seen `min_count` times, and the commonest of the longer n-grams that were."""
    min_counts = [min_count] + [max(min_count, _threshold(index, budget, enough))] * (index.order - 1)
    levels: list[Level] = []
    starts = np.zeros(1, np.int64)
    for n, (nodes, least) in enumerate(zip(_common(index, min_counts), [0, *min_counts], strict=True)):
        parents = (starts.searchsorted(nodes, "right") - 1).astype(np.int32)
        words = np.empty(len(nodes), np.int32)
        counts, totals, starts = (np.empty(len(nodes), np.int64) for _ in range(3))
        selecting.describe(index.trie, n, nodes.data, words.data, counts.data, totals.data, starts.data)
        index.release()
        counts[counts < least] = 0
        suffixes = parents if n < 2 else find(levels, n - 1, levels[n - 1].suffixes[parents], words)
        levels.append(Level(words, counts, totals, parents, suffixes))
    return levels


def _common(index: Index, min_counts: Sequence[int]) -> list[Array]:
    """Each level's nodes that are common enough, or lead to one that is."""
    found: list[Array] = []
    below = np.empty(0, np.uint8)
    for n in range(index.order, 1, -1):
        marks = np.empty(index.trie.size(n), np.uint8)
        selecting.mark_common(index.trie, n, min_counts[n - 1], below.data, marks.data)
        index.release()
        found.insert(0, np.flatnonzero(marks))
        below = marks
    return [np.arange(1), np.arange(index.vocabulary.size), *found]


def find(levels: Sequence[Level], n: int, parents: Array, words: Array) -> Array:
    """The places of some n-grams in their level, or -1. A parent or a word can be -1 too."""
    if n == 1:
        return words
    held, sought = keys(levels[n].parents, levels[n].words), keys(parents, words)
    places = held.searchsorted(sought)
    is_found = (np.append(held, -1)[places] == sought) & (sought >= 0)
    return np.where(is_found, places, -1).astype(np.int32)


def keys(firsts: Array, seconds: Array) -> Array:
    joined: Array = firsts.astype(np.int64) << 32 | seconds
    return joined


def grams(levels: Sequence[Level], n: int, places: Array) -> list[list[int]]:
    """The word ids of some n-grams."""
    columns = []
    for level in levels[n:0:-1]:
        columns.append(level.words[places])
        places = level.parents[places]
    ids: list[list[int]] = np.column_stack(columns[::-1]).tolist()
    return ids
