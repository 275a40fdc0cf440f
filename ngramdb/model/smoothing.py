"""The methods. Each turns a context into layers, one for each of its endings that was seen, longest first.

A layer gives a word `scale * (value - discount)`. A method supplies only the values, the discounts, and
how much weight passes from one layer to the next.
"""

from collections.abc import Sequence

from ngramdb.index.trie import Column, Index
from ngramdb.model.ranking import Ranking

KNESER_NEY, MLE, STUPID_BACKOFF, ADDITIVE = METHODS = ("kneser-ney", "mle", "stupid-backoff", "additive")

#: What `additive` adds to a context's count, shared evenly by the whole vocabulary.
ADDITIVE_MASS = 0.1
#: Brants et al. (2007).
STUPID_FACTOR = 0.4
#: So small that no word of a shorter context outranks one of a longer.
_TIER = 1e-18

NO_DISCOUNT = (0.0, 0.0, 0.0, 0.0)

#: words, values, first, stop, scale, discounts, ranking, context, depth. A tuple is quickest to unpack.
#: `context` is a node of the index and `depth` its length; both are -1 in a layer of learned text.
Layer = tuple[Column, Column, int, int, float, Sequence[float], Ranking, int, int]


def outcomes(index: Index) -> int:
    """What can come next: any word, the end marker, or, in the start marker's place, an unknown word."""
    return index.vocabulary.size


class Smoothing:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._by_count = [Ranking(each.words, each.counts, each.wide, each.by_count) for each in index.levels]
        self._by_weight = [
            Ranking(each.words, each.weights, each.wide, each.by_weight) for each in index.levels
        ]

    def layers(self, ids: Sequence[int], method: str, weight: float = 1.0) -> tuple[list[Layer], float]:
        """The layers for a context of at most order - 1 words, and what each word gets besides."""
        index, interpolated = self._index, method == KNESER_NEY
        rankings = self._by_weight if interpolated else self._by_count
        layers: list[Layer] = []
        depth = len(ids) + 1
        while depth:
            depth -= 1
            context = index.find(ids[-depth:]) if depth else 0
            if context < 0:
                continue
            level, ranking = index.levels[depth], rankings[depth]
            profile = level.profiles[context]
            total = (level.weight_totals if interpolated else level.totals)[profile]
            first, stop = level.starts[context], level.starts[context + 1]
            if first == stop or not total:
                continue
            discounts = level.discounts if interpolated else NO_DISCOUNT
            layers.append(
                (level.words, ranking.values, first, stop, weight / total, discounts, ranking, context, depth)
            )
            weight *= (
                level.backoffs[profile]
                if interpolated
                else STUPID_FACTOR
                if method == STUPID_BACKOFF
                else _TIER
            )
        return layers, weight / outcomes(index) if interpolated else 0.0

    def total(self, layer: Layer) -> int:
        """C(s) for a layer of the store."""
        level = self._index.levels[layer[8]]
        return level.totals[level.profiles[layer[7]]]  # type: ignore[no-any-return]

    def additive(self, count: int, total: int) -> float:
        return (count + ADDITIVE_MASS / outcomes(self._index)) / (total + ADDITIVE_MASS)
