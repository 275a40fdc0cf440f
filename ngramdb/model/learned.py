"""The personal model: n-gram counts of the learned phrases, as further layers above the store's."""

from array import array
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Sequence

from ngramdb.index.trie import Index
from ngramdb.model.ranking import Ranking
from ngramdb.model.smoothing import Layer
from ngramdb.model.spelling import could_be
from ngramdb.text import prose
from ngramdb.text.markers import BREAK
from ngramdb.text.tokenisers import WORD

#: A word's share in a context is (count - d) / (c * total + a * distinct next words + b): Witten-Bell made
#: wary, with a discount. However much is learned, c keeps a short context from drowning out the store.
#: Here are (a, b, c, d) for contexts of 0, 1, 2, and 3 or more words or the whole line so far.
_CAUTION = ((0, 100, 3, 0.6), (0, 10, 2, 0.6), (3, 5, 1, 0.6), (3, 0, 1, 0.0))
_DISCOUNTS = {d: (0.0, d, d, d) for *_, d in _CAUTION}


class Learned:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._counts: defaultdict[tuple[int, ...], dict[int, int]] = defaultdict(dict)
        self._rankings: dict[tuple[int, ...], tuple[Ranking, int]] = {}
        #: Words that the store lacks are numbered after its own.
        self.new_ids: dict[str, int] = {}
        self._new_words: list[str] = []
        self._by_spelling: list[tuple[str, int]] = []
        self._forms: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def __bool__(self) -> bool:
        return bool(self._counts)

    def add(self, phrase: str, opens: bool) -> None:
        index = self._index
        forms = index.tokeniser.split(phrase)
        ids = [self._id(index.tokeniser.fold(form)) for form in forms]
        for at, (form, word) in enumerate(zip(forms, ids, strict=True)):
            if word >= index.vocabulary.size and index.tokeniser is WORD:
                opening = prose.at_sentence_start([BREAK, *forms[max(0, at - 4) : at]])
                self._forms[word][form] += not opening or prose.owns_its_capitals(form)
        history: tuple[int, ...] = (index.vocabulary.start,) if opens else ()
        for word in ids:
            history = history[max(0, len(history) + 1 - index.order) :]
            for start in range(len(history) + 1):
                context = history[start:]
                counts = self._counts[context]
                counts[word] = counts.get(word, 0) + 1
                self._rankings.pop(context, None)
                # As in Kneser-Ney, the two shortest contexts count the distinct words that came before them.
                if counts[word] > 1 and len(context) <= 2:
                    break
            history += (word,)

    def _id(self, word: str) -> int:
        known = self._index.vocabulary.id(word)
        if known >= 0:
            return known
        if word not in self.new_ids:
            self.new_ids[word] = self._index.vocabulary.size + len(self._new_words)
            self._new_words.append(word)
            insort(self._by_spelling, (prose.plain(word), self.new_ids[word]))
        return self.new_ids[word]

    def form(self, word: int) -> str:
        """A new word as it is usually written."""
        [(form, votes)] = self._forms[word].most_common(1) or [("", 0)]
        return form if votes else self._new_words[word - self._index.vocabulary.size]

    def matches(self, prefix: str) -> list[range]:
        """The new words that a prefix could be."""
        bare, size = prose.plain(prefix), self._index.vocabulary.size
        first, stop = (bisect_left(self._by_spelling, (edge,)) for edge in (bare, bare + "\U0010ffff"))
        found = (word for _, word in self._by_spelling[first:stop])
        return [
            range(word, word + 1)
            for word in found
            if bare == prefix or could_be(self._new_words[word - size], prefix)
        ]

    def layers(self, ids: Sequence[int]) -> tuple[list[Layer], float]:
        """A context's layers, and the share of the probability that they leave to the store."""
        layers: list[Layer] = []
        left = 1.0
        history = tuple(ids)
        for start in range(len(history) + 1):
            context = history[start:]
            if context in self._counts:
                ranking, total = self._rankings.get(context) or self._rank(context)
                size = len(ranking.words)
                whole = len(context) > 1 and context[0] == self._index.vocabulary.start
                a, b, c, d = _CAUTION[3 if whole else min(len(context), 3)]
                scale = left / (c * total + a * size + b)
                layers.append((ranking.words, ranking.values, 0, size, scale, _DISCOUNTS[d], ranking, -1, -1))
                left -= scale * (total - d * size)
        return layers, left

    def _rank(self, context: tuple[int, ...]) -> tuple[Ranking, int]:
        counts = self._counts[context]
        words = sorted(counts)
        values = array("I", map(counts.__getitem__, words))
        ranked = self._rankings[context] = Ranking(words, values), sum(values)
        return ranked
