"""The traits and forms of a store's words, and what the filter makes of them."""

from functools import partial
from itertools import groupby

from ngramdb.generation.traits import (
    ABBREVIATION,
    BLOCKED,
    BOUNDARY,
    ENDING,
    ENDS_PHRASE,
    GROUP,
    JOINS_GROUPS,
    KNOWN,
    MARK,
    STOP,
    of_character,
    of_piece,
    of_word,
    piece_ends_sentence,
)
from ngramdb.index.index import Index
from ngramdb.kernel.buffers import small_integers
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.numbers import REACH
from ngramdb.options import MLE
from ngramdb.text import private
from ngramdb.text.markers import unescape
from ngramdb.text.tokenisers import WORD

#: How many verdicts on spelt text are remembered.
_REMEMBERED = 50_000


class Lexicon:
    """For one thread. It fills as words are met, since a text meets few of them."""

    def __init__(self, index: Index, allowed: AllowedForms) -> None:
        self.trie, self.vocabulary, self.counts = index.trie, index.vocabulary, index.distribution(MLE)
        self.capitals = index.capitals
        self.filter, self.numbers = allowed.filter, allowed.numbers
        self.is_filtered = allowed.filter.level != "off"
        self.is_prose, self.spells = index.tokeniser.is_prose, not index.tokeniser.is_spaced
        of_prose = partial(of_word, abbreviations=index.capitals.abbreviations)
        self.traits_of = of_prose if self.is_prose else of_character if self.spells else of_piece
        self.space = self.vocabulary.id(" ")
        self.known, self.forms = small_integers(self.vocabulary.size), [""] * self.vocabulary.size
        self.known[self.vocabulary.end] = KNOWN | BOUNDARY
        self.known[self.vocabulary.start] = KNOWN | BOUNDARY | BLOCKED
        self.verdicts: dict[str, int] = {}

    def traits(self, word: int) -> int:
        return self.known[word] or self._judge(word)

    def form(self, word: int, before: str) -> str:
        """How a word that has been met is written, after the form of the word before it."""
        return self.capitals.after(before, word) or self.forms[word]

    def ends_sentence(self, before: int, traits: int) -> bool:
        """Whether a token does, by its traits and those of the token before it."""
        return traits & ENDING != 0 and not (traits & STOP and before & ABBREVIATION)

    def is_short_number(self, ids: list[int]) -> bool:
        """Whether the last id, with the groups before it and likeliest after it, has too few digits to be
        private. Most have, and this is far quicker than asking whether it is."""
        last = len(ids) - 1
        digits = sum([len(form) for form in self.numbers._usually_before(ids[last])])
        for at in range(last, -1, -1):
            if ids[at] < 0:  # a word of the prompt, which could be anything
                return False
            if not self.traits(ids[at]) & (GROUP | JOINS_GROUPS):
                break
            digits += self._digits(ids[at])
        for _ in range(REACH):
            self.counts.move_to(ids)
            word = self.numbers._commonest(self.counts)
            if word < 0 or not self.traits(word) & (GROUP | JOINS_GROUPS):
                break
            ids, digits = [*ids, word], digits + self._digits(word)
        return digits < private.LONG_NUMBER

    def _digits(self, word: int) -> int:
        return len(self.forms[word]) if self.traits(word) & GROUP else 0

    def judge_text(self, text: str) -> int:
        """BLOCKED, or else the traits of the end of some text: ENDING, and GROUP if a number could go on."""
        traits = self.verdicts.get(text)
        if traits is None:
            if len(self.verdicts) >= _REMEMBERED:
                self.verdicts = {}
            traits = self.verdicts[text] = self._judge_text(text)
        return traits

    def _judge_text(self, text: str) -> int:
        traits = 0
        if self.is_filtered:
            forms = WORD.split(text)
            if any(self.filter.hides(form, 0) for form in {*forms, *text.split()}):
                return BLOCKED
            for is_number, parts in groupby(forms, _is_part_of_number):
                run, traits = list(parts), GROUP if is_number else 0
                if is_number and private.is_long_number(run) and not self.filter.allows(" ".join(run)):
                    return BLOCKED
        return traits | ENDING * piece_ends_sentence(text)

    def _judge(self, word: int) -> int:
        form = self.forms[word] = unescape(self.vocabulary.form(word))
        traits = self.traits_of(form) if form else KNOWN | MARK
        if self.is_filtered and not self.spells:
            if self.filter.hides(form, self.trie.value(1, word, False)):
                traits |= BLOCKED
            if self.filter.ends_phrase(form):
                traits |= ENDS_PHRASE
            if not form[:1].isalpha():
                traits |= GROUP * private.is_group(form) | JOINS_GROUPS * private.joins_groups(form)
        self.known[word] = traits
        return traits


def _is_part_of_number(form: str) -> bool:
    return private.is_group(form) or private.joins_groups(form)
