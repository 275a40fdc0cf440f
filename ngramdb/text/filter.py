"""The word filter. It decides what may be offered, and never touches a count or what the user typed."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from ngramdb.errors import NgramdbError
from ngramdb.text.private import is_long_number, is_private
from ngramdb.text.tokenisers import WORD

#: The most words in a blocked phrase.
LONGEST_PHRASE = 8

_BUILT_IN = Path(__file__).with_name("offensive.txt")
_BETWEEN_PARTS = re.compile(r"[\W_]+")
_STRETCHED = re.compile(r"(\w)\1\1+")
_MARKS_AROUND = "\"'()<>[]{}.,;:!?"


def key(word: str) -> str:
    """A word as the lists hold it."""
    if word.isascii():
        return word.lower()
    word = WORD.normalise(word)
    return WORD.fold(word if word.isprintable() else "".join(WORD.split(word)))


def is_pattern(entry: str) -> bool:
    """Whether an entry has a `*` for any characters. Stars alone are a token, and stand for themselves."""
    return "*" in entry and bool(entry.strip("*"))


def parts(word: str) -> set[str]:
    """A folded word, and the whole words inside it: `#dog's-dinner` holds `dog` and `dinner`."""
    if word.isalnum():
        return {word}
    # The first character is how an emoji is listed, whatever skin tone follows it.
    emoji = word[:1] if word[:1] > "\uffff" else ""
    return {word, *_BETWEEN_PARTS.split(word), word.removesuffix("'s"), word.lstrip("#@"), emoji} - {""}


def _lines(path: Path, kind: str) -> list[str]:
    try:
        return path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise NgramdbError(f"cannot read the {kind} {path} ({error}); save it there as UTF-8") from error


def read_dictionary(paths: Iterable[Path]) -> set[str]:
    """The first word of each line. So a frequency list will do, and so will Hunspell's `word/FLAGS`."""
    lines = (line.split() for path in paths for line in _lines(path, "dictionary"))
    return {key(words[0].partition("/")[0]) for words in lines if words}


def entry_key(entry: str) -> str:
    """A word, a pattern or a phrase as the lists hold it."""
    return " ".join(map(key, entry.split()))


def _sections(path: Path, spelt: Callable[[str], str] = entry_key) -> dict[str, set[str]]:
    """A list's entries under each [heading]. Those before any heading are under ''."""
    sections: dict[str, set[str]] = {}
    heading = ""
    for line in map(str.strip, _lines(path, "filter list")):
        if line.startswith("["):
            heading = line.strip("[]").lower()
        elif line and not line.startswith("#"):
            sections.setdefault(heading, set()).add(spelt(line))
    return sections


# Its entries are keys already, which spares a first prediction the loading of the tokeniser.
_built_in = cache(lambda: _sections(_BUILT_IN, str))


class _Entries:
    """Words and patterns to match against."""

    def __init__(self, entries: set[str]) -> None:
        self.words = entries
        patterns = [entry for entry in entries if "*" in entry and is_pattern(entry)]
        #: Each pattern's longest literal piece, which a word must hold to match it, and its glob.
        self._globs = [
            (max(each.split("*"), key=len), re.sub(r"[?[]", r"[\g<0>]", each)) for each in patterns
        ]
        self.stems = {re.escape(stem) for stem, _ in self._globs}

    def match(self, words: set[str], allowed: Iterable[str] = ()) -> bool:
        """A pattern that matches an `allowed` part, as `x` in `x's`, must not find it again in the whole."""
        for stem, glob in self._globs:
            for word in words:
                is_match = stem in word and fnmatch.fnmatchcase(word, glob)
                if is_match and (word.isalnum() or not fnmatch.filter(allowed, glob)):
                    return True
        return not self.words.isdisjoint(words)


