"""Which records a sample keeps.

Each record draws a number from the seed and its own position alone, and is kept when that number is
below the rate. So samples repeat at any thread count, nest, and treat repeated lines independently.
A row with a count keeps that count times the rate, which its number rounds up or down.
"""

import numpy as np

from ngramdb.arrays import Array

#: A longer record is sampled in stretches of this many tokens, each of which counts as a record.
STRETCH = 2_000


def _mixed(values: Array) -> Array:
    """SplitMix64's step (Steele, Lea and Flood, 2014)."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ (values >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> 27)) * np.uint64(0x94D049BB133111EB)
    mixed: Array = values ^ (values >> 31)
    return mixed


def keeps(rate: float | Array, seed: int, records: Array, stretches: Array) -> Array:
    draws = _mixed(np.array([seed], np.uint64))
    for key in (records, stretches):
        draws = _mixed(draws ^ key.astype(np.uint64))
    return (draws >> 11) < rate * 2**53


def thinned(rate: float, seed: int, records: Array, counts: Array) -> Array:
    fractions, wholes = np.modf(rate * counts)
    kept: Array = wholes.astype(np.int64) + keeps(fractions, seed, records, np.zeros_like(records))
    return kept
