"""The counts as a bit-packed trie. This module alone knows how they lie in the index.

Level n has a node for each n-gram, sorted by word ids, and level 0 is the root. A node's children, its next
words, are a run of the level below. Most n-grams were seen once, and so have one next word, seen once. Such a
node stores its word and a flag, and nothing else. The others are *listed*:

    words      the last word of each n-gram
    flags      for each 32 nodes, which of them are listed, and how many nodes before them are
    records    for each listed node, the children of the listed nodes before it, and its row of `stats`
    stats      each distinct row of the columns below
    rankings   for each wide context, the places of its children whose value is over 1, greatest first

In a heavily pruned level, most nodes have a small count and no next word. There, those are the nodes that are
not listed. Most of the others have stats of their own, but small ones. So a model file's level can also have:

    leaves       for each node that is not listed, its two values less 1. The last level has one
    small_stats  further rows of `stats`, which need fewer bits

A model file has no `rankings`, which would be a quarter of it. Each is sorted when it is first needed.

A node's *value* is its count, or Kneser-Ney's adjusted count. Every read is held inside the file, and every
result inside its level, so no content can make a caller read or loop out of bounds.
"""

from array import array
from collections.abc import Mapping, Sequence
from typing import Any

import cython

from ngramdb.kernel.lanes import LANES, Lanes

#: The columns of `stats`. The first eight are pairs: for counts, then for adjusted counts.
_VALUE = 0
_TOTAL = 2  # of the children's values, pruned ones included
_RANKING = 4  # where in `rankings` a wide context's places start
_OVER_1 = 6  # how many children have a value over 1
_OVER_0 = 8  # how many have an adjusted count over 0, and
_OVER_2 = 9  # over 2
_PRUNED = 10  # the adjusted counts of the children that were pruned
_STATS = 11
#: The stats of a node that is not listed, in a level with no `leaves`.
UNLISTED = (1, 1, 1, 1, 0, 0, 0, 0, 1, 0, 0)

#: A context with more children than this is wide.
NARROW = 32
#: The root's level, twelve orders, and an empty level under the last.
_LEVELS = 14
_MOST_SIBLINGS = 2**31 - 1


