"""What the model reads of the text before a word."""

import re
from dataclasses import dataclass

#: The model reads the last WINDOW to 2 * WINDOW characters. The start moves in jumps, since each move
#: costs the attention cache.
WINDOW = 500

_SPACE = re.compile(r"\s")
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
        start = max(0, len(text) // WINDOW - 1) * WINDOW
        if start and (space := _SPACE.search(text, start, start + WINDOW // 4)):
            start = space.end()
        text = text[start:].replace("\r\n", "\n").lstrip()
        body = text.rstrip()
        text = body + "\n" * text.count("\n", len(body))
        return cls(text, not _NO_SPACE_FOLLOWS.search(text[-3:]))

    @property
    def calm(self) -> str:
        """The text without runs of capitals, after which a model expects only fragments of words."""
        return _SHOUTING.sub(lambda found: found[0].lower(), self.text)
