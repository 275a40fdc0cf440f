"""N-grams in bulk, for tables and exports: as rows of word ids, and as the strings that those spell."""

import cython

from ngramdb.kernel.trie import Trie
from ngramdb.kernel.vocabulary import Strings

_ALL_BITS = 2**64 - 1
_BYTES = 2**56 - 1
_MORE = 2**59


def unpack(trie: Trie, n: int, first: int, grams: "memoryview[int]", counts: "memoryview[int]") -> None:
    """Fill in the words and the counts of the n-grams from a node on."""
    if not 1 <= n <= trie.order or not 0 <= first <= trie.size(n) - len(counts):
        raise IndexError("there are no such n-grams")
    nodes = [0] * 14  # the n-gram, and each of its beginnings
    stops = [0] * 14  # where the children of each beginning stop
    words = [0] * 14
    with cython.nogil:
        nodes[n] = first
        for level in range(n - 1, 0, -1):
            nodes[level] = trie.parent(level + 1, nodes[level + 1])
            stops[level] = trie.first_child(level, nodes[level] + 1)
            words[level] = trie.word(level, nodes[level])
        for row in range(len(counts)):
            nodes[n], words[n] = first + row, trie.word(n, first + row)
            for level in range(n - 1, 0, -1):
                if nodes[level + 1] < stops[level]:
                    break
                while stops[level] <= nodes[level + 1] and nodes[level] + 1 < trie.sizes[level]:
                    nodes[level] += 1
                    stops[level] = trie.first_child(level, nodes[level] + 1)
                words[level] = trie.word(level, nodes[level])
            for level in range(n):
                grams[row * n + level] = words[level + 1]
            counts[row] = trie.value(n, first + row, False)


class Speller:
    """Joins words into a column of strings. The bytes move up to seven at a time, in 64-bit numbers."""

    def __init__(self, words: Strings, cells: "memoryview[int]", joiner: int) -> None:
        """`cells` has room for two numbers for each word. `joiner` is the byte between words, or -1."""
        self.words, self.cells, self.joiner = words, cells, joiner
        with cython.nogil:
            for word in range(self.words.size):
                self.cells[2 * word], self.cells[2 * word + 1] = self._cell(word, 0), self._cell(word, 1)

    def _cell(self, word: int, part: int) -> int:
        """A part of a word, under how many bytes it has, under a bit that says whether more follow."""
        start, end = self.words.offsets[word] + 7 * part, self.words.offsets[word + 1]
        cell = 0
        for at in range(min(start + 7, end) - 1, start - 1, -1):
            cell = cell << 8 | self.words.data[at]
        size = max(0, min(end - start, 8))
        return cell | (size + 7 * (size == 8)) << 56

    def join(
        self,
        grams: "memoryview[int]",
        n: int,
        first: int,
        stop: int,
        offsets: "memoryview[int]",
        data: "memoryview[int]",
    ) -> bool:
        """Spell the columns from `first` to `stop` of rows of n ids. Returns whether `data` had room."""
        size = offsets[0] = 0
        pending = 0  # the bytes past the last whole number of `data`
        with cython.nogil:
            for row in range(len(offsets) - 1):
                for column in range(first, stop):
                    word, part, cell = grams[row * n + column], 0, _MORE
                    while cell & _MORE:
                        cell = self.cells[2 * word + part] if part < 2 else self._cell(word, part)
                        length, chunk, part = cell >> 56 & 7, cell & _BYTES, part + 1
                        if self.joiner >= 0 and column + 1 < stop and not cell & _MORE:
                            chunk |= self.joiner << (8 * length)
                            length += 1
                        if size >> 3 >= len(data) - 1:
                            return False
                        used = 8 * (size & 7)
                        pending |= chunk << used & _ALL_BITS
                        data[size >> 3] = pending
                        pending = chunk >> 1 >> (63 - used) if used + 8 * length >= 64 else pending
                        size += length
                offsets[row + 1] = size
            data[size >> 3] = pending
        return True
