"""The word filter. It decides what may be offered, and never touches a count or what the user typed."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path

from ngramdb.errors import NgramdbError
from ngramdb.text.tokenisers import WORD

_BUILT_IN = Path(__file__).with_name("offensive.txt")
_BETWEEN_PARTS = re.compile(r"[\W_]+")
_STRETCHED = re.compile(r"(\w)\1\1+")


def key(word: str) -> str:
    """A word as the lists hold it."""
    return word.lower() if word.isascii() else WORD.fold("".join(WORD.split(word)))


def parts(word: str) -> set[str]:
    """A folded word, and the whole words inside it: `#dog's-dinner` holds `dog` and `dinner`."""
    if word.isalnum():
        return {word}
    # The first character is how an emoji is listed, whatever skin tone follows it.
    emoji = word[:1] if word[:1] > "\uffff" else ""
    return {word, *_BETWEEN_PARTS.split(word), word.removesuffix("'s"), word.lstrip("#@"), emoji} - {""}


def _sections(path: Path, spelt: Callable[[str], str] = key) -> dict[str, set[str]]:
    """A list's words under each [heading]. Those before any heading are under ''."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise NgramdbError(f"cannot read the filter list {path} ({error}); save it there as UTF-8") from error
    sections: dict[str, set[str]] = {}
    heading = ""
    for line in map(str.strip, lines):
        if line.startswith("["):
            heading = line.strip("[]").lower()
        elif line and not line.startswith("#"):
            sections.setdefault(heading, set()).add(spelt(line))
    return sections


# Its entries are keys already, which spares a first prediction the loading of the tokeniser.
_built_in = cache(lambda: _sections(_BUILT_IN, str))


class WordFilter:
    def __init__(self, level: str, lists: Iterable[Path], rules: Mapping[str, bool]) -> None:
        """`rules` holds the user's own decisions: True blocks a word, and False allows it."""
        self._listed: set[str] = set()
        self._own = {word for word, blocked in rules.items() if blocked and level != "off"}
        self._allowed = {word for word, blocked in rules.items() if not blocked}
        for sections in [] if level == "off" else [_built_in(), *map(_sections, lists)]:
            for heading, words in sections.items():
                if heading == "allowed":
                    self._allowed |= words - self._own
                elif level == "strict" or heading == "slurs":
                    self._listed |= words
        starred = (word for word in self._listed if "*" in word and word.strip("*"))
        self._starred = re.compile("|".join(map(_pattern, starred)) or "(?!)")

    def blocks(self, form: str) -> bool:
        word = key(form)
        if word in self._allowed:
            return False
        found = parts(word) - self._allowed
        if not self._own.isdisjoint(found):
            return True
        if _STRETCHED.search(word):  # `daaamn` is `damn`, and `asssss` is `ass`
            found |= {_STRETCHED.sub(kept, part) for part in found for kept in (r"\1", r"\1\1")}
            found -= self._allowed
        # An allowed part, such as `x` in `x's`, must not be found again inside the whole.
        return not self._listed.isdisjoint(found) or any(
            self._starred.search(part) for part in found if part.isalnum()
        )


def _pattern(entry: str) -> str:
    stem = ".*".join(map(re.escape, entry.strip("*").split("*")))
    return "^" * (entry[0] != "*") + stem + "$" * (entry[-1] != "*")
