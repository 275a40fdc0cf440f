"""The probability of each token of a running text, under several stores."""

from typing import Any

import cython

from ngramdb.kernel.buffers import floats, integers
from ngramdb.kernel.joining import IdMap
from ngramdb.kernel.reader import Reader
from ngramdb.kernel.scoring import Scorer

if cython.compiled:
    from cython.cimports.libc.math import exp, log, log10
else:
    from math import exp, log, log10

_NEVER = float("-inf")


class MixedScorer(Scorer):
    """A word gets the sum of its probabilities in the stores that have it, each times that store's share.
    A word that none has gets each one's probability of an unknown word. So the probabilities sum to 1."""

    def __init__(self, parts: list[tuple[Scorer, IdMap, float]], reader: Reader) -> None:
        """`parts` has each store that has a share. `reader` gives joint ids."""
        Scorer.__init__(self, parts[0][0].distribution, reader)
        self.parts = parts
        self._make_room(256)

    def _make_room(self, size: int) -> None:
        self.own_ids, self.own_logs, self.own_orders = integers(size), floats(size), integers(size)
        self.of_known, self.of_unknown = floats(size), floats(size)

    def score(
        self,
        ids: "memoryview[int]",
        count: int,
        step: int,
        logs: "memoryview[Any]",
        orders: "memoryview[int]",
    ) -> None:
        """A token's order is the greatest that any store gives it."""
        if count > len(self.own_ids):
            self._make_room(2 * count)
        for at in range(count // step):
            self.of_known[at], self.of_unknown[at], orders[at] = 0.0, 0.0, 0
        for scorer, own, share in self.parts:
            for at in range(count):
                self.own_ids[at] = own.own(ids[at])
            scorer.score(self.own_ids, count, step, self.own_logs, self.own_orders)
            for at in range(count // step):
                probability = share * exp(self.own_logs[at] * log(10.0))
                if self.own_ids[(at + 1) * step - 1] >= 0:
                    self.of_known[at] += probability
                    self.of_unknown[at] = _NEVER
                else:
                    self.of_unknown[at] += probability
                orders[at] = max(orders[at], self.own_orders[at])
        for at in range(count // step):
            probability = max(self.of_known[at], self.of_unknown[at])
            logs[at] = log10(probability) if probability > 0 else _NEVER
