"""The least count that an n-gram needs to be kept, which may rise with its order."""

from collections.abc import Iterable
from dataclasses import dataclass

from ngramdb.options import MAX_ORDER


@dataclass(frozen=True)
class MinCount:
    #: For each order from 1 up. They never fall, so an n-gram that is kept has its context and its ending.
    thresholds: tuple[int, ...] = (1,) * MAX_ORDER

    @classmethod
    def of(cls, given: Iterable[int]) -> "MinCount":
        """The last threshold serves the orders above it too."""
        thresholds = tuple(given)
        return cls((thresholds + thresholds[-1:] * MAX_ORDER)[:MAX_ORDER])

    def at(self, n: int) -> int:
        return self.thresholds[n - 1]

    def combined(self, other: "MinCount") -> "MinCount":
        """What pruning by both comes to."""
        return MinCount.of(map(max, self.thresholds, other.thresholds))

    def plain(self, order: int) -> int | list[int]:
        """As it is reported: one number, or else one for each order."""
        return self.at(1) if self.at(1) == self.at(order) else list(self.thresholds[:order])
