"""N-grams in bulk, for tables and exports: as rows of word ids, and as the strings that those spell."""

import cython

from ngramdb.kernel.trie import Trie

if cython.compiled:
    from cython.cimports.libc.string import memcpy

#: Words are copied this many bytes at a time, so both sides of a copy need as many to spare.
PADDING = 16
_STEP = PADDING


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
    """Joins words into a column of strings."""

    def __init__(self, starts: "memoryview[int]", text: "memoryview[int]", joiner: int) -> None:
        """`text` has the words end to end, then padding. `joiner` is the byte between words, or -1."""
        self.starts, self.text, self.joiner = starts, text, joiner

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
        starts, text, joiner, gap = self.starts, self.text, self.joiner & 255, int(self.joiner >= 0)
        size = offsets[0] = 0
        with cython.nogil:
            for row in range(len(offsets) - 1):
                for column in range(first, stop):
                    word = grams[row * n + column]
                    start, end = starts[word], starts[word + 1]
                    if size + end - start > len(data) - _STEP:
                        return False
                    while start < end:
                        if cython.compiled:
                            memcpy(cython.address(data[size]), cython.address(text[start]), 16)
                        else:
                            data[size : size + _STEP] = text[start : start + _STEP]
                        size, start = size + min(end - start, _STEP), start + _STEP
                    data[size] = joiner
                    size += gap * (column + 1 < stop)
                offsets[row + 1] = size
        return True
