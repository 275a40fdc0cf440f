"""Words as people type them in a hurry: without accents, vowel points and apostrophes, and key by key.

The rules come from Unicode's decompositions, case folding and character names.
"""

import re
import unicodedata

#: Stands for what a letter has besides its plain spelling, where Unicode has no mark for that: đ, ß, ı.
_OTHER_MARK = "\u0338"
_VIRAMA = 9  # a combining class. It is part of the spelling, as vowel signs are.
_LEFT_OUT = "'·׳״\u0640\u200c\u200d"
_LATIN = r"LATIN SMALL (?:LETTER|LIGATURE) (?:DOTLESS |OPEN |BARRED )?([A-Z]{1,2})(?: WITH .*| BAR)?"
#: Letters whose names do not say how they are typed.
_TYPED_AS = {"ð": "d", "þ": "th", "ə": "e", "ŋ": "n", "ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه"}
#: Hangul vowels that take two keys.
_TWO_KEYS = {"WA": "O-A", "WAE": "O-AE", "OE": "O-I", "WEO": "U-EO", "WE": "U-E", "WI": "U-I", "YI": "EU-I"}


def _is_optional(char: str) -> bool:
    return char in _LEFT_OUT or unicodedata.combining(char) not in (0, _VIRAMA)


def _keys(char: str) -> str:
    """A character that has no decomposition, as plain letters and marks."""
    name = unicodedata.name(char, "")
    if re.match("HANGUL (?:CHO|JUNG|JONG)SEONG ", name):  # a last consonant may yet start the next syllable
        letters = name.rpartition(" ")[2]
        try:
            parts = _TWO_KEYS.get(letters, letters).split("-")
            return "".join(unicodedata.lookup(f"HANGUL LETTER {part}") for part in parts)
        except KeyError:
            return char
    if char in _TYPED_AS:
        return _TYPED_AS[char] + _OTHER_MARK * char.islower()
    if not char.isascii() and (latin := re.fullmatch(_LATIN, name)):
        return latin[1].lower() + _OTHER_MARK
    folded = char.casefold()
    return folded + _OTHER_MARK * (len(folded) > 1) if char.islower() else char


class _Spellings(dict[int, str]):
    """A table for `str.translate`, filled as characters are met."""

    def __init__(self, with_marks: bool) -> None:
        self.with_marks = with_marks

    def __missing__(self, code: int) -> str:
        char = chr(code)
        spelt = char if char in _LEFT_OUT else "".join(map(_keys, unicodedata.normalize("NFKD", char)))
        self[code] = "".join(each for each in spelt if self.with_marks or not _is_optional(each))
        return self[code]


_PLAIN, _MARKED = _Spellings(with_marks=False), _Spellings(with_marks=True)


def plain(word: str) -> str:
    """A word in lower case, without all that may be left out."""
    return word.replace("'", "") if word.isascii() else word.translate(_PLAIN)


def could_be(word: str, prefix: str) -> bool:
    """Whether a word starts with the prefix, allowing for marks left out, but not for marks added."""
    typed = iter(prefix.translate(_MARKED))
    wanted = next(typed, None)
    for char in word.translate(_MARKED):
        if wanted is None:
            break
        if char == wanted:
            wanted = next(typed, None)
        elif not _is_optional(char):
            return False
    return wanted is None
