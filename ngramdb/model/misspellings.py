"""Which words of the corpus, of learned text and of the context are misspellings, and of what.

A word is one when a far commoner word is so few edits away that typing it wrongly explains the rare word's
count, and when the words that follow the rare one are those that follow the common one.
"""

from math import log

from ngramdb.index.index import Index
from ngramdb.kernel.spelling import EditSearch
from ngramdb.model.learned import Learned

_SHORTEST = 4
#: How many times commoner the right word is at least, and the most of the corpus that a misspelling makes up.
_COMMONER = 5
_MOST_SHARE = 1e-5
#: The rest are in tenths of a nat. People's favourite misspellings are likelier than their edits' costs say:
#: by so much for each letter past the fifth, up to a limit. A name is less often a misspelling.
_FAVOURED_EACH_LETTER, _MOST_FAVOURED, _NAME = 5, 15, 20
#: The rarity of an unknown word that is spelt right: that of any such word, more for each letter, at most.
_UNKNOWN, _EACH_LETTER, _RAREST = 45, 17, 175
#: The most of a rare word's next words that are looked at.
_FOLLOWERS = 32
_REMEMBERED = 50_000


class Verdicts:
    """What has been found so far. Threads may share one."""

    def __init__(self, size: int) -> None:
        self.is_right = memoryview(bytearray(size))
        #: A word to the one that it misspells and the edits' cost, or to None.
        self.meant: dict[str, tuple[int, int] | None] = {}


class Misspellings(EditSearch):
    """For one thread at a time."""

    def __init__(self, index: Index, learned: Learned, verdicts: Verdicts) -> None:
        EditSearch.__init__(self)
        self.first_letter *= 4  # a word that differs there is seldom the same word
        self.trie, self.candidates, self.learned = index.trie, index.spellings, learned
        self.verdicts, self.total = verdicts, max(index.trie.total_count(), 1)
        self.most_count = 3 + int(_MOST_SHARE * self.total)

    def of_word(self, word: int) -> tuple[int, int] | None:
        """The word that a word of the store or of learned text misspells, and the edits' cost."""
        is_stored = word < len(self.verdicts.is_right)
        if is_stored and self.verdicts.is_right[word]:
            return None
        is_common = is_stored and self.trie.value(1, word, False) > self.most_count
        meant = None if is_common else self.of_spelling(self.learned.word(word), word)
        if meant is None and is_stored:
            self.verdicts.is_right[word] = 1
        return meant

    def of_spelling(self, spelling: str, word: int) -> tuple[int, int] | None:
        """`word` is its id, or -1."""
        return self.judged(spelling, word, word >= 0 and self.learned.form(word) != spelling)

    def judged(self, spelling: str, word: int, is_name: bool) -> tuple[int, int] | None:
        count = self.trie.value(1, word, False) if 0 <= word < self.trie.sizes[1] else 0
        if len(spelling) < _SHORTEST or not spelling.isalpha():
            return None
        # Profiles share the verdicts, so the key holds all that learned text adds to one.
        key = spelling if word < 0 else f"{spelling}?" if is_name else f"{spelling}."
        if key in self.verdicts.meant:
            return self.verdicts.meant[key]
        self.word, self.spelling, self.count, self.best, self.cost = word, spelling, count, -1, 0
        if word < 0:
            self.limit = min(_UNKNOWN + _EACH_LETTER * len(spelling), _RAREST)
        else:
            favoured = min(_FAVOURED_EACH_LETTER * (len(spelling) - 5), _MOST_FAVOURED)
            self.limit = self._rarity(max(count, 1)) + favoured - _NAME * is_name
        if self.read(spelling, False):
            for edits in range(3 if len(spelling) > 7 else 2):
                self.search(self.candidates, edits)
        meant = (self.best, self.cost) if self.best >= 0 else None
        if len(self.verdicts.meant) >= _REMEMBERED:
            self.verdicts.meant = {}
        if meant or not count:
            self.verdicts.meant[key] = meant
        return meant

    def found(self, word: int, cost: int) -> None:
        count = self.trie.value(1, word, False) if word < self.trie.sizes[1] else 0
        least = _COMMONER * max(self.count, 1) if self.word >= 0 else 1
        if count < least or cost + self._rarity(count) > self.limit:
            return
        common = self.learned.word(word)
        adds_ending = cost > self.doubled and (
            self.spelling.startswith(common) or common.startswith(self.spelling)
        )
        if not adds_ending and self._has_followers_of(word):
            self.best, self.cost, self.limit = word, cost, cost + self._rarity(count) - 1

    def _rarity(self, count: int) -> int:
        return int(10 * log(self.total / count))

    def _has_followers_of(self, common: int) -> bool:
        """Whether the rare word's next words are likelier after the common word than anywhere."""
        if not self.count or self.trie.order < 2:
            return True
        first, stop = self.trie.first_child(1, self.word), self.trie.first_child(1, self.word + 1)
        evidence, total, step = 0.0, self.trie.value(1, common, False), (stop - first) // _FOLLOWERS + 1
        for node in range(first, stop, step):
            follower = self.trie.word(2, node)
            after = self.trie.value(2, self.trie.child(1, common, follower), False) / total
            anywhere = max(self.trie.value(1, follower, False), 1) / self.total
            evidence += self.trie.value(2, node, False) * log(0.1 + 0.9 * after / anywhere)
        return evidence >= 0
