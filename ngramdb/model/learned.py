"""The personal model: the counts of the learned phrases, and the words in them that the store lacks."""

from ngramdb.index.mixture import Model
from ngramdb.kernel.learned import Counts
from ngramdb.kernel.spelling import SpellingsBuilder
from ngramdb.text import prose
from ngramdb.text.markers import BREAK
from ngramdb.text.plain import plain

#: How rare a correction takes a learned word to be, before it is scored in its context.
_RARITY = 80


class Learned:
    def __init__(self, index: Model) -> None:
        self.vocabulary, self.reader, self.tokeniser = index.vocabulary, index.reader, index.tokeniser
        self.counts = Counts(index.order)
        #: The words that the store lacks are numbered after its own.
        self.new_ids: dict[str, int] = {}
        self.new_words: list[str] = []
        #: Those words and their ids, spelt plainly, under their first letter.
        self.by_letter: dict[str, dict[int, str]] = {}
        #: For those that were written with capitals: each form, and how often its capitals were its own.
        self.votes: dict[int, dict[str, int]] = {}
        #: How often each word was learned.
        self.times: dict[int, int] = {}
        #: Every learned word, for corrections to be drawn from.
        self.spellings = SpellingsBuilder()

    def add(self, phrase: str, opens: bool) -> None:
        forms, ids = self.tokeniser.split(phrase), []
        for at in range(len(forms)):
            word = self.reader.fold(forms[at])
            known = self.id(word)
            ids.append(known if known >= 0 else self._number(word))
            self.times[ids[at]] = self.times.get(ids[at], 0) + 1
            if self.times[ids[at]] == 1:
                self.spellings.add(word, ids[at], _RARITY)
            if ids[at] >= self.vocabulary.size and (forms[at] != word or ids[at] in self.votes):
                self._vote(ids[at], forms[at], [BREAK, *forms[max(0, at - 4) : at]])
        self.counts.add(ids, self.vocabulary.start if opens else -1)

    def id(self, word: str) -> int:
        """A word's id, in the store or after it, or -1."""
        known = self.vocabulary.id(word)
        return known if known >= 0 else self.new_ids.get(word, -1)

    def word(self, word: int) -> str:
        size = self.vocabulary.size
        return self.vocabulary.words.get(word) if word < size else self.new_words[word - size]

    def form(self, word: int) -> str:
        """A word as it is usually written."""
        if word < self.vocabulary.size:
            return self.vocabulary.form(word)
        votes = self.votes.get(word)
        return max(sorted(votes), key=votes.__getitem__) if votes else self.word(word)

    def starting(self, bare: str) -> list[int]:
        """The new words that start so, when both are spelt plainly."""
        spellings = self.by_letter.get(bare[:1], {}).copy()  # another thread may be learning
        return [word for word, spelling in spellings.items() if spelling.startswith(bare)]

    def _number(self, word: str) -> int:
        number, bare = self.vocabulary.size + len(self.new_words), plain(word)
        self.new_words.append(word)
        self.new_ids[word] = number
        self.by_letter.setdefault(bare[:1], {})[number] = bare
        return number

    def _vote(self, word: int, form: str, before: list[str]) -> None:
        if word not in self.votes:
            earlier = self.times[word] - 1
            self.votes[word] = {self.word(word): earlier} if earlier else {}
        is_telling = not prose.at_sentence_start(before) or prose.owns_its_capitals(form) or form.islower()
        self.votes[word][form] = self.votes[word].get(form, 0) + is_telling
