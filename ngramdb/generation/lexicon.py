"""What generation needs to know of each word, as bits, so that one test serves a word or an array of them."""

import unicodedata
from typing import Any

import numpy as np

from ngramdb.arrays import Array
from ngramdb.index.arrays import arrow
from ngramdb.index.index import Index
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
        vocabulary = self._vocabulary = index.vocabulary
        self.tokeniser, self.filter = index.tokeniser, word_filter
        #: Each word's usual form, and the same after a space. The last row serves -1, an unknown word.
        self.spellings = np.empty((vocabulary.size + 1, 2), object)
        self.forms = self.spellings[:, 0]
        self._traits = np.zeros(vocabulary.size + 1, np.int32)
        unspelt = [vocabulary.start, vocabulary.end, -1]
        self.spellings[unspelt], self._traits[unspelt] = "", KNOWN | BOUNDARY
        self._traits[vocabulary.start] |= BLOCKED
        self._view = self._traits.data

    def traits(self, word: int) -> int:
        if not self._view[word]:
            form = unescape(self._vocabulary.form(word))
            self.spellings[word] = form, " " + form
            self._view[word] = self._judged(form)
        return self._view[word]

    def form(self, word: int) -> str:
        self.traits(word)
        return self.forms[word]  # type: ignore[no-any-return]

    def all_traits(self, words: Array) -> Array:
        traits = self._traits.take(words)
        if traits.all():
            return traits
        new = np.array(list(set(words[traits == 0].tolist())))
        usual, plain = (arrow(each).take(new) for each in (self._vocabulary.forms, self._vocabulary.words))
        forms = [unescape(a or b) for a, b in zip(usual.to_pylist(), plain.to_pylist(), strict=True)]
        self.spellings[new, 0] = np.array(forms, object)
        self.spellings[new, 1] = " " + self.spellings[new, 0]
        self._traits[new] = list(map(self._judged, forms))
        return self._traits.take(words)

    def _judged(self, form: str) -> int:
        traits = traits_of(form) if form else KNOWN | MARK
        if self.tokeniser is CHAR:
            return traits
        if self.tokeniser is not WORD and not form[-1:].isalnum():
            traits = traits & ~ENDING | ENDING * piece_ends_sentence(form)
        return traits | BLOCKED * self.filter.blocks(form)
