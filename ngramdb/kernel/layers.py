"""Walking the words of a layer from the greatest term down, without sorting more of them than are read."""

from ngramdb.kernel.buffers import integers
from ngramdb.kernel.smoothing import Distribution
from ngramdb.kernel.trie import NARROW

#: The most children that are looked through at once, when that is quicker than following a ranking.
_GATHERED = 1024


class Layer:
    """One term of a word's score. During a walk, `word` is the best word left, and `head` is its term."""

    def __init__(self) -> None:
        self.word, self.head = -1, 0.0

    def begin(self, first: int, stop: int) -> None:
        """Start a walk over a range of word ids."""
        raise NotImplementedError

    def advance(self) -> None:
        """Go on to the next word. After the last, `head` is 0."""
        raise NotImplementedError

    def term(self, word: int) -> float:
        raise NotImplementedError


class TrieLayer(Layer):
    """A walk takes the values over 1, greatest first, and then the values of 1. Ties go in word order."""

    def __init__(self, distribution: Distribution, depth: int) -> None:
        self.distribution, self.trie, self.depth = distribution, distribution.trie, depth
        self.narrow = NARROW
        self.nodes, self.values = integers(_GATHERED), integers(_GATHERED)

    def term(self, word: int) -> float:
        node = self.distribution.node(self.depth, word)
        return (
            self.distribution.term(self.depth, self.distribution.value(self.depth, node))
            if node >= 0
            else 0.0
        )

    def begin(self, first: int, stop: int) -> None:
        depth, adjusted = self.depth, self.distribution.interpolates
        low, high = self.distribution.first[depth], self.distribution.stop[depth]
        #: The walk's nodes. Those before `single` that have a value of 1 have had their turn.
        self.first = self.single = self.trie.seek(depth + 1, low, high, first) if first > 0 else low
        self.stop = self.trie.seek(depth + 1, self.first, high, stop) if stop < self.trie.sizes[1] else high
        self.gathered = self.rank = self.rank_stop = 0
        size, stats = self.stop - self.first, self.distribution.stats[depth]
        ranked = 0
        if high - low > self.narrow:
            ranked = (
                self.trie.ranking_size(depth, stats, adjusted) if self.trie.stores_rankings else high - low
            )
        # Following the ranking passes over ranked / size entries for each word that it finds.
        if size <= self.narrow or (size < high - low and size <= _GATHERED and size * size < 4 * ranked):
            for node in range(self.first, self.stop):
                value = self.distribution.value(depth, node)
                if value > 1:
                    self.nodes[self.gathered], self.values[self.gathered] = node, value
                    self.gathered += 1
        elif self.trie.stores_rankings:
            self.rank = self.trie.ranking_start(depth, stats, adjusted)
            self.rank_stop = self.rank + ranked
        else:
            self.ranking = self.trie.sorted_ranking(depth, self.distribution.contexts[depth], adjusted)
            self.rank_stop = len(self.ranking)
        self.advance()

    def advance(self) -> None:
        depth, best, greatest = self.depth, 0, 0
        for at in range(self.gathered):
            if self.values[at] > greatest:
                best, greatest = at, self.values[at]
        if greatest:
            self.values[best] = 0
            return self._stand_on(self.nodes[best], greatest)
        self.gathered = 0
        while self.rank < self.rank_stop:
            place = (
                self.trie.ranked(depth, self.rank) if self.trie.stores_rankings else self.ranking[self.rank]
            )
            node = self.distribution.first[depth] + place
            self.rank += 1
            if self.first <= node < self.stop:
                if self.trie.stores_rankings:
                    self._ask_ahead()
                return self._stand_on(node, self.distribution.value(depth, node))
        while self.single < self.stop:
            self.single += 1
            if self.distribution.value(depth, self.single - 1) == 1:
                return self._stand_on(self.single - 1, 1)
        self.word, self.head = -1, 0.0
        return None

    def _ask_ahead(self) -> None:
        """For the memory of the word after next in the ranking, which may lie anywhere among its siblings."""
        node = self.distribution.first[self.depth] + self.trie.ranked(self.depth, self.rank + 1)
        self.trie.ask_for_word(self.depth + 1, node)
        self.trie.ask_for_flags(self.depth + 1, node)
        node = self.distribution.first[self.depth] + self.trie.ranked(self.depth, self.rank)
        self.trie.ask_for_record(self.depth + 1, node)

    def _stand_on(self, node: int, value: int) -> None:
        self.word, self.head = self.trie.word(self.depth + 1, node), self.distribution.term(self.depth, value)
