"""The probability of each token of a running text."""

from typing import Any

import cython

from ngramdb.kernel.buffers import floats, integers
from ngramdb.kernel.lanes import LANES, Lanes
from ngramdb.kernel.reader import Ids, Reader
from ngramdb.kernel.smoothing import Distribution

if cython.compiled:
    from cython.cimports.libc.math import log10
else:
    from math import log10

#: Tokens scored at a time. With the longest context before them, they fill the lanes.
_WINDOW = LANES - 11
_NEVER = float("-inf")


class Scorer:
    """For one thread at a time."""

    def __init__(self, distribution: Distribution, reader: Reader) -> None:
        self.distribution, self.trie, self.reader = distribution, distribution.trie, reader
        self.lanes = Lanes()
        #: For each token and each depth: its value in that layer, and the layer's total and back-off.
        size = (LANES + 1) * self.trie.order
        self.values, self.totals, self.backoffs = integers(size), integers(size), floats(size)
        self.distribution.move_to([])  # every token has the layer of depth 0
        self.ids, self.logs, self.orders = Ids(integers(256)), floats(256), integers(256)
        #: Of the last call of `logprob`: the tokens scored, and the unknown words among them.
        self.tokens = self.unknown = 0

    def score(
        self,
        ids: "memoryview[int]",
        count: int,
        step: int,
        logs: "memoryview[Any]",
        orders: "memoryview[int]",
    ) -> None:
        """Score every `step`th of the first `count` ids, each after those before it.

        Gives its log10 probability, and the length of the longest n-gram that has it: 0 for an unknown word.
        """
        with cython.nogil:
            done = 0
            for window in range((count + _WINDOW - 1) // _WINDOW):
                first, stop = max(0, window * _WINDOW - 11), min(count, (window + 1) * _WINDOW)
                self._look_up(ids, first, stop)
                while (done + 1) * step <= stop:
                    logs[done] = self._log_probability((done + 1) * step - 1 - first)
                    orders[done] = self.distribution.order
                    done += 1

    def _look_up(self, ids: "memoryview[int]", first: int, stop: int) -> None:
        """Follow the n-grams that end at each token, an order at a time. Each is the next token's context."""
        order, used = self.trie.order, 0
        for at in range((stop - first) * order):
            self.values[at] = self.totals[at] = 0
        for at in range(stop - first):
            self.lanes.places[used], self.lanes.nodes[used] = at, ids[first + at]
            used += 0 <= ids[first + at] < self.trie.sizes[1]
        for n in range(1, order + 1):
            self.lanes.size = used
            self.trie.find_spans(n, self.lanes)
            self.trie.find_stats(n, self.lanes)
            if n < order:
                for lane in range(used):
                    at = first + self.lanes.places[lane] + 1
                    self.lanes.words[lane] = ids[at] if at < stop else -1
                self.trie.descend(n, self.lanes)
            self._read_stats(n)  # by now they have arrived
            used = 0
            for lane in range(self.lanes.size):
                node = self.lanes.nodes[used] = self.lanes.nodes[lane]
                self.lanes.places[used] = self.lanes.places[lane] + 1
                used += node >= 0

    def _read_stats(self, n: int) -> None:
        order, adjusted = self.trie.order, self.distribution.interpolates
        for lane in range(self.lanes.size):
            at, stats = self.lanes.places[lane] * order + n, self.lanes.stats[lane]
            self.values[at - 1] = self.trie.value_of(n, stats, adjusted)
            if n < order and self.lanes.fanouts[lane] > 0:
                total = self.totals[at + order] = self.trie.total(n, stats, adjusted)
                self.backoffs[at + order] = self.distribution.backoff(n, stats, total)

    def _log_probability(self, token: int) -> float:
        row = token * self.trie.order
        self.distribution.values[0] = self.values[row]
        for depth in range(1, self.trie.order):
            self.distribution.values[depth] = self.values[row + depth]
            self.distribution.totals[depth] = self.totals[row + depth]
            self.distribution.backoffs[depth] = self.backoffs[row + depth]
        self.distribution.scale(1.0)
        probability = self.distribution.probability_of_values()
        return log10(probability) if probability > 0 else _NEVER

    def log_backoffs(self, n: int, first: int, logs: "memoryview[Any]") -> None:
        """The log10 back-off weight of each n-gram from a node on, as a context."""
        if not 0 <= n < self.trie.order:
            raise IndexError("there are no such contexts")
        with cython.nogil:
            for at in range(len(logs)):
                stats = self.trie.stats(n, first + at)
                logs[at] = log10(self.distribution.backoff(n, stats, self.trie.total(n, stats, True)))

    def logprob(self, text: str, start: bool, end: bool) -> float:
        """The log10 probability of a text. Each line that holds a token is a record, and a text with none is
        one empty record. `start` and `end` say whether the markers stand around each."""
        vocabulary, ids = self.reader.vocabulary, self.ids
        total, self.tokens, self.unknown = 0.0, 0, 0
        lines = text.replace("\r", "\n").split("\n") if "\n" in text or "\r" in text else [text]
        for number in range(len(lines)):
            ids.size = 0
            ids.append(vocabulary.start if start else -1)
            self.reader.read(lines[number], ids)
            words = ids.size
            if words == 1 and (self.tokens or number + 1 < len(lines)):
                continue
            if end:
                ids.append(vocabulary.end)
            if ids.size > len(self.logs):
                self.logs, self.orders = floats(len(ids.items)), integers(len(ids.items))
            self.score(ids.items, ids.size, 1, self.logs, self.orders)
            for at in range(1, ids.size):
                total += self.logs[at]
                self.unknown += at < words and not self.orders[at]
            self.tokens += ids.size - 1
        return total
