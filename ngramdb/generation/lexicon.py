"""What generation needs to know of each word, as bits, so that one test serves a word or an array of them."""

import unicodedata
from typing import Any

import numpy as np

from ngramdb.index.arrays import Array
from ngramdb.index.trie import Index
from ngramdb.text import prose
from ngramdb.text.filter import WordFilter
from ngramdb.text.markers import unescape
from ngramdb.text.tokenisers import CHAR, WORD

(
    KNOWN,  # the word's other bits are worked out
    BLOCKED,
    BOUNDARY,  # a marker
    MARK,  # punctuation
    ENDING,  # it can end a sentence
    STOP,  # a lone full stop, which an abbreviation can claim
    ABBREVIATION,
    ENCLOSER,
    LEANS_LEFT,  # no space comes before it
    LEANS_RIGHT,
    QUOTE,  # it leans one way or the other, as it opens or closes
    APOSTROPHE,
    TAKES_APOSTROPHE,  # dogs', goin'
    SLASH,
    NUMBER,
    DOTS,
    EXCLAMATIONS,
    QUESTIONS,
) = (1 << bit for bit in range(18))

#: Two marks of one of these kinds would be read as one token if nothing parted them.
RUNS = DOTS | EXCLAMATIONS | QUESTIONS

_BY_FIRST_CHARACTER = {
    **dict.fromkeys(",;:%°،؛؟।", LEANS_LEFT),
    **dict.fromkeys("$£¥¿¡", LEANS_RIGHT),
    **dict.fromkeys("—–", LEANS_LEFT | LEANS_RIGHT),
    ".": LEANS_LEFT | DOTS,
    "!": LEANS_LEFT | EXCLAMATIONS,
    "?": LEANS_LEFT | QUESTIONS,
    "/": LEANS_LEFT | LEANS_RIGHT | SLASH,
    '"': QUOTE,
    "'": QUOTE | APOSTROPHE,
}
_BY_CATEGORY = {"Ps": LEANS_RIGHT, "Pi": LEANS_RIGHT, "Pe": LEANS_LEFT, "Pf": LEANS_LEFT}


def ends_sentence(before: Any, traits: Any) -> Any:
    """Whether a token ends its sentence, given its traits and those of the token before it."""
    return (traits & ENDING != 0) & ((traits & STOP == 0) | (before & ABBREVIATION == 0))


def piece_ends_sentence(piece: str) -> bool:
    """The same for the text between two spaces: `left.` and `left."` do, and `Dr.` does not."""
    forms = WORD.split(piece)
    return not prose.ENCLOSERS.issuperset(forms) and prose.at_sentence_start(forms)


def traits_of(form: str) -> int:
    traits = KNOWN | ABBREVIATION * prose.is_abbreviation(form)
    if prose.is_wordlike(form):
        traits |= NUMBER * form[-1].isdigit() | TAKES_APOSTROPHE * form.endswith(("s", "in"))
        # A script is written without spaces if the tokeniser parts its letters without them.
        unspaced = not form.isascii() and form[0].isalpha() and len(WORD.split(form[0] * 2)) == 2
        return traits | (LEANS_LEFT | LEANS_RIGHT) * unspaced
    traits |= MARK | ENDING * prose.is_ending(form) | STOP * (form == ".")
    traits |= ENCLOSER * (form in prose.ENCLOSERS) | _BY_FIRST_CHARACTER.get(form[0], 0)
    category = unicodedata.category(form[0])
    if category[0] == "P" and unicodedata.east_asian_width(form[0]) in ("W", "F"):
        return traits | LEANS_LEFT | LEANS_RIGHT
    return traits | _BY_CATEGORY.get(category, 0)


class Lexicon:
    """Fills as words are met, since a text meets few of them. Threads may share one."""

    def __init__(self, index: Index, word_filter: WordFilter) -> None:
        self.vocabulary, self.tokeniser, self.filter = index.vocabulary, index.tokeniser, word_filter
        size = index.vocabulary.size
        #: Each word's usual form. The last entry serves the id -1, an unknown word.
        self.forms = np.full(size + 1, "", object)
        self._traits = np.zeros(size + 1, np.int32)
        self._traits[[self.vocabulary.start, self.vocabulary.end, -1]] = KNOWN | BOUNDARY
        self._traits[self.vocabulary.start] |= BLOCKED
        self._view = self._traits.data

    def traits(self, word: int) -> int:
        return self._view[word] or self._meet(word)

    def form(self, word: int) -> str:
        self.traits(word)
        return self.forms[word]  # type: ignore[no-any-return]

    def all_traits(self, words: Array) -> Array:
        traits = self._traits.take(words)
        new = np.flatnonzero(traits == 0)
        traits[new] = list(map(self.traits, words[new].tolist()))
        return traits

    def _meet(self, word: int) -> int:
        form = self.forms[word] = unescape(self.vocabulary.form(word))
        traits = traits_of(form) if form else KNOWN | MARK
        if self.tokeniser is not CHAR:
            traits |= BLOCKED * self.filter.blocks(form)
            if self.tokeniser is not WORD and not form[-1:].isalnum():
                traits = traits & ~ENDING | ENDING * piece_ends_sentence(form)
        self._view[word] = traits
        return traits