class WordFilter:
    def __init__(self, level: str, lists: Iterable[Path], rules: Mapping[str, bool]) -> None:
        """`rules` holds the user's own decisions: True blocks a word or pattern, and False allows it."""
        self.level = level
        own = {word for word, blocked in rules.items() if blocked and level != "off"}
        allowed = {word for word, blocked in rules.items() if not blocked}
        listed: set[str] = set()
        own_lists = [] if level == "off" else list(map(_sections, lists))
        #: Whether it may block more than the built-in list does.
        self.is_customised = bool(own or own_lists)
        self._own = _Entries({entry for entry in own if " " not in entry})
        for sections in [] if level == "off" else [_built_in(), *own_lists]:
            for heading, words in sections.items():
                if heading == "allowed":
                    allowed |= {word for word in words if not self._own.match({word})}
                elif level == "strict" or heading == "slurs":
                    listed |= words
        phrases = {entry for entry in own | (listed - allowed) if " " in entry}
        listed = {entry for entry in listed if " " not in entry}
        #: The last word of each blocked phrase, to the words before it.
        self._phrases: dict[str, list[list[str]]] = {}
        for *before, last in map(_tokens, phrases):
            self._phrases.setdefault(last, []).append(before)
        self._listed, self._allowed = _Entries(listed), _Entries(allowed)
        numbers = (entry for entry in allowed if " " in entry and is_long_number(entry.split()))
        self._numbers = {part for entry in numbers for part in _number_parts(entry)}
        # A word of letters alone is cleared at once, unless it is named, holds a stem, or is stretched.
        self._named = own | listed
        self._find_stem = re.compile("|".join(sorted(self._own.stems | self._listed.stems)) or "(?!)").search

    def hides(self, form: str, count: int) -> bool:
        """Whether a token that the corpus has `count` times is blocked, or is private and not allowed."""
        return self.keeps_private(form, count) or self.blocks(form)

    def keeps_private(self, form: str, count: int) -> bool:
        return self.level != "off" and is_private(form, count) and not self.allows(form)

    def phrases(self) -> set[tuple[str, ...]]:
        """The tokens of each blocked phrase."""
        return {(*before, last) for last, befores in self._phrases.items() for before in befores}

    def ends_phrase(self, form: str) -> bool:
        """Whether a blocked phrase ends in this word."""
        return bool(self._phrases) and key(form) in self._phrases

    def blocks_after(self, before: Sequence[str], form: str) -> bool:
        """Whether this word would end a blocked phrase, after some tokens."""
        phrases = self._phrases.get(key(form), ())
        return any(list(map(key, before[max(0, len(before) - len(words)) :])) == words for words in phrases)

    def allows(self, form: str) -> bool:
        """Whether the user allowed this token. A number in groups is allowed whole, and group by group."""
        word = key(form)
        spellings = {word, word.strip(_MARKS_AROUND)}
        if " " in word:
            spellings.add(_digits_of(word))
        return not self._numbers.isdisjoint(spellings) or self._allowed.match(spellings)

    def blocks(self, form: str) -> bool:
        """Whether a list, or the user, names this token or a word inside it."""
        word = key(form)
        has_stem, is_stretched = self._find_stem(word), _is_stretched(word)
        if not has_stem and word.isalnum() and word not in self._named and not is_stretched:
            return False
        allowed = self._allowed.words
        if word in allowed:
            return False
        found = parts(word)
        allowed_parts = found & allowed
        found -= allowed
        if self._own.match(found, allowed_parts):
            return True
        if is_stretched:  # `daaamn` is `damn`, and `asssss` is `ass`
            found |= {_STRETCHED.sub(kept, part) for part in found for kept in (r"\1", r"\1\1")}
            found -= allowed
        elif not has_stem and self._named.isdisjoint(found):
            return False
        return self._listed.match(found, allowed_parts) and not self._allowed.match({word})


def _is_stretched(word: str) -> bool:
    for at in range(2, len(word)):
        if word[at] == word[at - 1] == word[at - 2]:
            return bool(_STRETCHED.search(word))
    return False


def _tokens(phrase: str) -> list[str]:
    """A word at a time, since plain words spare a first prediction the loading of `regex`."""
    return [token for piece in phrase.split() for token in WORD.split(piece)]


def _digits_of(number: str) -> str:
    return "".join(filter(str.isdecimal, number))


def _number_parts(number: str) -> set[str]:
    """The digits of a number in groups, and its groups as either tokeniser splits them."""
    groups = {*number.split(), *re.findall(r"\d+(?:[-./]\d+)*", number)}
    return {_digits_of(number), *(group for group in groups if _digits_of(group))} - {""}
