"""What the model reads of the text before a word."""

import re
import zlib
from dataclasses import dataclass

#: Of a longer text, the model reads at most MOST characters and at least LEAST.
MOST, LEAST = 1000, 250

_WORD_START = re.compile(r"(?<=[\s。、，])\S")
_SHOUTING = re.compile(r"\b[A-Z][A-Z']+(?: [A-Z][A-Z']*\b)+")
_NO_SPACE_FOLLOWS = re.compile(r"""(?:^|[\n(\[{“‘«¿¡]|(?:^|[\s(])["'])\Z""")


@dataclass(frozen=True)
class Passage:
    #: With no space at its end: a model's tokens carry the space before them.
    text: str
    #: Whether a space comes before the next word.
    spaced: bool

    @classmethod
    def before(cls, text: str) -> "Passage":
        text = text[_start(text) :].replace("\r\n", "\n").lstrip()
        body = text.rstrip()
        text = body + "\n" * text.count("\n", len(body))
        return cls(text, not _NO_SPACE_FOLLOWS.search(text[-3:]))

    @property
    def without_all_caps(self) -> str:
        """The text without runs of capitals, after which a model expects only fragments of words."""
        return _SHOUTING.sub(lambda found: found[0].lower(), self.text)


def _start(text: str) -> int:
    """Each move of the start costs the attention cache, so it stays on one word while it can: the one
    with the least hash. That is the same word even when a caller sends only the end of a long text."""
    if len(text) <= MOST:
        return 0
    starts = (found.start() for found in _WORD_START.finditer(text, len(text) - MOST, len(text) - LEAST))
    return min(
        starts,
        key=lambda at: zlib.crc32(text[at : at + 16].encode(errors="replace")),
        default=len(text) - LEAST,
    )
