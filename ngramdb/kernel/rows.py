"""N-grams in bulk, for tables and exports: as rows of word ids, and as the strings that those spell."""

import cython

from ngramdb.kernel.trie import Trie
from ngramdb.kernel.vocabulary import Strings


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
    """Joins words into a column of strings. The bytes move eight at a time, as 64-bit numbers."""

    def __init__(self, words: Strings, cells: "memoryview[int]", joiner: int) -> None:
        """`cells` has room for a number for each word. `joiner` is the byte between words, or -1."""
        self.words, self.cells, self.joiner = words, cells, joiner
        with cython.nogil:
            for word in range(self.words.size):
                length = self.words.offsets[word + 1] - self.words.offsets[word]
                # The top byte is the length, up to 8. A word of up to 7 bytes lies whole in the others.
                self.cells[word] = self._chunk(self.words.offsets[word], min(length, 7)) | _top(
                    min(length, 8)
                )

    def _chunk(self, start: int, length: int) -> int:
        chunk = 0
        for at in range(start + length - 1, start - 1, -1):
            chunk = chunk << 8 | self.words.data[at]
        return chunk

    def size(self, grams: "memoryview[int]", n: int, first: int, stop: int) -> int:
        """No fewer bytes than `join` can write for these ids."""
        size = 0
        with cython.nogil:
            for row in range(len(grams) // max(n, 1)):
                for at in range(row * n + first, row * n + stop):
                    length = self.cells[grams[at]] >> 56
                    if length > 7:
                        length = self.words.offsets[grams[at] + 1] - self.words.offsets[grams[at]]
                    size += length + 1
        return size

    def join(
        self,
        grams: "memoryview[int]",
        n: int,
        first: int,
        stop: int,
        offsets: "memoryview[int]",
        data: "memoryview[int]",
    ) -> None:
        """Spell the columns from `first` to `stop` of rows of n ids."""
        with cython.nogil:
            size = offsets[0] = data[0] = 0
            for row in range(len(offsets) - 1):
                for column in range(first, stop):
                    if column > first and self.joiner >= 0:
                        size = _append(data, size, self.joiner, 1)
                    word = grams[row * n + column]
                    cell = self.cells[word]
                    size = _append(data, size, cell & (_top(1) - 1), min(cell >> 56, 7))
                    if cell >> 56 > 7:
                        end = self.words.offsets[word + 1]
                        for start in range(self.words.offsets[word] + 7, end, 7):
                            length = min(end - start, 7)
                            size = _append(data, size, self._chunk(start, length), length)
                offsets[row + 1] = size


def _top(byte: int) -> int:
    return byte << 56


def _append(data: "memoryview[int]", size: int, chunk: int, length: int) -> int:
    used = (size & 7) << 3
    spilt = chunk >> 1 >> (63 - used)
    data[size >> 3] |= (chunk ^ (spilt << 1 << (63 - used))) << used
    data[(size >> 3) + 1] = spilt
    return size + length
