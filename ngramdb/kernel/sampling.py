"""Drawing a next word from a `Distribution`, at a temperature, and with the top-k and top-p cuts."""

from collections.abc import Sequence
from math import inf, log

from ngramdb.kernel.layers import TrieLayer
from ngramdb.kernel.search import Search
from ngramdb.kernel.smoothing import Distribution
from ngramdb.kernel.tables import Tables

#: How many walkers can get proposals at once.
BATCH = 64
#: A context with more children than this gets a table.
_SCANNED = 16
#: The kinds of table: of a layer's own words, of a whole distribution reshaped, and of a caller's words.
_LAYER, _SHAPED, _CHOSEN = range(3)
#: After this many failed draws, every word is looked at. At a temperature, a draw is this many tries.
_REFUSALS = 16
_TRIES = 200
#: The greatest top-k that is found by a search.
_SEARCHED = 1_000
#: For top-p, a word of less weight than this is not judged before it is drawn.
_RARE = 1e-6

# SplitMix64 (Steele, Lea and Flood, 2014).
_MASK = 2**64 - 1
_STEP = 0x9E3779B97F4A7C15
_FIRST_FACTOR = 0xBF58476D1CE4E5B9
_SECOND_FACTOR = 0x94D049BB133111EB
_UNIT = 2.0**-52


class Walker:
    """What draws are made for. It has a context, its own random numbers, and a say in what is drawn."""

    def __init__(self) -> None:
        #: The node of the context's ending at each depth, or -1.
        self.contexts = [0] + [-1] * 11
        self.state = 0
        #: A word drawn for the context, yet to be allowed, or -1.
        self.proposal = -1

    def start_stream(self, seed: int, number: int) -> None:
        self.state = _mixed((_mixed(seed) + number) & _MASK)

    def random(self) -> float:
        """Above 0 and below 1."""
        self.state = (self.state + _STEP) & _MASK
        return _fraction(self.state)

    def tail(self, count: int) -> list[int]:
        """Its last words. Only mixed stores ask."""
        raise NotImplementedError

    def is_blocked(self, word: int) -> bool:
        """Whether a word is refused in every context. It takes up no place in top-k or top-p."""
        raise NotImplementedError

    def allows(self, word: int) -> bool:
        raise NotImplementedError


class _Likeliest(Search):
    walker: Walker

    def weight(self, word: int) -> float:
        return 0.0 if self.walker.is_blocked(word) else 1.0


