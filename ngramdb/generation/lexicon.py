"""The traits and forms of a store's words, and what the filter makes of them."""

from functools import partial
from itertools import groupby

import cython

from ngramdb.generation.traits import (
    ABBREVIATION,
    BLOCKED,
    BOUNDARY,
    ENDING,
    ENDS_PHRASE,
    GROUP,
    KNOWN,
    MARK,
    STOP,
    of_character,
    of_piece,
    of_word,
    piece_ends_sentence,
)
from ngramdb.index.mixture import Model
from ngramdb.kernel.buffers import small_integers
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.mixed import capitals_of
from ngramdb.text import private
from ngramdb.text.markers import unescape
from ngramdb.text.tokenisers import WORD

#: How many verdicts on spelt text are remembered.
_REMEMBERED = 50_000


class Lexicon:
    """For one thread. It fills as words are met, since a text meets few of them."""

    def __init__(self, index: Model, allowed: AllowedForms) -> None:
        self.trie, self.vocabulary, self.capitals = index.trie, index.vocabulary, capitals_of(index)
        self.order = index.order
        self.filter, self.numbers = allowed.filter, allowed.numbers
        self.is_filtered = allowed.filter.level != "off"
        self.is_prose, self.spells = index.tokeniser.is_prose, not index.tokeniser.is_spaced
        of_prose = partial(of_word, abbreviations=self.capitals.abbreviations)
        self.traits_of = of_prose if self.is_prose else of_character if self.spells else of_piece
        self.space = self.vocabulary.id(" ")
        self.known, self.forms = small_integers(self.vocabulary.size), [""] * self.vocabulary.size
        self.known[self.vocabulary.end] = KNOWN | BOUNDARY
        self.known[self.vocabulary.start] = KNOWN | BOUNDARY | BLOCKED
        self.verdicts: dict[str, int] = {}
        self.openings: dict[str, str] = {}

    def traits(self, word: int) -> int:
        return self.known[word] or self._judge(word)

    def ask_for(self, word: int) -> None:
        """Start the reading of a word's traits, which will soon be needed."""
        if cython.compiled and word >= 0:
            _prefetch(cython.address(self.known[word]))  # type: ignore[name-defined]  # noqa: F821

    def form(self, word: int, before: str) -> str:
        """How a word that has been met is written, after the form of the word before it."""
        return self.capitals.after(before, word) or self.forms[word]

    def capitalised(self, form: str) -> str:
        opening = self.openings.get(form)
        if opening is None:
            opening = self.openings[form] = self.capitals.capitalise(form)
        return opening

    def ends_sentence(self, before: int, traits: int) -> bool:
        """Whether a token does, by its traits and those of the token before it."""
        return traits & ENDING != 0 and not (traits & STOP and before & ABBREVIATION)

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
            for is_number, parts in groupby(forms, private.is_part_of_number):
                run, traits = list(parts), GROUP if is_number else 0
                if is_number and private.is_long_number(run) and not self.filter.allows(" ".join(run)):
                    return BLOCKED
        return traits | ENDING * piece_ends_sentence(text)

    def _judge(self, word: int) -> int:
        form = self.forms[word] = unescape(self.vocabulary.form(word))
        traits = self.traits_of(form) if form else KNOWN | MARK
        if self.is_filtered and not self.spells:
            if self.filter.hides(form, self.trie.count([word])):
                traits |= BLOCKED
            if self.filter.ends_phrase(form):
                traits |= ENDS_PHRASE
            if not form[:1].isalpha() and private.is_group(form):
                traits |= GROUP
        self.known[word] = traits
        return traits
