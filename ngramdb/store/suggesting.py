"""Methods that suggest words."""

from ngramdb.errors import UsageError, check_choice, check_range
from ngramdb.model.smoothing import KNESER_NEY, METHODS
from ngramdb.model.suggestion import Suggestion
from ngramdb.store.base import Base

MAX_K = 1_000_000


class Suggesting(Base):
    def predict(
        self,
        text: str,
        k: int = 5,
        *,
        method: str = KNESER_NEY,
        filter: str | None = None,
        personal: bool = True,
    ) -> list[Suggestion]:
        """The best next words after whole words. `personal=False` leaves learned text out."""
        _check(text, k, method)
        level = self._level(filter)
        predictor = self._live.predictor()
        return predictor.suggest(predictor.after(text, method, level, personal), k)

    def complete(
        self,
        text: str,
        k: int = 5,
        *,
        method: str = KNESER_NEY,
        filter: str | None = None,
        personal: bool = True,
        phrases: bool = False,
    ) -> list[Suggestion]:
        """The best words while typing: a last word with nothing after it is a prefix.

        With `phrases`, a word that nearly certain words follow comes again, with them, after the k words.
        """
        _check(text, k, method)
        level = self._level(filter)
        predictor = self._live.predictor()
        found = predictor.suggest(predictor.within(text, method, level, personal), k)
        return found + predictor.phrases(text, found, level) if phrases else found


def _check(text: str, k: int, method: str) -> None:
    if not isinstance(text, str):
        raise UsageError(f"text must be a str, not {type(text).__name__}")
    if type(k) is not int or not 0 < k <= MAX_K or method not in METHODS:
        check_range("k", k, 1, MAX_K)
        check_choice("method", method, METHODS)
