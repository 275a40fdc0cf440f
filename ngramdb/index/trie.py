"""The counts as a trie of flat columns.

Level n has a node for each n-gram, sorted by word ids, which are in string order. Level 0 is the
root alone. The children of a node, its next words, are a contiguous run of the level below.
"""

import mmap
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ngramdb.index.vocabulary import Vocabulary
from ngramdb.text.tokenisers import TOKENISERS

#: A context with more next words than this has its best HEAD ones stored in order.
HEAD = 24

Column = Any  # a typed memoryview; `numpy.asarray` wraps one without a copy


@dataclass(frozen=True, slots=True)
class Level:
    """The n-grams of one order, with what is known of their contexts, the nodes one level up."""

    # For each n-gram:
    words: Column
    counts: Column
    weights: Column  # Kneser-Ney's adjusted counts; at the highest order, the counts themselves
    # For each context:
    starts: Column  # its next words are the n-grams from starts[context] to starts[context + 1]
    profiles: Column  # its row in the next three columns, which most contexts share with others
    # For each profile:
    totals: Column  # C(s), with pruned rows included
    weight_totals: Column
    backoffs: Column  # Kneser-Ney's gamma
    # The contexts wider than HEAD, and HEAD n-grams for each, best first:
    wide: Column
    by_count: Column
    by_weight: Column
    #: Kneser-Ney's discount of a weight of 0, 1, 2, and 3 or more.
    discounts: Sequence[float]


class Index:
    def __init__(self, data: mmap.mmap, footer: dict[str, Any]) -> None:
        self.data = data
        self.footer = footer
        self.order: int = footer["order"]
        self.tokeniser = TOKENISERS[footer["tokens"]]
        self.vocabulary = Vocabulary(**self._columns("vocabulary"))
        #: levels[n - 1] holds the n-grams, so levels[len(context)] holds a context's next words.
        self.levels = [
            Level(**self._columns(str(n)), discounts=tuple(discounts))
            for n, discounts in enumerate(footer["discounts"], 1)
        ]

    def _columns(self, group: str) -> dict[str, Column]:
        view = memoryview(self.data)
        places = self.footer["columns"][group].items()
        return {name: view[start:stop].cast(kind) for name, (start, stop, kind) in places}

    def find(self, ids: Sequence[int]) -> int:
        """The node of an n-gram, or -1. The empty n-gram is the root; an unknown word's id is -1."""
        if not ids:
            return 0
        node = ids[0]
        if not 0 <= node < self.vocabulary.size:
            return -1
        for depth in range(1, len(ids)):
            level, word = self.levels[depth], ids[depth]
            stop = level.starts[node + 1]
            node = bisect_left(level.words, word, level.starts[node], stop)
            if node == stop or level.words[node] != word:
                return -1
        return node

    def release(self) -> None:
        """Let go of the pages read so far, so that a scan of the whole index stays small in memory."""
        self.data.madvise(mmap.MADV_DONTNEED)