class Sampler:
    """For one thread, and for walkers that block the same words."""

    def __init__(self, distribution: Distribution) -> None:
        self.distribution, self.trie = distribution, distribution.trie
        self.outcomes = distribution.outcomes
        self.mixes_layers = distribution.interpolates or distribution.backs_off
        self.layers = [TrieLayer(distribution, depth) for depth in range(self.trie.order)]
        self.search = _Likeliest()
        self.search.sums = self.distribution.interpolates
        self.tables = Tables(self.trie.size(self.trie.order), self.trie.size(1))
        self.depths, self.nodes, self.firsts, self.sizes = [0] * 64, [0] * 64, [0] * 64, [0] * 64
        self.reshape(1.0, 0, 1.0)

    def reshape(self, temperature: float, top_k: int, top_p: float) -> None:
        """A `top_k` of 0 keeps every word."""
        exponent = 1 / temperature if temperature > 0 else 1.0
        if self.tables.tables:
            self.tables.clear()
        self.exponent, self.top_k, self.top_p = exponent, top_k if temperature > 0 else 1, top_p
        self.cuts = self.top_k > 0 or top_p < 1
        self.is_listed = self.cuts or (exponent != 1 and self.distribution.is_mle)

    def propose(self, walkers: Sequence[Walker], count: int, longest: int) -> None:
        """Make the first try of each walker's draw. Each loop asks for the memory that the next one reads,
        so the processor waits for all the walkers' memory at once."""
        for lane in range(count):
            walker, depth = walkers[lane], longest
            while walker.contexts[depth] < 0:
                depth -= 1
            self.depths[lane], self.nodes[lane] = depth, walker.contexts[depth]
            self.trie.ask_for_record(depth, walker.contexts[depth])
        for lane in range(count):
            depth, node = self.depths[lane], self.nodes[lane]
            first, stop = self.trie.span(depth, node)
            self.firsts[lane], self.sizes[lane] = first, stop - first
            if stop - first > _SCANNED:
                self.tables.ask_for_table(_key(_LAYER, depth, node))
            else:
                self.trie.ask_for_word(depth + 1, first)
                if stop - first > 1:
                    self.trie.ask_for_flags(depth + 1, first)
                    self.trie.ask_for_stats(depth, node)
        for lane in range(count):
            if self.sizes[lane] > _SCANNED:
                walker, key = walkers[lane], _key(_LAYER, self.depths[lane], self.nodes[lane])
                self.tables.ask_for_entry(key, _fraction((walker.state + _STEP) & _MASK))
            elif self.sizes[lane] > 1:
                self.trie.ask_for_record(self.depths[lane] + 1, self.firsts[lane])
        for lane in range(count):
            walker = walkers[lane]
            walker.proposal = self._proposal(walker, self.depths[lane], self.firsts[lane], self.sizes[lane])

    def _proposal(self, walker: Walker, depth: int, first: int, size: int) -> int:
        """The plain counts need no weighing where there is one next word, or a table of them."""
        if self.is_listed or self.exponent != 1:
            return -1
        if self.distribution.is_mle and size == 1:
            return self.trie.word(depth + 1, first)
        if self.distribution.is_mle and size > _SCANNED:
            table = self.tables.find(_key(_LAYER, depth, walker.contexts[depth]))
            if table < 0 and self._weigh(walker, depth):
                table = self._layer_table(depth)
            return self.tables.draw(table, walker.random()) if table >= 0 else -1
        return self._from_layers(walker) if self._weigh(walker, depth) else -1

    def draw(self, walker: Walker, longest: int, shortest: int) -> int:
        """An allowed word, or -1. A context that has none backs off, from one depth down to another."""
        word, walker.proposal = walker.proposal, -1
        if word >= 0 and walker.allows(word):
            return word
        for depth in range(longest, shortest - 1, -1):
            if walker.contexts[depth] >= 0 and self._weigh(walker, depth):
                word = self._draw(walker, depth)
                if word >= 0:
                    return word
        return -1

    def _weigh(self, walker: Walker, depth: int) -> bool:
        """Move the distribution to an ending of a walker's context. Returns whether any word follows it."""
        for other in range(self.trie.order):
            is_used = other == depth or (other < depth and self.mixes_layers)
            self.distribution.contexts[other] = walker.contexts[other] if is_used else -1
        self.distribution.weigh(1.0)
        return self.distribution.longest == depth

    def choose(self, walker: Walker, depth: int, node: int, words: list[int], counts: list[float]) -> int:
        """`draw` from some words with counts, which are always the same for this node."""
        key = _key(_CHOSEN, depth, node)
        table = self.tables.find(key)
        if table < 0:
            table = self._shape(walker, key, words, counts)
        for _ in range(_REFUSALS):
            word = self.tables.draw(table, walker.random())
            if word >= 0 and walker.allows(word):
                return word
        return self._from_all(walker, words, counts)

    def _draw(self, walker: Walker, depth: int) -> int:
        table = self._shaped_table(walker, depth) if self.is_listed else -1
        size = self._followers(depth)
        for _ in range(min(size - 1, _REFUSALS) if self.distribution.is_mle and not self.cuts else _REFUSALS):
            if self.is_listed:
                word = self.tables.draw(table, walker.random())
            else:
                word = self._from_layers(walker) if self.exponent == 1 else self._tempered(walker)
            if word >= 0 and walker.allows(word):
                return word
        words = self._all()
        return self._from_all(walker, words, self._probabilities(words))

    def _from_layers(self, walker: Walker) -> int:
        """A random number is spent on the layers' terms in turn, and what is left picks any word.
        It misses, with -1, on a share that was pruned, or that a longer layer's word does not get."""
        left = walker.random() * self._mass()
        if self.distribution.is_additive and left > 1:
            return self._any_word(walker)
        for depth in range(self.distribution.longest, -1, -1):
            first, stop, word = self.distribution.first[depth], self.distribution.stop[depth], -1
            if stop - first > _SCANNED:
                table = self._layer_table(depth)
                mass = self.tables.total(table) * self.distribution.scales[depth]
                if left < mass:
                    word = self.tables.draw(table, left / mass)
                left -= mass
            else:
                for node in range(first, stop):
                    left -= self.distribution.term(depth, self.distribution.value(depth, node))
                    if left < 0:
                        word = self.trie.word(depth + 1, node)
                        break
            if word >= 0:
                if self.distribution.backs_off:
                    self.distribution.probability(word)
                    return word if self.distribution.order == depth + 1 else -1
                return word
        return self._any_word(walker) if self.distribution.interpolates else -1

    def _followers(self, depth: int) -> int:
        return self.distribution.stop[depth] - self.distribution.first[depth]

    def _probability(self, word: int) -> float:
        return self.distribution.probability(word)

    def _mass(self) -> float:
        """The sum of every layer's terms, pruned ones included, and of what any word can get."""
        if not self.distribution.backs_off:
            total = self.distribution.totals[self.distribution.longest]
            return 1 + self.distribution.additive_mass / total if self.distribution.is_additive else 1.0
        mass = 0.0
        for depth in range(self.distribution.longest + 1):
            if self.distribution.has_layer(depth):
                mass += self.distribution.term(depth, self.distribution.totals[depth])
        return mass

    def _any_word(self, walker: Walker) -> int:
        return int(walker.random() * self.outcomes)

    def _tempered(self, walker: Walker) -> int:
        """Rejection sampling, which spares the scoring of the vocabulary. A power of the probability
        lies under its chord up to the likeliest word if it is convex, and else under its tangent."""
        exponent, greatest = self.exponent, 0.0
        if exponent > 1:
            for word in self._likeliest(walker, 1):
                greatest = self._probability(word)
        even = (self._mass() if self.distribution.backs_off else 1.0) / self.outcomes
        for _ in range(_TRIES if exponent < 1 or greatest > 0 else 0):
            word = self._from_layers(walker) if walker.random() < exponent else self._any_word(walker)
            if word >= 0:
                probability = self._probability(word)
                if exponent > 1:
                    chance = min(probability / greatest, 1.0) ** (exponent - 1)
                else:
                    chance = (probability / even) ** exponent / (1 - exponent + exponent * probability / even)
                if walker.random() < chance:
                    return word
        return -1

    def _from_all(self, walker: Walker, words: list[int], weights: list[float]) -> int:
        """The Gumbel-max trick, which judges few words. After a cut, the likeliest that is allowed."""
        best, greatest = -1, -inf
        for word, weight in zip(words, weights, strict=True):
            if weight > 0:
                key = weight if self.cuts else log(weight) - log(-log(walker.random())) / self.exponent
                if key > greatest and walker.allows(word):
                    best, greatest = word, key
        return best

    def _all(self) -> list[int]:
        if not self.distribution.is_mle:
            return list(range(self.outcomes))
        depth = self.distribution.longest
        first, stop = self.distribution.first[depth], self.distribution.stop[depth]
        return [self.trie.word(depth + 1, node) for node in range(first, stop)]

    def _likeliest(self, walker: Walker, k: int) -> list[int]:
        self.search.walker, self.search.layers = walker, []
        for depth in range(self.distribution.longest, -1, -1):
            if self.distribution.has_layer(depth):
                self.search.layers.append(self.layers[depth])
        self.search.begin(k)
        self.search.among(0, self.outcomes)
        words = [self.search.words[at] for at in range(self.search.size)]
        for word in range(0 if self.distribution.is_mle else self.outcomes):
            if len(words) == k:  # the words of no layer tie
                break
            if word not in words and not walker.is_blocked(word):
                words.append(word)
        return words

    def _probabilities(self, words: list[int]) -> list[float]:
        return [self._probability(word) for word in words]

    def _shaped_table(self, walker: Walker, depth: int) -> int:
        key = _key(_SHAPED, depth, walker.contexts[depth])
        table = self.tables.find(key)
        if table >= 0:
            return table
        words = self._likeliest(walker, self.top_k) if 0 < self.top_k <= _SEARCHED else self._all()
        return self._shape(walker, key, words, self._probabilities(words))

    def _shape(self, walker: Walker, key: int, words: list[int], weights: list[float]) -> int:
        """Make a table by applying the temperature, then top-k, then top-p."""
        kept, greatest, total = [], 0.0, 0.0
        for at in range(len(words)):
            weight = weights[at]
            if weight > 0 and not (self.cuts and weight > _RARE and walker.is_blocked(words[at])):
                kept.append(at)
                greatest = max(greatest, weight)
        if self.top_k:
            kept = sorted(kept, key=weights.__getitem__, reverse=True)[: self.top_k]
        shaped = [0.0] * len(words)
        for at in kept:
            weight = weights[at]
            weight = (weight / greatest) ** self.exponent
            shaped[at] = weight
            total += weight
        if self.top_p < 1 and kept:
            least = (1 - self.top_p) * total / len(kept)  # the words under this add up to too little
            kept = sorted([at for at in kept if shaped[at] >= least], key=weights.__getitem__, reverse=True)
        left = self.top_p * total * (1 - 1e-12)
        for at in kept:
            if left > 0:
                weight = shaped[at]
                self.tables.add(words[at], weight)
                left -= weight
        return self.tables.finish(key)

    def _layer_table(self, depth: int) -> int:
        """A layer's terms without their scale, which depends on the longer layers."""
        key = _key(_LAYER, depth, self.distribution.contexts[depth])
        table = self.tables.find(key)
        if table >= 0:
            return table
        scale, self.distribution.scales[depth] = self.distribution.scales[depth], 1.0
        for node in range(self.distribution.first[depth], self.distribution.stop[depth]):
            term = self.distribution.term(depth, self.distribution.value(depth, node))
            self.tables.add(self.trie.word(depth + 1, node), term)
        self.distribution.scales[depth] = scale
        return self.tables.finish(key)


def _key(kind: int, depth: int, node: int) -> int:
    return node << 6 | depth << 2 | kind


def _fraction(state: int) -> float:
    return ((_mixed(state) >> 12) + 0.5) * _UNIT


def _mixed(bits: int) -> int:
    bits = (bits ^ bits >> 30) * _FIRST_FACTOR & _MASK
    bits = (bits ^ bits >> 27) * _SECOND_FACTOR & _MASK
    return bits ^ bits >> 31
