"""The exact best k words of some layers, found without scoring the vocabulary."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ngramdb.model.smoothing import Layer

#: The score negated, so that the best sorts first and ties go by word; then the word's id.
Found = tuple[float, int]

#: The ranges of word ids to search. None is all of them.
Spans = Iterable[range | None]
EVERY_WORD = (None,)


def _walk(layer: Layer, span: range | None) -> Iterator[int]:
    words, _, first, stop, _, _, ranking, context, _ = layer
    if span is None:
        return ranking.walk(first, stop, context)
    first = bisect_left(words, span.start, first, stop)
    return ranking.walk(first, bisect_left(words, span.stop, first, stop))


def probability(layers: Sequence[Layer], word: int) -> float:
    """The sum of what each layer gives a word."""
    total = 0.0
    for words, values, first, stop, scale, discounts, _, _, depth in layers:
        at = bisect_left(words, word, first, stop) if depth else word  # the root's words are 0, 1, 2...
        if at < stop and words[at] == word:
            value = values[at]
            total += scale * (value - discounts[value if value < 3 else 3])
    return total


def longest(layers: Sequence[Layer], word: int) -> tuple[Layer, int] | None:
    """The store's first layer that has seen a word, and the word's place in it."""
    for layer in layers:
        words, values, first, stop, _, _, _, _, depth = layer
        at = bisect_left(words, word, first, stop) if depth else word
        if depth >= 0 and at < stop and words[at] == word and values[at]:
            return layer, at
    return None


def best_sums(layers: Sequence[Layer], spans: Spans, k: int, offered: Mapping[int, str]) -> list[Found]:
    """Fagin's threshold algorithm. Walk each layer best first, always in the one with most left to give.
    No word still unmet can beat the sum of the layers' heads, so stop once the kth best reaches it."""
    best: list[Found] = []
    met = set()
    kth = 0.0
    for span in spans:
        walks, places, heads = [], [], []
        for layer in layers:
            walk = _walk(layer, span)
            place = next(walk, -1)
            value = layer[1][place] if place >= 0 else 0
            walks.append(walk)
            places.append(place)
            heads.append(layer[4] * (value - layer[5][value if value < 3 else 3]))
        while sum(heads) > kth:
            turn = heads.index(max(heads))
            words, values, _, _, scale, discounts, _, _, _ = layers[turn]
            word = words[places[turn]]
            place = places[turn] = next(walks[turn], -1)
            value = values[place] if place >= 0 else 0
            heads[turn] = scale * (value - discounts[value if value < 3 else 3])
            if word not in met and offered[word]:
                met.add(word)
                score = probability(layers, word)
                if score >= kth:
                    insort(best, (-score, word))
                    if len(best) >= k:
                        del best[k:]
                        kth = -best[-1][0]
    return best


def best_backed_off(layers: Sequence[Layer], spans: Spans, k: int, offered: Mapping[int, str]) -> list[Found]:
    """Each word scores in the first layer that has seen it, so merge each layer's best new words."""
    best: list[Found] = []
    met = set()
    for span in spans:
        for at, layer in enumerate(layers):
            words, values, _, _, scale, _, _, _, _ = layer
            for place in _walk(layer, span):
                word = words[place]
                found = (-scale * values[place], word)
                if not found[0] or (len(best) == k and found > best[-1]):
                    break
                if word not in met and offered[word] and not longest(layers[:at], word):
                    met.add(word)
                    insort(best, found)
                    del best[k:]
    return best
