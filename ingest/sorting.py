"""Sorting rows of whole numbers, held as columns or as packed windows."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ngramdb.arrays import Array
from ngramdb.kernel import windows as kernel

#: About this many windows are sorted at a time, so that they stay in the CPU's cache.
CACHED_ROWS = 1 << 15
_SAMPLES = 32  # for each such group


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


def sorted_windows(windows: Array, times: Array, bits: int) -> tuple[Array, Array]:
    """Packed windows in the order of their first `bits` bits, and how often each occurs.

    Those past the end of `times` occur once each. If it is empty, it stays so. `windows` is overwritten.
    """
    size, width = windows.shape
    keys, grouped = np.empty(size, np.uint64), np.empty_like(windows)
    kernel.sort_keys(windows.ravel().data, width, 0, min(bits, 63), 0, keys.data)
    groups = 1 << (size // CACHED_ROWS).bit_length()
    sample = np.sort(keys[:: max(1, size // (groups * _SAMPLES))])
    bounds, stops = sample[np.arange(groups) * len(sample) // groups], np.zeros(groups, np.int64)
    kernel.deal_rows(windows.ravel().data, width, bounds.data, keys.data, stops.data, grouped.ravel().data)
    if len(times):
        known, times = times, np.ones(size, np.int64)
        times[keys[: len(known)]] = known
    for first, stop in pairwise(np.union1d(0, stops)):
        _sort(grouped[first:stop], times[first:stop], bits, keys[: stop - first], windows[: stop - first])
    return grouped, times


def _sort(windows: Array, times: Array, bits: int, keys: Array, spare: Array) -> None:
    """A radix sort in place, with very wide digits, each of which NumPy's vectorised sort puts in order."""
    size, width = windows.shape
    row_bits = size.bit_length()
    source, target = windows.ravel(), spare.ravel()
    for stop in range(bits, 0, row_bits - 64):
        kernel.sort_keys(source.data, width, max(0, stop + row_bits - 64), stop, row_bits, keys.data)
        keys.sort()
        kernel.take_rows(source.data, width, row_bits, keys.data, target.data)
        source, target = target, source
        if len(times):
            times[:] = times[keys & (1 << row_bits) - 1]
    windows.ravel()[:] = source


def changes(values: Array) -> Array:
    """True at the first of each run of equal values."""
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed
