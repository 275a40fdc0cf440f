"""The exact best k words of some layers, found without scoring the vocabulary."""

from ngramdb.kernel.buffers import doubled, floats, integers
from ngramdb.kernel.layers import Layer

#: A range of up to this many ids is scored word by word.
_FEW = 2
#: Covers the rounding in a sum of heads.
_SLACK = 1.000000001


class Search:
    """A word's score is the sum of its terms and the floor, times `chance`, times its `weight`.

    After `begin`, each call of `among` or `consider` brings in more words. The best so far are the first
    `size` of `words` and `scores`, each with the `tag` that was set when it came. Ties go by word.
    """

    def __init__(self) -> None:
        self.layers: list[Layer] = []
        self.floor = 0.0
        #: Whether a word scores in each layer that has seen it, or in the first alone.
        self.sums = True
        self.recent = [-1] * 64
        self.words, self.scores, self.tags = integers(16), floats(16), integers(16)
        self.begin(1)

    def weight(self, word: int) -> float:
        """From 0, for a word that must not be found, to 1. Only asked of one that is among the best."""
        return 1.0

    def is_ruled_out(self, word: int) -> bool:
        """Whether a word is known to weigh 0, which spares the scoring of it."""
        return False

    def begin(self, k: int) -> None:
        self.k, self.size, self.least, self.chance, self.tag = k, 0, 0.0, 1.0, 0
        for at in range(64):
            self.recent[at] = -1

    def among(self, first: int, stop: int) -> None:
        """Bring in a range of word ids."""
        if stop - first <= _FEW:
            for word in range(first, stop):
                self.consider(word)
        elif self.sums:
            self._threshold_search(first, stop)
        else:
            self._merge(first, stop)

    def consider(self, word: int) -> None:
        terms = self.terms(word)
        if terms > 0:
            self._offer(word, terms)

    def terms(self, word: int) -> float:
        """What the layers give a word."""
        terms = 0.0
        for layer in self.layers:
            terms += layer.term(word)
            if terms > 0 and not self.sums:
                break
        return terms

    def _threshold_search(self, first: int, stop: int) -> None:
        """Fagin's algorithm. Walk each layer best first, always in the one with most left to give.
        No word still unmet can beat the sum of the layers' heads, so stop once the kth best reaches it."""
        for layer in self.layers:
            layer.begin(first, stop)
        while True:
            heads, turn = 0.0, None
            for layer in self.layers:
                heads += layer.head
                if turn is None or layer.head > turn.head:
                    turn = layer
            if turn is None or not heads > 0 or (heads + self.floor) * self.chance <= self.least:
                return
            word = turn.word
            if self.recent[word & 63] != word and not self.is_ruled_out(word):
                self.recent[word & 63] = word
                self._score_unless_beaten(word, turn, heads)
            turn.advance()

    def _score_unless_beaten(self, word: int, turn: Layer, heads: float) -> None:
        """A word that is met for the first time gets no more from any layer than that layer's head."""
        terms, margin = 0.0, heads * (_SLACK - 1)
        for layer in self.layers:
            terms += layer.head if layer is turn else layer.term(word)
            heads -= layer.head
            if (terms + heads + margin + self.floor) * self.chance < self.least:
                return
        self._offer(word, terms)

    def _merge(self, first: int, stop: int) -> None:
        """Each word scores in the first layer that has seen it, so take each layer's best new words."""
        for layer in self.layers:
            layer.begin(first, stop)
            while layer.head > 0 and self._could_enter(layer.word, layer.head * self.chance):
                if not self.is_ruled_out(layer.word) and not self._is_seen_before(layer, layer.word):
                    self._offer(layer.word, layer.head)
                layer.advance()

    def _is_seen_before(self, last: Layer, word: int) -> bool:
        for layer in self.layers:
            if layer is last:
                break
            if layer.term(word) > 0:
                return True
        return False

    def _could_enter(self, word: int, score: float) -> bool:
        return score > 0 and (self.size < self.k or self._precedes(word, score, self.k - 1))

    def _precedes(self, word: int, score: float, at: int) -> bool:
        return score > self.scores[at] or (score == self.scores[at] and word < self.words[at])

    def _gives_way(self, word: int, score: float) -> bool:
        """A word with a tag can come again with another chance. Take out its worse entry, if it has one."""
        for place in range(self.size):
            if self.words[place] == word:
                if self.scores[place] >= score:
                    return False
                self.size -= 1
                for at in range(place, self.size):
                    self._move(at + 1, at)
                break
        return True

    def _move(self, source: int, target: int) -> None:
        self.words[target], self.scores[target] = self.words[source], self.scores[source]
        self.tags[target] = self.tags[source]

    def _offer(self, word: int, terms: float) -> None:
        score = (terms + self.floor) * self.chance
        if not self._could_enter(word, score):
            return
        score *= self.weight(word)
        if not self._could_enter(word, score):
            return
        if self.tag and not self._gives_way(word, score):
            return
        place = self.size
        while place and self._precedes(word, score, place - 1):
            place -= 1
        if place and self.words[place - 1] == word:
            return
        if self.size == len(self.words):
            self.words, self.scores, self.tags = doubled(self.words), doubled(self.scores), doubled(self.tags)
        self.size = min(self.size + 1, self.k)
        for at in range(self.size - 1, place, -1):
            self._move(at - 1, at)
        self.words[place], self.scores[place], self.tags[place] = word, score, self.tag
        if self.size == self.k:
            self.least = self.scores[self.size - 1]