class Trie:
    def __init__(self, data: "memoryview[int]", levels: Sequence[Mapping[str, Any]]) -> None:
        """`data` is the file as 64-bit numbers. `levels` says at which bit each column starts."""
        if not 2 <= len(levels) < _LEVELS:
            raise ValueError("the index has no valid order")
        self.data, self.order, self.unlisted = data, len(levels) - 1, list(UNLISTED)
        self.word_width = int(levels[1]["size"]).bit_length() & 31
        bits = 64 * len(data)
        self.sizes = _padded([level["size"] for level in levels], 1, bits)
        self.words_at = _padded([level["words"] for level in levels], 1, bits)
        self.flags_at = _padded([level["flags"] for level in levels], 1, bits)
        self.records_at = _padded([level["records"] for level in levels], 1, bits)
        self.stats_at = _padded([level["stats"] for level in levels], 1, bits)
        self.rankings_at = _padded([level.get("rankings", 0) for level in levels], 1, bits)
        self.stores_rankings = "rankings" in levels[0]
        self.sorted_rankings: dict[int, array[int]] = {}
        self.sum_width = _padded([level["record_widths"][0] for level in levels], 1, 63)
        self.row_width = _padded([level["record_widths"][1] for level in levels], 1, 63)
        self.leaves_at = _padded([level.get("leaves", 0) for level in levels], 1, bits)
        self.leaf_width = _padded([level.get("leaf_width", 0) for level in levels], 1, 30)
        self.small_stats_at = _padded([level.get("small_stats", 0) for level in levels], 1, bits)
        self.first_small_row = _padded([level.get("first_small_row", 0) for level in levels], 1, bits)
        table = _table([level["stat_widths"] for level in levels], bits)
        self.stats_width = table["rows"]
        self.stat_width = table["columns"]
        self.stat_at = table["starts"]
        table = _table([level.get("small_widths", [0] * _STATS) for level in levels], bits)
        self.small_stats_width = table["rows"]
        self.small_stat_width = table["columns"]
        self.small_stat_at = table["starts"]

    def size(self, n: int) -> int:
        """How many n-grams there are."""
        return self.sizes[n] if 0 <= n < _LEVELS else 0

    def word(self, n: int, node: int) -> int:
        """The last word of an n-gram."""
        return node if n == 1 else min(self._word(n, node), self.sizes[1] - 1)

    def stats(self, n: int, node: int) -> int:
        """Where a node's stats lie. It is -1 for a node that has those of `UNLISTED`."""
        return self._stats(n, node, self._listed_before(n, node))

    def value(self, n: int, node: int, adjusted: bool) -> int:
        """An n-gram's count, or its adjusted count. The node -1, which was never seen, has 0."""
        return self.value_of(n, self.stats(n, node), adjusted) if node >= 0 else 0

    def value_of(self, n: int, stats: int, adjusted: bool) -> int:
        return self._stat(n, stats, _VALUE + adjusted)

    def total(self, n: int, stats: int, adjusted: bool) -> int:
        """The sum of a context's children's values, pruned ones included."""
        return self._stat(n, stats, _TOTAL + adjusted)

    def discounted(self, n: int, stats: int) -> tuple[int, int, int, int]:
        """The adjusted counts of a context's pruned children, and how many of the others have an adjusted
        count over 0, over 1 and over 2."""
        return (
            self._stat(n, stats, _PRUNED),
            self._stat(n, stats, _OVER_0),
            self._stat(n, stats, _OVER_1 + 1),
            self._stat(n, stats, _OVER_2),
        )

    def is_pruned(self) -> bool:
        """Whether any n-gram that was seen is missing."""
        return sum([self.stat_width[row * _STATS + _PRUNED] for row in range(2 * self.order)]) > 0

    def ranking_start(self, n: int, stats: int, adjusted: bool) -> int:
        return self._stat(n, stats, _RANKING + adjusted)

    def ranking_size(self, n: int, stats: int, adjusted: bool) -> int:
        return min(self._stat(n, stats, _OVER_1 + adjusted), self.sizes[1])

    def first_child(self, n: int, node: int) -> int:
        """A node's children run from here to the first child of the next node."""
        return self._start(n, node, self._listed_before(n, node))

    def span(self, n: int, node: int) -> tuple[int, int]:
        """Where a node's children start and stop."""
        return self._span(n, node, self._listed_before(n, node))

    def ranked(self, n: int, at: int) -> int:
        """An entry of the rankings of level n's contexts: a child's place among its siblings."""
        return self._read(self.rankings_at[n] + at * self.word_width, self.word_width)

    def sorted_ranking(self, n: int, node: int, adjusted: bool) -> "array[int]":
        """A context's whole ranking, where the file stores none."""
        key = (node * _LEVELS + n) * 2 + adjusted
        if key not in self.sorted_rankings:
            first, stop = self.span(n, node)
            values = [self.value(n + 1, child, adjusted) for child in range(first, stop)]
            places = [place for place in range(stop - first) if values[place] > 1]
            self.sorted_rankings[key] = array("i", sorted(places, key=values.__getitem__, reverse=True))
        return self.sorted_rankings[key]

    def seek(self, n: int, first: int, stop: int, word: int) -> int:
        """The first of some sibling n-grams whose word is not below this one, or `stop`."""
        if n == 1:
            return max(first, min(word, stop))
        if first >= stop:
            return first
        node = self._floor(n, first, stop, word)
        return node + (self._word(n, node) < word)

    def among(self, n: int, first: int, stop: int, word: int) -> int:
        """The one of some sibling n-grams that ends in a word, or -1."""
        if n == 1:
            return word if first <= word < stop else -1
        return self._if_found(n, self._floor(n, first, stop, word), stop, word)

    def child(self, n: int, node: int, word: int) -> int:
        """The (n + 1)-gram that a node and a word make, or -1. Either of the two can be -1."""
        if node < 0 or word < 0 or n >= self.order:
            return -1
        if n == 0:
            return word if word < self.sizes[1] else -1
        first, stop = self.span(n, node)
        return self.among(n + 1, first, stop, word)

    def children(
        self,
        n: int,
        nodes: "memoryview[int]",
        words: "memoryview[int]",
        found: "memoryview[int]",
        count: int,
        lanes: Lanes,
    ) -> None:
        """`child` for many pairs, at a level from 1 on."""
        at = 0
        while at < count:
            used = 0
            while at < count and used < LANES:
                lanes.places[used], lanes.nodes[used], lanes.words[used] = at, nodes[at], words[at]
                used += (nodes[at] >= 0) & (words[at] >= 0)
                found[at], at = -1, at + 1
            lanes.size = used
            self.find_spans(n, lanes)
            self.descend(n, lanes)
            for lane in range(used):
                found[lanes.places[lane]] = lanes.nodes[lane]

    def find_spans(self, n: int, lanes: Lanes) -> None:
        """`span` for each lane's node. Like the next two, it asks ahead for the memory of the next step."""
        for lane in range(lanes.size):
            lanes.records[lane] = self.ask_for_record(n, lanes.nodes[lane])
        for lane in range(lanes.size if n < self.order else 0):
            first, stop = self._span(n, lanes.nodes[lane], lanes.records[lane])
            lanes.firsts[lane], lanes.stops[lane], lanes.fanouts[lane] = first, stop, stop - first
            self.ask_for_word(n + 1, first + (1 << _steps(stop - first) >> 1))

    def find_stats(self, n: int, lanes: Lanes) -> None:
        """`stats` for each lane's node, after `find_spans`."""
        for lane in range(lanes.size):
            stats = lanes.stats[lane] = self._stats(n, lanes.nodes[lane], lanes.records[lane])
            self._ask_for(stats)
            self._ask_for(stats + self.stats_width[n] + 64)  # a row can run into the next cache line

    def descend(self, n: int, lanes: Lanes) -> None:
        """Move each lane to its node's child, or to -1, after `find_spans`. The searches take turns."""
        most = self._line_up(lanes)
        column, width = self.words_at[n + 1], self.word_width
        for steps in range(most, 0, -1):
            stride = 1 << (steps - 1)
            for turn in range(lanes.needing[steps]):
                node, last = lanes.floors[turn], lanes.lasts[turn]
                node = lanes.floors[turn] = self._step(column, width, node, last, stride, lanes.sought[turn])
                self._ask_for(column + (node + (stride >> 1)) * width)
        for turn in range(lanes.size):
            node = self._if_found(n + 1, lanes.floors[turn], lanes.lasts[turn] + 1, lanes.sought[turn])
            lanes.nodes[lanes.owners[turn]] = node
            self.ask_for_flags(n + 1, node)

    def _line_up(self, lanes: Lanes) -> int:
        """Sort the searches, longest first. Returns how many steps the longest takes."""
        most = 0
        for steps in range(_steps(_MOST_SIBLINGS) + 1):
            lanes.needing[steps] = 0
        for lane in range(lanes.size):
            steps = lanes.steps[lane] = _steps(lanes.fanouts[lane])
            lanes.needing[steps] += 1
            most = max(most, steps)
        longer = 0  # `needing` now becomes where each length starts, and ends up where it stops
        for steps in range(most, -1, -1):
            lanes.needing[steps], longer = longer, longer + lanes.needing[steps]
        for lane in range(lanes.size):
            turn = lanes.needing[lanes.steps[lane]]
            lanes.needing[lanes.steps[lane]] += 1
            lanes.owners[turn], lanes.sought[turn] = lane, lanes.words[lane]
            lanes.floors[turn], lanes.lasts[turn] = lanes.firsts[lane], lanes.stops[lane] - 1
        return most

    def ask_for_word(self, n: int, node: int) -> None:
        """This and the next three start the reading of memory that will soon be needed."""
        self._ask_for(self.words_at[n] + node * self.word_width)

    def ask_for_flags(self, n: int, node: int) -> None:
        self._ask_for(self.flags_at[n] + 2 * node)

    def ask_for_record(self, n: int, node: int) -> int:
        """Returns the record's number."""
        listed = self._listed_before(n, node)
        self._ask_for(self._record(n, listed))
        return listed

    def ask_for_stats(self, n: int, node: int) -> None:
        self._ask_for(self.stats(n, node))

    def find(self, ids: Sequence[int]) -> int:
        """The node of an n-gram, or -1."""
        node = n = 0
        for word in ids:
            node = self.child(n, node, word)
            n += 1  # noqa: SIM113 - enumerate would make it a Python object
        return node

    def count(self, ids: Sequence[int]) -> int:
        """How often an n-gram was seen."""
        return self.value(len(ids), self.find(ids), False) if len(ids) <= self.order else 0

    def total_count(self) -> int:
        """How many tokens were counted."""
        return self.total(0, self.stats(0, 0), False)

    def parent(self, n: int, node: int) -> int:
        """The context of an n-gram."""
        low, high = 0, self.sizes[n - 1]
        while high - low > 1:
            middle = (low + high) >> 1
            if self.first_child(n - 1, middle) <= node:
                low = middle
            else:
                high = middle
        return low

    def _floor(self, n: int, first: int, stop: int, word: int) -> int:
        """The last of some sibling n-grams whose word is not above this one, or else the first."""
        for steps in range(_steps(stop - first), 0, -1):
            first = self._step(self.words_at[n], self.word_width, first, stop - 1, 1 << (steps - 1), word)
        return first

    def _step(self, column: int, width: int, node: int, last: int, stride: int, word: int) -> int:
        """A step of that search, whose strides are falling powers of 2. It has no branch."""
        ahead = min(node + stride, last)
        return node + ((ahead - node) & -(self._read(column + ahead * width, width) <= word))

    def _if_found(self, n: int, node: int, stop: int, word: int) -> int:
        is_found = (node < stop) & (self.word(n, node) == word)
        return node | (is_found - 1)  # -1 if it is not, with no branch

    def _stats(self, n: int, node: int, listed: int) -> int:
        if self.leaf_width[n]:
            return self._compact_stats(n, node, listed)
        if not self._is_listed(n, node):
            return -1
        row = self._read(self._record(n, listed) + self.sum_width[n], self.row_width[n])
        return self.stats_at[n] + row * self.stats_width[n]

    def _stat(self, n: int, stats: int, column: int) -> int:
        if stats == -1:
            return self.unlisted[column]
        if stats < 0:
            return self._compact_stat(n, stats, column)
        return self._read(stats + self.stat_at[n * _STATS + column], self.stat_width[n * _STATS + column])

    def _compact_stats(self, n: int, node: int, listed: int) -> int:
        """`stats` in a level with `leaves`. Under -1, an even one codes a leaf's values, and an odd one the
        place of a small row. So a whole store's reads pay next to nothing for either."""
        if not self._is_listed(n, node):
            width = self.leaf_width[n] * (1 if n == self.order else 2)
            return -2 - 2 * self._read(self.leaves_at[n] + (node - listed) * width, width)
        row = self._read(self._record(n, listed) + self.sum_width[n], self.row_width[n])
        if row < self.first_small_row[n]:
            return self.stats_at[n] + row * self.stats_width[n]
        return -3 - 2 * (self.small_stats_at[n] + (row - self.first_small_row[n]) * self.small_stats_width[n])

    def _compact_stat(self, n: int, stats: int, column: int) -> int:
        found = (-2 - stats) >> 1
        if stats & 1:
            at = n * _STATS + column
            return self._read(found + self.small_stat_at[at], self.small_stat_width[at])
        adjusted = found >> self.leaf_width[n]
        if column == _VALUE or (column == _VALUE + 1 and n == self.order):
            return 1 + found - (adjusted << self.leaf_width[n])
        return 1 + adjusted if column == _VALUE + 1 else 0

    def _word(self, n: int, node: int) -> int:
        return self._read(self.words_at[n] + node * self.word_width, self.word_width)

    def _record(self, n: int, listed: int) -> int:
        return self.records_at[n] + listed * (self.sum_width[n] + self.row_width[n])

    def _span(self, n: int, node: int, listed: int) -> tuple[int, int]:
        return self._start(n, node, listed), self._start(n, node + 1, listed + self._is_listed(n, node))

    def _start(self, n: int, node: int, listed: int) -> int:
        first = self._read(self._record(n, listed), self.sum_width[n])
        first += 0 if self.leaf_width[n] else node - listed
        return max(0, min(first, self.sizes[n + 1]))

    def _is_listed(self, n: int, node: int) -> int:
        return self._flags(n, node) >> (node & 31) & 1

    @cython.boundscheck(False)  # type: ignore[no-untyped-call]
    def _flags(self, n: int, node: int) -> int:
        """The flags of a node's block, under the number of listed nodes before the block."""
        at = (self.flags_at[n] >> 6) + (node >> 5)
        return self.data[at] if 0 <= at < len(self.data) else 0

    @cython.boundscheck(False)  # type: ignore[no-untyped-call]
    def _ask_for(self, bit: int) -> None:
        if cython.compiled:  # asking for an address outside the file does no harm
            _prefetch(cython.address(self.data[bit >> 6]))  # type: ignore[name-defined]  # noqa: F821

    def _listed_before(self, n: int, node: int) -> int:
        block, one = self._flags(n, node), 1
        ones = block & ((one << (node & 31)) - 1)
        ones -= ones >> 1 & 0x55555555
        ones = (ones & 0x33333333) + (ones >> 2 & 0x33333333)
        ones = ((ones + (ones >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24 & 0xFF
        return (block >> 32) + ones

    @cython.boundscheck(False)  # type: ignore[no-untyped-call]
    def _read(self, bit: int, width: int) -> int:
        at, shift = bit >> 6, bit & 63
        if at < 0 or at + 1 >= len(self.data):
            return 0
        one = 1
        return (self.data[at] >> shift | self.data[at + 1] << 1 << (63 - shift)) & ((one << width) - 1)


def _steps(size: int) -> int:
    """How many steps a search among so many siblings takes."""
    span = max(1, min(size, _MOST_SIBLINGS)) * 2 - 1
    if cython.compiled:
        return 63 - _leading_zeros(span)  # type: ignore[name-defined,no-any-return]  # noqa: F821
    else:  # noqa: RET505 - or Cython warns of code that it cannot reach
        return span.bit_length() - 1


def _table(widths: list[list[int]], bits: int) -> dict[str, list[int]]:
    """For a table of stats at each level: the width of a row, that of each column, and where each starts."""
    return {
        "rows": _padded([sum(row) for row in widths], 1, bits),
        "columns": _padded([width for row in widths for width in row], _STATS, 63),
        "starts": _padded([sum(row[:at]) for row in widths for at in range(_STATS)], _STATS, bits),
    }


def _padded(numbers: list[int], each: int, most: int) -> list[int]:
    """Numbers from the footer, held within bounds, with `each` of them for every level there can be."""
    return ([min(max(number, 0), most) for number in numbers] + [0] * (_LEVELS * each))[: _LEVELS * each]
