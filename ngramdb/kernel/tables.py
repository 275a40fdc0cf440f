"""A bounded cache of alias tables (Walker, 1977; Vose, 1991), from which a draw reads one place in memory."""

import mmap
from contextlib import suppress

import cython

from ngramdb.kernel.buffers import doubled, floats, small_integers

#: The most words in the tables, at 12 bytes each, and the most tables. When full, the cache starts afresh.
_ENTRIES = 4_000_000
_SLOTS = 1 << 17
_CERTAIN = 1 << 30


class Tables:
    """To make a table, `add` its words and then `finish` it. It is good until the next one is made."""

    def __init__(self, ngrams: int, words: int) -> None:
        self.mask = min(_SLOTS, 1024 << (ngrams >> 8).bit_length()) - 1
        #: Three numbers for each entry: the chance of its own word, that word, and the other one.
        self.entries = _reserved(12 * (_ENTRIES + words)).cast("i")
        self.words, self.weights, self.stack = small_integers(256), floats(256), small_integers(256)
        self.clear()

    def clear(self) -> None:
        #: A hash table with four numbers for each table: its key + 1, first entry, size and total weight.
        self.slots = _reserved(32 * (self.mask + 1)).cast("d")
        self.tables = self.used = self.added = 0

    def find(self, key: int) -> int:
        """The table with a key, or -1."""
        slot = self._slot(key)
        return slot if self.slots[slot] else -1

    def total(self, table: int) -> float:
        return self.slots[table + 3]

    def draw(self, table: int, random: float) -> int:
        """The word for a number from 0 to 1, or -1 if the table has none."""
        size = int(self.slots[table + 2])
        if not size:
            return -1
        at, place = self._entry(table, random), int(random * size)
        is_other = (random * size - place) * _CERTAIN >= self.entries[at]
        return self.entries[at + 1 + is_other]

    def ask_for_table(self, key: int) -> None:
        """This and the next start the reading of memory that `find` and `draw` will need."""
        if cython.compiled:
            _prefetch(cython.address(self.slots[4 * self._home(key)]))  # type: ignore[name-defined]  # noqa: F821

    def ask_for_entry(self, key: int, random: float) -> None:
        table = self.find(key)
        if cython.compiled and table >= 0:
            _prefetch(cython.address(self.entries[self._entry(table, random)]))  # type: ignore[name-defined]  # noqa: F821

    def add(self, word: int, weight: float) -> None:
        if self.added == len(self.words):
            self.words, self.weights = doubled(self.words), doubled(self.weights)
            self.stack = doubled(self.stack)
        if weight > 0:
            self.words[self.added], self.weights[self.added] = word, weight
            self.added += 1

    def finish(self, key: int) -> int:
        size, total = self.added, 0.0
        if self.used + size > _ENTRIES or 4 * self.tables > 3 * self.mask:
            self.clear()
        for at in range(size):
            total += self.weights[at]
        self._pair_up(size, total)
        table = self._slot(key)
        self.slots[table], self.slots[table + 1] = key + 1, self.used
        self.slots[table + 2], self.slots[table + 3] = size, total
        self.tables, self.used, self.added = self.tables + 1, self.used + size, 0
        return table

    def _pair_up(self, size: int, total: float) -> None:
        """Top up each word of under average weight from one that is over. The two kinds share a stack."""
        light, heavy = 0, size
        for at in range(size):
            entry = 3 * (self.used + at)
            self.entries[entry] = _CERTAIN
            self.entries[entry + 1] = self.entries[entry + 2] = self.words[at]
            self.weights[at] *= size / total
            if self.weights[at] < 1:
                self.stack[light], light = at, light + 1
            else:
                self.stack[heavy - 1], heavy = at, heavy - 1
        while light > 0 and heavy < size:
            light -= 1
            taker, giver = self.stack[light], self.stack[heavy]
            entry, chance = 3 * (self.used + taker), int(self.weights[taker] * _CERTAIN)
            self.entries[entry], self.entries[entry + 2] = chance, self.words[giver]
            self.weights[giver] -= 1 - self.weights[taker]
            if self.weights[giver] < 1:
                self.stack[light], light, heavy = giver, light + 1, heavy + 1

    def _entry(self, table: int, random: float) -> int:
        start, size = int(self.slots[table + 1]), int(self.slots[table + 2])
        place = int(random * size)
        return 3 * (start + max(0, min(place, size - 1)))

    def _home(self, key: int) -> int:
        return (key & 0x7FFFFFFF) * 1_540_483_477 >> 20 & self.mask

    def _slot(self, key: int) -> int:
        at = self._home(key)
        while self.slots[4 * at] and self.slots[4 * at] != key + 1:
            at = (at + 1) & self.mask
        return 4 * at


def _reserved(size: int) -> memoryview:
    """Zeros that take up memory only once used, in huge pages if there are any: they are read at random."""
    memory = mmap.mmap(-1, size, mmap.MAP_PRIVATE)
    with suppress(AttributeError, OSError):
        memory.madvise(mmap.MADV_HUGEPAGE)
    return memoryview(memory)
