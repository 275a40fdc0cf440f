# cython: boundscheck=False
"""A matrix of 8-bit weights times a vector, for the semantic model's linear layers.

The vector is rounded to 16 bits. Compilers turn such a sum of products into vector instructions that every
processor has, and it then runs about as fast as memory delivers the weights.
"""

from array import array
from typing import Any

import cython

_LARGEST = 32767
#: So many products fit in a 32-bit sum.
_BLOCK = 512


class Matrix:
    """For one thread at a time."""

    def __init__(self, weights: "memoryview[int]", scales: "memoryview[Any]") -> None:
        """`weights` has a row for each scale, end to end."""
        self.weights, self.scales = weights, scales
        self.rows, self.columns = len(scales), len(weights) // len(scales)
        self.rounded = memoryview(array("h", [0]) * self.columns)

    def multiply(self, vector: "memoryview[Any]", result: "memoryview[Any]") -> None:
        weights, rounded, rows, columns = self.weights, self.rounded, self.rows, self.columns
        if len(vector) != columns or len(result) != rows:
            raise ValueError("the sizes do not match")
        with cython.nogil:
            peak = 1e-30
            for at in range(columns):
                peak = max(peak, abs(vector[at]))
            factor = _LARGEST / peak
            # Half a step more than the largest number rounds either sign to nearest.
            for at in range(columns):
                rounded[at] = cython.cast(cython.int, vector[at] * factor + _LARGEST + 0.5) - _LARGEST
            for row in range(rows):
                total, first, start = 0, 0, row * columns
                while first < columns:
                    block = 0
                    for at in range(first, min(first + _BLOCK, columns)):
                        block += weights[start + at] * rounded[at]
                    total, first = total + block, first + _BLOCK
                result[row] = total * self.scales[row] / factor
