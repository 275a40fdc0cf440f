"""Picking the common n-grams out of a trie, a level at a time."""

import cython

from ngramdb.kernel.trie import Trie


def count_counts(trie: Trie, n: int, histogram: "memoryview[int]") -> None:
    """Add each n-gram to the entry for its count. The last entry takes all greater counts too."""
    _check_level(trie, n)
    with cython.nogil:
        for node in range(trie.sizes[n]):
            histogram[min(trie.value(n, node, False), len(histogram) - 1)] += 1


def mark_common(trie: Trie, n: int, least: int, below: "memoryview[int]", marks: "memoryview[int]") -> None:
    """Mark the n-grams that were seen `least` times, and those with a child that is marked in `below`."""
    _check_level(trie, n)
    with cython.nogil:
        child = 0
        for node in range(len(marks)):
            marks[node] = trie.value(n, node, False) >= least
            stop = trie.first_child(n, node + 1)
            while child < stop:
                marks[node] |= below[child]
                child += 1


def describe(
    trie: Trie,
    n: int,
    nodes: "memoryview[int]",
    words: "memoryview[int]",
    counts: "memoryview[int]",
    totals: "memoryview[int]",
    first_children: "memoryview[int]",
) -> None:
    """Fill in each node's last word, its count, the sum of its children's counts, and where those start."""
    _check_level(trie, n)
    with cython.nogil:
        for at in range(len(nodes)):
            node = nodes[at]
            words[at], counts[at] = trie.word(n, node), trie.value(n, node, False)
            totals[at] = trie.total(n, trie.stats(n, node), False)
            first_children[at] = trie.first_child(n, node)


def _check_level(trie: Trie, n: int) -> None:
    if not 0 <= n <= trie.order:
        raise IndexError("there are no such n-grams")
