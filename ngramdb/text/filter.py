"""The word filter. It decides what may be offered, and never touches a count or what the user typed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

from ngramdb.errors import NgramdbError
from ngramdb.text.tokenisers import WORD

_BUILT_IN = Path(__file__).with_name("offensive.txt")
_BETWEEN_PARTS = re.compile(r"[\W_]+")


def key(word: str) -> str:
    """A word as the lists hold it."""
    return WORD.fold("".join(WORD.split(word)))


def parts(word: str) -> set[str]:
    """A folded word, and the whole words inside it: `#dog's-dinner` holds `dog` and `dinner`."""
    return {word} if word.isalnum() else {word, *_BETWEEN_PARTS.split(word), word.removesuffix("'s")} - {""}


def _sections(path: Path) -> dict[str, set[str]]:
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
            sections.setdefault(heading, set()).add(line.lower() if line.isascii() else key(line))
    return sections


_built_in = cache(lambda: _sections(_BUILT_IN))


class WordFilter:
    def __init__(self, level: str, lists: Iterable[Path], rules: Mapping[str, bool]) -> None:
        """`rules` holds the user's own decisions: True blocks a word, and False allows it."""
        self._blocked: set[str] = set()
        self._allowed = {word for word, blocked in rules.items() if not blocked}
        if level == "off":
            return
        found: Sequence[dict[str, set[str]]] = [_built_in(), *map(_sections, lists)]
        for heading, words in (section for sections in found for section in sections.items()):
            if heading == "allowed":
                self._allowed |= words
            elif level == "strict" or heading == "slurs":
                self._blocked |= words
        own = {word for word, blocked in rules.items() if blocked}
        self._allowed -= own
        self._blocked = (self._blocked | own) - self._allowed

    def blocks(self, form: str) -> bool:
        word = form.lower() if form.isascii() else key(form)
        return word not in self._allowed and not self._blocked.isdisjoint(parts(word))
