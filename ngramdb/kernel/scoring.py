"""The probability of each token of a running text."""

from typing import Any

import cython

from ngramdb.kernel.buffers import floats, integers
from ngramdb.kernel.reader import Ids, Reader
from ngramdb.kernel.smoothing import Distribution

if cython.compiled:
    from cython.cimports.libc.math import log10
else:
    from math import log10

#: Tokens looked up at a time, and a row of `nodes`: those, after the longest context.
_WINDOW = 256
_ROW = _WINDOW + 12
_NEVER = float("-inf")


class Scorer:
    """For one thread at a time."""

    def __init__(self, distribution: Distribution, reader: Reader) -> None:
        self.distribution, self.trie, self.reader = distribution, distribution.trie, reader
        #: Row n - 1 has the n-gram that ends at each token. It is the next token's context too.
        self.nodes = integers(_ROW * self.trie.order)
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
        size = stop - first
        for at in range(size):
            self.nodes[at] = ids[first + at] if ids[first + at] < self.trie.sizes[1] else -1
        for n in range(1, self.trie.order):
            row = n * _ROW
            self.nodes[row] = -1
            self.trie.children(n, self.nodes[row - _ROW :], self.nodes[1:], self.nodes[row + 1 :], size - 1)
        for at in range((self.trie.order - 1) * _ROW, (self.trie.order - 1) * _ROW + size):
            if self.nodes[at] >= 0:
                self.trie.ask_for_record(self.trie.order, self.nodes[at])

    def _log_probability(self, at: int) -> float:
        for depth in range(self.trie.order):
            self.distribution.nodes[depth] = self.nodes[depth * _ROW + at]
            if depth:
                self.distribution.contexts[depth] = self.nodes[(depth - 1) * _ROW + at - 1] if at else -1
        self.distribution.weigh(1.0)
        probability = self.distribution.probability_of_nodes()
        return log10(probability) if probability > 0 else _NEVER

    def backoffs(self, n: int, first: int, logs: "memoryview[Any]") -> None:
        """The log10 back-off weight of each n-gram from a node on, as a context."""
        if not 0 <= n < self.trie.order:
            raise IndexError("there are no such contexts")
        with cython.nogil:
            for at in range(len(logs)):
                logs[at] = log10(self.distribution.backoff(n, self.trie.stats(n, first + at)))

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
