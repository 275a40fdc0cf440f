# cython: boundscheck=False
"""A matrix of 8-bit weights times a vector, for the semantic model's linear layers.

The vector is rounded to 16 bits. Compilers turn such a sum of products into vector instructions that every
processor has, and it then runs about as fast as memory delivers the weights.
"""

from typing import Any

import cython

_LARGEST = 32767
#: So many products fit in a 32-bit sum.
_BLOCK = 512


def multiply(
    weights: "memoryview[int]",
    scales: "memoryview[Any]",
    vector: "memoryview[Any]",
    rounded: "memoryview[int]",
    result: "memoryview[Any]",
) -> None:
    """`weights` has a row for each scale, end to end. `rounded` is room for a copy of the vector."""
    rows, columns = len(scales), len(vector)
    if len(weights) != rows * columns or len(rounded) != columns or len(result) != rows:
        raise ValueError("the sizes do not match")
    with cython.nogil:
        peak = 1e-30
        for at in range(columns):
            peak = max(peak, abs(vector[at]))
        factor = _LARGEST / peak
        for at in range(columns):  # half a step more than the largest number rounds either sign to nearest
            rounded[at] = cython.cast(cython.int, vector[at] * factor + _LARGEST + 0.5) - _LARGEST
        for row in range(rows):
            total, first, start = 0, 0, row * columns
            while first < columns:
                block = 0
                for at in range(first, min(first + _BLOCK, columns)):
                    block += weights[start + at] * rounded[at]
                total, first = total + block, first + _BLOCK
            result[row] = total * scales[row] / factor
