"""Sorting rows of whole numbers."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ngramdb.arrays import Array


def sort_order(columns: Sequence[Array]) -> Array:
    """The stable order of the rows, first column foremost. `np.lexsort` takes ten times as long."""
    size = len(columns[0])
    pending = [(column, int(column.max(initial=0)).bit_length()) for column in columns]
    if any(bits > digit_bits(size) for _, bits in pending):
        return np.lexsort(columns[::-1])

    def digits() -> Iterator[Array]:
        while pending:
            digit, used = np.zeros(size, np.uint64), 0
            while pending and used + pending[-1][1] <= digit_bits(size):
                column, bits = pending.pop()
                digit |= np.left_shift(column, used, dtype=np.uint64, casting="unsafe")
                used += bits
            yield digit

    return order_by_digits(size, digits())


def digit_bits(size: int) -> int:
    """The most bits that a digit of `order_by_digits` may have, for this many rows."""
    return 64 - size.bit_length()


def order_by_digits(size: int, digits: Iterable[Array]) -> Array:
    """The stable order of rows, given their digits from the least significant up. It overwrites them.

    Each digit is packed above its row's place, for NumPy's vectorised sort of plain 64-bit numbers.
    """
    place_bits = size.bit_length()
    places = np.arange(size, dtype=np.uint64)
    order = None
    for digit in digits:
        keys = digit if order is None else digit.take(order)
        keys <<= place_bits
        keys |= places
        keys.sort()
        keys &= (1 << place_bits) - 1
        order = keys.view(np.int64) if order is None else order.take(keys.view(np.int64))
    assert order is not None
    return order


def changes(values: Array) -> Array:
    """True at the first of each run of equal values."""
    changed = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=changed[1:])
    return changed
