"""Small helpers for NumPy and Arrow arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]
TEXT = pa.large_string()
SLICE = 1 << 19


def slices(size: int) -> Iterator[slice]:
    """A range in pieces, so that the arrays which work on each stay small."""
    return (slice(first, min(first + SLICE, size)) for first in range(0, size, SLICE))


def narrow(values: Array) -> Array:
    """Whole numbers from 0 up, in the smallest type that holds them."""
    return values.astype(np.min_scalar_type(values.max(initial=0)), copy=False)


def spans(starts: Array, lengths: Array) -> Array:
    """The ranges of these starts and lengths, one after another."""
    lengths = lengths.astype(np.int64, copy=False)
    ends = lengths.cumsum()
    places: Array = np.repeat(starts.astype(np.int64) - (ends - lengths), lengths)
    places += np.arange(len(places))
    return places
