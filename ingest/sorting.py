"""Sorting rows of whole numbers."""

from collections.abc import Sequence

import numpy as np

from ngramdb.arrays import Array


def sort_order(columns: Sequence[Array]) -> Array:
    """The stable order of the rows, first column foremost.

    `np.lexsort` gives the same at a tenth of the speed. Here the columns are packed above each row's
    place, as many as fit 64 bits, last first, for NumPy's vectorised sort of plain numbers.
    """
    size = len(columns[0])
    place_bits = size.bit_length()
    pending = [(column, int(column.max(initial=0)).bit_length()) for column in columns]
    if any(bits + place_bits > 64 for _, bits in pending):
        return np.lexsort(columns[::-1])
    order = None
    while pending:
        keys, used = np.zeros(size, np.uint64), place_bits
        while pending and used + pending[-1][1] <= 64:
            column, bits = pending.pop()
            keys |= np.left_shift(column, used, dtype=np.uint64, casting="unsafe")
            used += bits
        keys = keys if order is None else keys[order]
        keys |= np.arange(size, dtype=np.uint64)
        keys.sort()
        keys &= (1 << place_bits) - 1
        order = keys.view(np.int64) if order is None else order[keys.view(np.int64)]
    assert order is not None
    return order


def changes(values: Array) -> Array:
    """True at the first of each run of equal values."""
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed


def run_lengths(firsts: Array, size: int, times: Array | None = None) -> Array:
    """The length of each run of rows, given where each starts, and how many times each row counts."""
    lengths: Array = np.diff(firsts, append=size) if times is None else np.add.reduceat(times, firsts)
    return lengths
