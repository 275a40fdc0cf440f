"""What `predict` and `complete` return."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Suggestion:
    #: Ready to insert.
    word: str
    #: What the method ranks by.
    score: float
    #: The longest context in which the store has seen the word.
    context: str
    #: C(context·word), C(context), and their ratio: exactly what SQL gives.
    count: int
    context_count: int
    ratio: float
    #: The end of the text, which `word` takes the place of.
    replaces: str = ""
    #: `word`, `correction`, `phrase` or `entry`.
    kind: str = "word"
    #: Where stores are mixed, the name of the one that the counts come from.
    store: str = ""

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__slots__}
