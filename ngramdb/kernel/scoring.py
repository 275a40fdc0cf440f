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

#: Tokens scored at a time, and the longest context that they can have before them.
_WINDOW, _REACH = 1 << 16, 11
#: A lookup is a node above the place of its n-gram's last token, which takes this many bits.
_PLACE_BITS = 17
#: Many lookups are sorted into this many runs of nodes.
_RUNS = 1024
_NEVER = float("-inf")


class Scorer:
    """For one thread at a time."""

    def __init__(self, distribution: Distribution, reader: Reader) -> None:
        self.distribution, self.trie, self.reader = distribution, distribution.trie, reader
        self.lanes, self.starts = Lanes(), [0] * 1025
        self._widen(LANES)
        self.distribution.move_to([])  # every token has the layer of depth 0
        self.ids, self.logs, self.orders = Ids(integers(256)), floats(256), integers(256)
        #: Of the last call of `logprob`: the tokens scored, and the unknown words among them.
        self.tokens = self.unknown = 0

    def _widen(self, tokens: int) -> None:
        self.room, size = tokens, (tokens + 1) * self.trie.order
        #: For each depth and each token: its value in that layer, and the layer's total and back-off.
        self.values, self.totals, self.backoffs = integers(size), integers(size), floats(size)
        self.lookups, self.spare = integers(tokens), integers(tokens)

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
        if self.room < min(count, _WINDOW + _REACH):
            self._widen(min(count, _WINDOW + _REACH))
        with cython.nogil:
            done = 0
            for window in range((count + _WINDOW - 1) // _WINDOW):
                first, stop = max(0, window * _WINDOW - _REACH), min(count, (window + 1) * _WINDOW)
                self._look_up(ids, first, stop)
                while (done + 1) * step <= stop:
                    logs[done] = self._log_probability((done + 1) * step - 1 - first)
                    orders[done] = self.distribution.order
                    done += 1

    def _look_up(self, ids: "memoryview[int]", first: int, stop: int) -> None:
        """Follow the n-grams that end at each token, an order at a time. Each is the next token's context."""
        count = 0
        for at in range(stop - first):
            self.lookups[count] = ids[first + at] << _PLACE_BITS | at
            count += 0 <= ids[first + at] < self.trie.sizes[1]
        for depth in range(self.trie.order):
            for at in range(self._cell(depth, 0), self._cell(depth, stop - first)):
                self.values[at] = self.totals[at] = 0
        for n in range(1, self.trie.order + 1):
            if count > _RUNS:
                self._sort(count, self.trie.sizes[n])
            count = self._extend(n, count, ids, first, stop)

    def _sort(self, count: int, nodes: int) -> None:
        """Put the lookups roughly in the trie's order. One that is on the same pages as the last is cheap."""
        shift = _PLACE_BITS
        while nodes >> (shift - _PLACE_BITS) >= _RUNS:
            shift += 1
        for run in range(_RUNS + 1):
            self.starts[run] = 0
        for at in range(count):
            self.spare[at] = self.lookups[at]
            self.starts[(self.lookups[at] >> shift) + 1] += 1
        for run in range(_RUNS):
            self.starts[run + 1] += self.starts[run]
        for at in range(count):
            run = self.spare[at] >> shift
            self.lookups[self.starts[run]] = self.spare[at]
            self.starts[run] += 1

    def _extend(self, n: int, count: int, ids: "memoryview[int]", first: int, stop: int) -> int:
        """Read each lookup's n-gram, and add the next token to it. Returns how many of those were seen."""
        done = seen = 0
        while done < count:
            self.lanes.size = min(LANES, count - done)
            for lane in range(self.lanes.size):
                place = self.lanes.places[lane] = self.lookups[done + lane] & ((1 << _PLACE_BITS) - 1)
                self.lanes.nodes[lane] = self.lookups[done + lane] >> _PLACE_BITS
                self.lanes.words[lane] = ids[first + place + 1] if first + place + 1 < stop else -1
                self.trie.ask_for_flags(n, self.lanes.nodes[lane])
            self.trie.find_spans(n, self.lanes)
            self.trie.find_stats(n, self.lanes)
            if n < self.trie.order:
                self.trie.descend(n, self.lanes)
            self._read_stats(n)  # by now they have arrived
            for lane in range(self.lanes.size):
                self.lookups[seen] = self.lanes.nodes[lane] << _PLACE_BITS | self.lanes.places[lane] + 1
                seen += self.lanes.nodes[lane] >= 0
            done += self.lanes.size
        return seen

    def _read_stats(self, n: int) -> None:
        adjusted = self.distribution.interpolates
        for lane in range(self.lanes.size):
            token, stats = self.lanes.places[lane], self.lanes.stats[lane]
            self.values[self._cell(n - 1, token)] = self.trie.value_of(n, stats, adjusted)
            if n < self.trie.order and self.lanes.fanouts[lane] > 0:
                total = self.totals[self._cell(n, token + 1)] = self.trie.total(n, stats, adjusted)
                self.backoffs[self._cell(n, token + 1)] = self.distribution.backoff(n, stats, total)

    def _cell(self, depth: int, token: int) -> int:
        return depth * (self.room + 1) + token

    def _log_probability(self, token: int) -> float:
        self.distribution.values[0] = self.values[token]
        for depth in range(1, self.trie.order):
            at = self._cell(depth, token)
            self.distribution.values[depth] = self.values[at]
            self.distribution.totals[depth] = self.totals[at]
            self.distribution.backoffs[depth] = self.backoffs[at]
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
