"""What a caller may ask of generation, checked before anything heavy is loaded."""

from dataclasses import dataclass
from numbers import Real

from ngramdb.config import MAX_ORDER, checked
from ngramdb.errors import UsageError, check_choice, check_range
from ngramdb.model.smoothing import METHODS

MAX_LENGTH = 10_000_000
MAX_COUNT = 1_000_000
MAX_TOKENS = 50_000_000
MAX_TEMPERATURE = 100
#: Some text has no sentence ends, and a greedy chain can circle for ever.
MAX_SENTENCE = 1_000
MAX_REQUIRED = 256


@dataclass(frozen=True)
class Options:
    length: int | None
    count: int
    seed: int | None
    order: int | None
    method: str
    temperature: float
    top_k: int | None
    top_p: float | None
    containing: str | None
    novel: bool

    def __post_init__(self) -> None:
        checked({"seed": self.seed})
        check_choice("method", self.method, METHODS)
        check_range("count", self.count, 1, MAX_COUNT)
        for name, value, least, most in (
            ("length", self.length, 0, MAX_LENGTH),
            ("order", self.order, 1, MAX_ORDER),
            ("top-k", self.top_k, 1, 10**9),
        ):
            if value is not None:
                check_range(name, value, least, most)
        if self.count * (self.length or 0) > MAX_TOKENS:
            raise UsageError(f"count times length is over {MAX_TOKENS:,} tokens; ask for less at a time")
        if not _within(self.temperature, MAX_TEMPERATURE):
            raise UsageError(
                f"temperature cannot be {self.temperature!r}; give a number from 0 to {MAX_TEMPERATURE}"
            )
        if self.top_p is not None and not (_within(self.top_p, 1) and self.top_p):
            raise UsageError(f"top-p cannot be {self.top_p!r}; give a fraction above 0 and up to 1")
        word = self.containing
        if word is not None and not (isinstance(word, str) and 0 < len(word.strip()) <= MAX_REQUIRED):
            raise UsageError(f"containing must be a word or a phrase, of 1 to {MAX_REQUIRED} characters")
        if not isinstance(self.novel, bool):
            raise UsageError(f"novel cannot be {self.novel!r}; give True or False")

    @property
    def cuts(self) -> bool:
        """Whether only the likeliest words can be drawn."""
        return self.top_k is not None or (self.top_p or 1) < 1 or not self.temperature

    @property
    def reshapes(self) -> bool:
        return self.cuts or self.temperature != 1


def _within(value: float, most: float) -> bool:
    return issubclass(type(value), Real) and not isinstance(value, bool) and 0 <= value <= most
