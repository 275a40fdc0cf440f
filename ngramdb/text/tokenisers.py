"""The three tokenisers, for ingestion and queries alike. docs/tokenisers.md numbers their rules.

Text is split into *forms*, which keep their capitals. Folding a form gives the *word* that is counted.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING

from ngramdb.text.markers import START, escape

if TYPE_CHECKING:
    import regex

MAX_TOKEN = 256

UNSPACED = r"\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
GAP = r"\p{Z}\p{Cc}\p{Cf}"
#: The punctuation that Unicode's Word_Break property calls ALetter: Armenian marks, and Hebrew's geresh.
LETTER_MARKS = "\u055a\u055b\u055c\u055e\u058a\u05f3"
#: That which it calls MidLetter, as in `intel·ligent`, less the colons, which mostly part words.
MID_LETTER = "\u00b7\u055f\u05f4\u2027"
#: Between two of these, it takes a quote for the mark of an acronym.
HEBREW = "\u05d0-\u05ea"
_KANA = r"\p{Katakana}ー"
_FIRST = rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}{_KANA}]]"
_RUN = rf"{_FIRST}[[\p{{L}}\p{{N}}\p{{M}}{LETTER_MARKS}]--[{UNSPACED}{_KANA}]]*+"
_JOINT = rf"""
    ['\-_&@\u200c\u200d]
  | [{MID_LETTER}] (?<=[\p{{L}}\p{{M}}].) (?=\p{{L}})
  | " (?<=[{HEBREW}]") (?=[{HEBREW}])
  | (?<=\d) [.,:/] (?=\d)
  | \. (?: (?<=\b\p{{L}}\.) (?=\p{{L}}\b) | (?=(?:com|org|net|edu|gov|io)\b)
         | (?=[\w.-]{{1,64}}@\w) | (?<=\w@[\w.-]{{1,64}}) )
"""
# The first line is a short cut for the commonest cases, which the others would split alike.
# Flags are paired here, because \X counts back to the start of their run for each one.
_WORD = rf"""
    \n | [A-Za-z]++ (?=[\n,;!?")]|\.\n) | [,;"] (?![^\x00-\x7f])
  | (?:[Hh]ttps?://|[Ww]ww\.) [^{GAP}<>"]* [\w/]
  | [@\#]? {_RUN} (?: (?:{_JOINT}) {_RUN} )*+
  | [{_KANA}]+
  | \.+ | -+ | !+ | \?+ | \*+ | _+
  | \p{{Regional_Indicator}}{{2}} (?=\p{{Regional_Indicator}})
  | (?=[^{GAP}]) \X
"""
_RESPELLINGS = (
    *((mark, "'") for mark in "’‘ʼ´"),
    *((mark, '"') for mark in "“”„"),
    *((mark, "-") for mark in "\u2010\u2011"),
    *((mark, "") for mark in "\ufeff\u00ad\u2060\u200e\u200f"),
    ("…", "..."),
)
# `re` has no class for combining marks. This wider one takes in symbols too, which sorting leaves in place.
_MANY_MARKS = r"[^\w\s\x00-\x7f]{32,}"


def _sorted_marks(run: re.Match[str]) -> str:
    """Combining marks in canonical order. `unicodedata` gives the same, but by a quadratic insertion sort."""
    decomposed = "".join(unicodedata.normalize("NFD", char) for char in run[0])
    stretches = groupby(decomposed, lambda char: unicodedata.combining(char) > 0)
    return "".join("".join(sorted(chars, key=unicodedata.combining)) for _, chars in stretches)


@cache
def _pattern(source: str) -> "regex.Pattern[str]":
    import regex  # here, as a query of plain words never needs it

    return regex.compile(source, regex.VERBOSE | regex.V1)


class Tokeniser:
    """The `whitespace` tokeniser, and the base of the others."""

    name = "whitespace"
    joiner = " "
    #: Whether white space parts tokens, and whether tokens are words and marks, with capitals and sentences.
    is_spaced, is_prose = True, False
    #: What a length in words is multiplied by.
    tokens_per_word = 1
    _pattern = re.compile(rf"[^\s\x00-\x1f]{{1,{MAX_TOKEN}}}|\n")

    def __reduce__(self) -> str:
        """Pickled by its name in this module, as tokenisers are told apart by identity."""
        return self.name.upper()

    def split(self, text: str) -> list[str]:
        """The forms of `text`, with a BREAK for each line break."""
        return self._pattern.findall(text)

    def fold(self, form: str) -> str:
        return escape(form)

    def context(self, words: Sequence[str]) -> str:
        """The `context` column for these words."""
        return " ".join(words)


class WordTokeniser(Tokeniser):
    name = "word"
    is_prose = True

    def is_unspaced(self, char: str) -> bool:
        return bool(_pattern(f"[{UNSPACED}{_KANA}]").match(char))

    def normalise(self, text: str) -> str:
        """Text with straight quotes, without invisible marks, and composed."""
        for mark, spelling in _RESPELLINGS:
            text = text.replace(mark, spelling)
        return unicodedata.normalize("NFC", re.sub(_MANY_MARKS, _sorted_marks, text))

    def split(self, text: str) -> list[str]:
        if not text.isascii():
            text = self.normalise(text)
        elif text.isalpha() and len(text) <= MAX_TOKEN:
            return [text]
        forms: list[str] = _pattern(_WORD).findall(text, concurrent=False)
        if len(text) > MAX_TOKEN and max(map(len, forms), default=0) > MAX_TOKEN:
            return [form[at : at + MAX_TOKEN] for form in forms for at in range(0, len(form), MAX_TOKEN)]
        return forms

    def fold(self, form: str) -> str:
        # Lowering a dotted capital I leaves a combining dot that no typed word has.
        return form.lower().replace("i\u0307", "i")


class CharTokeniser(Tokeniser):
    name = "char"
    joiner = ""
    is_spaced = False
    tokens_per_word = 5

    def split(self, text: str) -> list[str]:
        return list(text)

    def context(self, words: Sequence[str]) -> str:
        if words and words[0] == START:
            return START + escape("".join(words[1:]))
        return escape("".join(words))


WORD = WordTokeniser()
CHAR = CharTokeniser()
WHITESPACE = Tokeniser()
TOKENISERS: dict[str, Tokeniser] = {each.name: each for each in (WORD, CHAR, WHITESPACE)}
