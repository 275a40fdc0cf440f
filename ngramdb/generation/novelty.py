"""Keeping the corpus's long runs and whole sentences out of a text.

Where the store keeps its text, a run is looked up in that. Otherwise the counts must do: every n-gram of a
copied run is in the store, so one n-gram that the store lacks breaks any run through it.
"""

from collections.abc import Sequence
from typing import Protocol

from ngramdb.index.index import Index
from ngramdb.index.mixture import Mixture, Model
from ngramdb.kernel.vocabulary import Vocabulary

LONGEST_WORDS = 8
LONGEST_CHARACTERS = 40


class Text(Protocol):
    """A corpus, with ids of its own."""

    vocabulary: Vocabulary

    def has(self, ids: list[int], /) -> bool: ...


#: The text of each store in a model, or None where that is not kept.
Texts = tuple[Text | None, ...]


class Novelty:
    """By the counts alone."""

    def __init__(self, index: Index, *, backwards: bool = False) -> None:
        """With `backwards`, ids are given last word first."""
        self._index, self._step = index, -1 if backwards else 1
        self.longest = (
            max(LONGEST_WORDS, index.order + 2) if index.tokeniser.is_spaced else LONGEST_CHARACTERS
        )

    def run(self, ids: Sequence[int]) -> int:
        """How many of the last ids could be a copy. Counting stops just past the longest run allowed."""
        order, tail = self._index.order, ids[-self.longest - 1 :]
        for size in range(1, len(tail) + 1):
            if tail[-size] == self._index.vocabulary.start or (
                size >= order and not self._stored(tail[-size:][:order])
            ):
                return size - 1
        return len(tail)

    def departs(self, ids: Sequence[int], word: int) -> bool:
        """Whether the corpus never has this word after the last ids."""
        return not self._stored([*ids[1 - self._index.order :], word])

    def is_copy(self, sentence: Sequence[int]) -> bool:
        """The counts cannot tell: most short sentences would look like one."""
        return False

    def _stored(self, gram: Sequence[int]) -> bool:
        return self._index.trie.find(gram[:: self._step]) >= 0


class ExactNovelty(Novelty):
    """By the text."""

    def __init__(self, index: Index, text: Text, *, backwards: bool = False) -> None:
        super().__init__(index, backwards=backwards)
        self._text, self._ids = text, {-1: -1, index.vocabulary.start: -1}
        #: The ids that `departs` was last asked about, and their copied end. It is asked word after word.
        self._asked: Sequence[int] = []
        self._copied: list[int] = []

    def run(self, ids: Sequence[int]) -> int:
        tail = ids[-self.longest - 1 :]
        low, high = 0, len(tail)
        while low < high:
            size = (low + high + 1) // 2
            low, high = (size, high) if self._stored(tail[-size:]) else (low, size - 1)
        return low

    def departs(self, ids: Sequence[int], word: int) -> bool:
        if ids != self._asked:
            self._asked, size = list(ids), min(self.run(ids), self.longest)
            self._copied = list(ids[len(ids) - size :])
        return not self._stored([*self._copied, word])

    def is_copy(self, sentence: Sequence[int]) -> bool:
        return self._stored(sentence)

    def _stored(self, gram: Sequence[int]) -> bool:
        known = self._ids
        for word in gram:
            if word not in known:
                known[word] = self._text.vocabulary.id(self._index.vocabulary.words.get(word))
        return self._text.has([known[word] for word in gram[:: self._step]])


class MixedNovelty(Novelty):
    """A run must be new to each of the stores, whatever its share."""

    def __init__(self, mixture: Mixture, texts: Texts, *, backwards: bool = False) -> None:
        self._parts = [
            (novelty_for(part.index, (its_text,), backwards=backwards), part.ids)
            for part, its_text in zip(mixture.parts, texts, strict=True)
            if its_text or part.index.order > 1
        ]
        self.longest = max(each.longest for each, _ in self._parts)
        for each, _ in self._parts:
            each.longest = self.longest

    def run(self, ids: Sequence[int]) -> int:
        return max(each.run(own.own_ids(list(ids))) for each, own in self._parts)

    def departs(self, ids: Sequence[int], word: int) -> bool:
        return all(each.departs(own.own_ids(list(ids)), own.own(word)) for each, own in self._parts)

    def is_copy(self, sentence: Sequence[int]) -> bool:
        return any(each.is_copy(own.own_ids(list(sentence))) for each, own in self._parts)


def novelty_for(index: Model, texts: Texts, *, backwards: bool = False) -> Novelty:
    if isinstance(index, Mixture):
        return MixedNovelty(index, texts, backwards=backwards)
    [text] = texts
    return ExactNovelty(index, text, backwards=backwards) if text else Novelty(index, backwards=backwards)
