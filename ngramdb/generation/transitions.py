"""Drawing one next word: a random number is looked up in its context's cumulative distribution."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate
from random import Random
from typing import NamedTuple

import numpy as np

from ngramdb.arrays import Array
from ngramdb.generation.lexicon import BLOCKED, Lexicon
from ngramdb.generation.options import Options
from ngramdb.model.predictor import Predictor
from ngramdb.model.smoothing import ADDITIVE, ADDITIVE_MASS, KNESER_NEY, MLE, Layer, outcomes

Allowed = Callable[[int], object]

#: Words that are not allowed are drawn again this often, before all the others are looked through.
_TRIES = 4
#: Up to this many next words, Python adds them up sooner than NumPy starts.
_NARROW = 48
#: Entries kept in tables, at about 12 bytes each. A table costs some entries besides its own.
_CACHE = 4_000_000
_OVERHEAD = 50


class Table(NamedTuple):
    words: Sequence[int]
    cumulative: Sequence[float]
    #: A draw is made below this. One that passes the last cumulative goes on to the `rest`.
    total: float
    rest: "Table | None" = None


class Transitions:
    def __init__(self, predictor: Predictor, lexicon: Lexicon, options: Options) -> None:
        self._index, self._smoothing, self._lexicon = predictor.index, predictor.smoothing, lexicon
        self._options, self._method = options, options.method
        self.random = Random(None if options.seed is None else int(options.seed)).random
        size = outcomes(self._index)
        self._uniform = Table(range(size), range(1, size + 1), size)
        self._by_context: dict[tuple[int, ...], Table] = {}
        self._by_node: dict[tuple[int, int], Table] = {}
        self._cached = 0

    @cached_property
    def generator(self) -> np.random.Generator:
        return np.random.default_rng(self._options.seed)

    def draw(self, context: tuple[int, ...], allowed: Allowed, shortest: int = 0) -> int:
        """An allowed word, or -1. A context that has none backs off, down to `shortest` words."""
        if not shortest:
            word = self._sample(self._by_context.get(context) or self._look_up(context))
            if word >= 0 and allowed(word):
                return word
        layers, floor = self._smoothing.layers(context, self._method)
        for at, layer in enumerate(layers[: None if self._method == MLE else 1]):
            if layer[8] < shortest:
                break
            words, _, first, stop = layer[:4]
            if self._method == MLE and not any(map(allowed, words[first:stop])):
                continue
            table = self._table(layers[at:], floor)
            for _ in range(_TRIES):
                word = self._sample(table)
                if word >= 0 and allowed(word):
                    return word
            if (word := self.pick(*self._weights(layers[at:], floor), allowed)) >= 0:
                return word
        return -1

    def pick(self, words: Array, weights: Array, allowed: Allowed) -> int:
        """One of some weighted words that is allowed, or -1."""
        kept, shaped = self._shaped(words, weights)
        # Sorting by exponential clocks gives the order in which draws without replacement would come.
        drawn = kept[np.argsort(self.generator.standard_exponential(len(kept)) / shaped)]
        word = next(filter(allowed, drawn.tolist()), -1)
        if word < 0 and self._options.reshapes:
            ranked = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
            word = next(filter(allowed, words[ranked].tolist()), -1)
        return word

    def _sample(self, table: Table | None) -> int:
        while table:
            words, cumulative, total, table = table
            at = bisect_right(cumulative, self.random() * total)
            if at < len(words):
                return words[at]
        return -1

    def _look_up(self, context: tuple[int, ...]) -> Table:
        if self._cached > _CACHE:
            self._by_context, self._by_node, self._cached = {}, {}, 0
        layers, floor = self._smoothing.layers(context, self._method)
        table = self._by_context[context] = self._table(layers, floor) if layers else Table((), (), 0)
        self._cached += _OVERHEAD
        return table

    def _table(self, layers: list[Layer], floor: float) -> Table:
        node = layers[0][7:]
        if node not in self._by_node:
            if self._options.reshapes or self._method not in (MLE, ADDITIVE, KNESER_NEY):
                words, weights = self._shaped(*self._weights(layers, floor))
                table = Table(words.data, weights.cumsum().data, float(weights.sum()))
            else:
                table = self._stored(layers, floor)
            self._by_node[node] = table
            self._cached += len(table.words) + _OVERHEAD
        return self._by_node[node]

    def _stored(self, layers: list[Layer], floor: float) -> Table:
        """A context's own words. Smoothing hands some draws on, so the vocabulary is never scored."""
        words, values, first, stop, _, discounts, _, context, depth = layers[0]
        cumulative: Sequence[float]
        if stop - first > _NARROW:
            cumulative = _discounted(layers[0]).cumsum().data
        else:
            cumulative = list(accumulate(value - discounts[min(value, 3)] for value in values[first:stop]))
        if self._method == MLE:
            return Table(words[first:stop], cumulative, cumulative[-1])
        if self._method == ADDITIVE:
            return Table(words[first:stop], cumulative, cumulative[-1] + ADDITIVE_MASS, self._uniform)
        level = self._index.levels[depth]
        rest = self._table(layers[1:], floor) if layers[1:] else self._uniform
        return Table(words[first:stop], cumulative, level.weight_totals[level.profiles[context]], rest)

    def _weights(self, layers: list[Layer], floor: float) -> tuple[Array, Array]:
        """Every word that can come next, with a weight in proportion to its probability."""
        method, size = self._method, outcomes(self._index)
        if method == MLE:
            return _words(layers[0]), _discounted(layers[0])
        weights = np.full(size, ADDITIVE_MASS / size if method == ADDITIVE else floor)
        for layer in layers[:1] if method == ADDITIVE else reversed(layers):
            words, own = _words(layer), _discounted(layer) * (1 if method == ADDITIVE else layer[4])
            if method in (ADDITIVE, KNESER_NEY):
                weights[words] += own
            else:
                weights[words[own > 0]] = own[own > 0]
        return np.arange(size), weights

    def _shaped(self, words: Array, weights: Array) -> tuple[Array, Array]:
        """Apply the temperature, then top-k, then top-p. A blocked word takes up no place in either."""
        options, weights = self._options, weights.astype(np.float64)
        while True:
            places = np.flatnonzero(weights)
            most = options.top_k if options.temperature else 1
            if most and most < len(places):
                places = places[weights[places] >= np.partition(weights[places], -most)[-most]]
            if options.cuts:
                places = places[np.argsort(-weights[places], kind="stable")][:most]
            shaped = (weights[places] / weights.max(initial=1e-300)) ** (1 / (options.temperature or 1))
            places, shaped = places[shaped > 1e-200], shaped[shaped > 1e-200]
            if options.top_p:
                enough = shaped.cumsum().searchsorted(options.top_p * shaped.sum() * (1 - 1e-12)) + 1
                places, shaped = places[:enough], shaped[:enough]
            if not options.cuts:
                return words[places], shaped
            blocked = self._lexicon.all_traits(words[places]) & BLOCKED != 0
            if not blocked.any():
                return words[places], shaped
            weights[places[blocked]] = 0


def _words(layer: Layer) -> Array:
    return np.asarray(layer[0][layer[2] : layer[3]])


def _discounted(layer: Layer) -> Array:
    values = np.asarray(layer[1][layer[2] : layer[3]])
    discounted: Array = values - np.take(layer[5], np.minimum(values, 3).astype(np.intp))
    return discounted
