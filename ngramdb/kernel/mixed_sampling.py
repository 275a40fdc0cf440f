"""Drawing a next word from several stores: first a store, by its share, and then one of its words.

The temperature, top-k and top-p apply to the sum of the stores, and not to each.
"""

from collections.abc import Sequence

from ngramdb.kernel.joining import IdMap
from ngramdb.kernel.sampling import Sampler, Walker
from ngramdb.kernel.smoothing import Distribution
from ngramdb.kernel.tables import Tables

#: Where more than this many of each store's likeliest words would be needed, every word is scored.
_SEARCHED = 4_000
#: How many contexts keep their numbers, and so their tables.
_NUMBERED = 200_000


class _Store(Walker):
    """A store's sampler. As a walker, it passes that sampler's questions on to the real one."""

    walker: Walker

    def __init__(self, distribution: Distribution, ids: IdMap, share: float) -> None:
        Walker.__init__(self)
        self.distribution, self.sampler, self.ids = distribution, Sampler(distribution), ids
        #: The weight is its share in the present context. The mass is that of its draws there.
        self.share, self.weight, self.mass = share, 0.0, 0.0

    def is_blocked(self, word: int) -> bool:
        return self.walker.is_blocked(self.ids.joint(word))


class MixedSampler(Sampler):
    """Words go by their joint ids. A walker's context is its `tail`, and `contexts` only numbers that."""

    def __init__(self, parts: list[tuple[Distribution, IdMap, float]], start: int) -> None:
        """`parts` has each store that has a share. `start` is the start marker, where a context stops."""
        Sampler.__init__(self, parts[0][0])
        self.stores = [_Store(distribution, ids, share) for distribution, ids, share in parts]
        self.outcomes = parts[0][1].joint_size
        self.tables = Tables(sum([part[0].trie.size(part[0].trie.order) for part in parts]), self.outcomes)
        self.numbers: dict[tuple[int, ...], int] = {}
        self.start, self.mass = start, 1.0

    def propose(self, walkers: Sequence[Walker], count: int, longest: int) -> None:
        """No word is drawn ahead."""

    def draw(self, walker: Walker, longest: int, shortest: int) -> int:
        for depth in range(longest + 1):
            walker.contexts[depth] = 0
        return Sampler.draw(self, walker, longest, shortest)

    def _weigh(self, walker: Walker, depth: int) -> bool:
        """With plain counts, a store takes part if it has seen the ending, as far as its order goes."""
        tail, total = walker.tail(depth), 0.0
        if len(tail) < depth or self.start in tail[1:]:
            return False
        for store in self.stores:
            store.distribution.move_to(store.ids.own_ids(tail))
            wanted = min(depth, store.distribution.trie.order - 1) if self.distribution.is_mle else 0
            store.weight = store.share if store.distribution.longest >= wanted else 0.0
            total += store.weight
        self.mass = 0.0
        for store in self.stores:
            store.mass = 0.0
            if store.weight > 0:
                store.weight /= total
                store.mass = store.weight * (store.sampler._mass() if self.distribution.backs_off else 1.0)
                self.mass += store.mass
        if self.is_listed:
            walker.contexts[depth] = self._number()
        return total > 0

    def _number(self) -> int:
        """Equal for the contexts that have one distribution."""
        endings = []
        for store in self.stores:
            depth = store.distribution.longest if store.weight > 0 else -1
            endings += [depth, store.distribution.contexts[max(depth, 0)]]
        if len(self.numbers) >= _NUMBERED:
            self.numbers = {}
            self.tables.clear()
        return self.numbers.setdefault(tuple(endings), len(self.numbers))

    def _followers(self, depth: int) -> int:
        followers = 0
        for store in self.stores:
            if store.weight > 0:
                followers += store.sampler._followers(store.distribution.longest)
        return followers

    def _mass(self) -> float:
        return self.mass

    def _from_layers(self, walker: Walker) -> int:
        left = walker.random() * self.mass
        for store in self.stores:
            left -= store.mass
            if left < 0:
                word = store.sampler._from_layers(walker)
                return store.ids.joint(word) if word >= 0 else -1
        return -1

    def _probability(self, word: int) -> float:
        probability = 0.0
        for store in self.stores:
            if store.weight > 0 and store.ids.own(word) >= 0:
                probability += store.weight * store.distribution.probability(store.ids.own(word))
        return probability

    def _all(self) -> list[int]:
        if not self.distribution.is_mle:
            return list(range(self.outcomes))
        words = set()
        for store in self.stores:
            for word in store.sampler._all() if store.weight > 0 else []:
                words.add(store.ids.joint(word))
        return sorted(words)

    def _likeliest(self, walker: Walker, k: int) -> list[int]:
        """Take ever more of each store's likeliest, until no word that is left could beat the kth."""
        taken = 2 * k
        while taken <= _SEARCHED:
            words, rest = set(), 0.0
            for store in self.stores:
                store.walker = walker
                own = store.sampler._likeliest(store, taken) if store.weight > 0 else []
                for word in own:
                    words.add(store.ids.joint(word))
                if len(own) == taken:
                    rest += store.weight * store.distribution.probability(own[taken - 1])
            best = self._ranked(sorted(words))[:k]
            if not rest or self._probability(best[k - 1]) >= rest:
                return best
            taken *= 4
        best = []
        for word in self._ranked(self._all()):
            if len(best) < k and not walker.is_blocked(word):
                best.append(word)
        return best

    def _ranked(self, words: list[int]) -> list[int]:
        probabilities = self._probabilities(words)
        return [words[at] for at in sorted(range(len(words)), key=probabilities.__getitem__, reverse=True)]
