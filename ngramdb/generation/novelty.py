"""Keeping long runs of the corpus out of a text, by the counts alone.

Every n-gram of a copied run is in the store. So one n-gram that the store lacks breaks any run through it.
"""

from collections.abc import Sequence

from ngramdb.index.index import Index

LONGEST_WORDS = 8
LONGEST_CHARACTERS = 40


class Novelty:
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

    def _stored(self, gram: Sequence[int]) -> bool:
        return self._index.trie.find(gram[:: self._step]) >= 0
