"""Estimates with 95% confidence intervals.

Every figure is a ratio of two sums over records. The words of one record are not independent, so the
variance is taken between records (the ratio estimator of cluster sampling).
"""

import math
from dataclasses import dataclass, field

import numpy as np

from ngramdb.arrays import Array

_Z = 1.96

Interval = tuple[float, float]


@dataclass(frozen=True)
class Ratio:
    """sum(above) / sum(below), kept as sums and sums of products, so that the parts of a text add up."""

    records: int = 0
    above: float = 0.0
    below: float = 0.0
    products: Array = field(default_factory=lambda: np.zeros(3))

    @classmethod
    def of(cls, above: Array, below: Array, firsts: Array) -> "Ratio":
        """From values by token. `firsts` are the places where records start."""
        y, x = (np.add.reduceat(each, firsts, dtype=float) for each in (above, below))
        with np.errstate(invalid="ignore"):  # a log probability can be infinite
            products = np.array([(y * y).sum(), (x * y).sum(), (x * x).sum()])
        return cls(len(firsts), float(y.sum()), float(x.sum()), products)

    def __add__(self, other: "Ratio") -> "Ratio":
        return Ratio(
            self.records + other.records,
            self.above + other.above,
            self.below + other.below,
            self.products + other.products,
        )

    @property
    def value(self) -> float | None:
        return self.above / self.below if self.below and math.isfinite(self.above) else None

    def _variance(self, value: float) -> float:
        squares = float(self.products @ [1, -2 * value, value**2])
        return max(squares, 0) / self.below**2 * self.records / (self.records - 1)

    def interval(self) -> Interval | None:
        """None for a single record, which shows nothing of how records vary."""
        value = self.value
        if value is None or self.records < 2:
            return None
        margin = _Z * math.sqrt(self._variance(value))
        return value - margin, value + margin

    def share_interval(self) -> Interval | None:
        """For a ratio from 0 to 1: Wilson's interval, which keeps a width even at either end."""
        share = self.value
        if share is None or self.records < 2:
            return None
        spread, variance = max(share * (1 - share), 0), self._variance(share)
        # The size of a sample of independent trials that would be as precise.
        size = spread / variance if min(spread, variance) > 1e-15 else self.records
        pull = _Z**2 / size
        centre, margin = share + pull / 2, math.sqrt(pull * spread + pull**2 / 4)
        return max((centre - margin) / (1 + pull), 0), min((centre + margin) / (1 + pull), 1)


def percent(share: float | None) -> float | None:
    return None if share is None else 100 * share


def percents(interval: Interval | None) -> list[float] | None:
    return None if interval is None else [100 * each for each in interval]
