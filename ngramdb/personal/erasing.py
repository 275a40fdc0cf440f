"""Finds a text in learned phrases, in any capitals and with any accents, and cuts it out."""

import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

import regex

from ngramdb.text.private import COMMON, is_private
from ngramdb.text.prose import is_wordlike
from ngramdb.text.tokenisers import GAP, MAX_TOKEN, UNSPACED, WORD

#: A shorter text would turn up by chance inside numbers and addresses.
_DISTINCTIVE = 4

# What people leave out when they type a character: its accents, or an emoji's style and skin tone.
_OPTIONAL_MARKS = r"[\u0300-\u036f\ufe0f\p{Emoji_Modifier}]*+"
# Japanese and Korean join a name to the next word, as the unspaced scripts do.
_LETTER = rf"[\p{{L}}--[{UNSPACED}\p{{Katakana}}ー\p{{Hangul}}]]"
_INSIDE_WORD = regex.compile(rf"(?<={_LETTER}\p{{M}}{{0,8}}){_LETTER}|(?<=\d)\d", regex.V1)


@cache
def _fold(char: str) -> str:
    return unicodedata.normalize("NFD", WORD.fold(WORD.normalise(char))).replace("ς", "σ")


def _folded(text: str) -> str:
    """Folded a character at a time, so that a place in the result leads back to a place in the text."""
    return text.lower() if text.isascii() else "".join(map(_fold, text))


class Eraser:
    def __init__(self, text: str) -> None:
        words = regex.findall(f"[^{GAP}]+", _folded(text))
        self._pattern = regex.compile(f"[{GAP}]++".join(map(_word_pattern, words)) + r"(?!\p{M})")
        self._is_distinctive = len(words) == 1 and len(text.strip()) >= _DISTINCTIVE
        self._has_digit = any(map(str.isdecimal, text))

    def without(self, phrase: str, opens: bool) -> list[tuple[str, bool]]:
        """What is left on either side of each occurrence, and whether it still opens the phrase."""
        edges = [edge for span in self._spans(phrase) for edge in span]
        if not edges:
            return [(phrase, opens)]
        sides = zip([0, *edges[1::2]], [*edges[::2], len(phrase)], strict=True)
        left = ((phrase[start:stop].strip(), opens and start == 0) for start, stop in sides)
        return [(text, opening) for text, opening in left if is_wordlike(text)]

    def _spans(self, phrase: str) -> Iterator[tuple[int, int]]:
        folded = _folded(phrase)
        match = self._pattern.search(folded)
        if not match:
            return
        offsets = accumulate((len(_fold(char)) for char in phrase), initial=0)
        places = {offset: place for place, offset in enumerate(offsets)}
        while match:
            start, stop = match.span()
            found = start in places and stop in places and self._stands_apart(folded, start, stop)
            if found:
                yield places[start], places[stop]
            match = self._pattern.search(folded, stop if found else start + 1)

    def _stands_apart(self, text: str, start: int, stop: int) -> bool:
        """Whether a match is the text itself: `anna` in `anna's` or `@annab`, but not in `savannah`."""
        if not (_INSIDE_WORD.match(text, start) or _INSIDE_WORD.match(text, stop)):
            return True
        if not self._is_distinctive:
            return False
        before = text[max(0, start - MAX_TOKEN) : start + 1].split()[-1]
        token = before + text[start + 1 : stop + MAX_TOKEN].split()[0]
        return self._has_digit or "#" in before or is_private(token, COMMON)


def _word_pattern(word: str) -> str:
    characters = regex.findall(r"\P{M}[\p{M}\p{Emoji_Modifier}]*|\p{M}+", word)
    return "".join(regex.escape(each) + _OPTIONAL_MARKS for each in characters)
