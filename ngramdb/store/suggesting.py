"""Methods that suggest words."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ngramdb.errors import UsageError, check_choice, check_range
from ngramdb.model.smoothing import KNESER_NEY, METHODS
from ngramdb.model.suggestion import Suggestion
from ngramdb.store.base import Base, PathLike, as_paths

if TYPE_CHECKING:
    from ngramdb.semantic.ranker import Ranker

MAX_K = 1_000_000
SEMANTIC_MODEL = "HuggingFaceTB/SmolLM2-135M"
REFIT_WORDS = 5000


class Suggesting(Base):
    _ranker: "Ranker | None" = None

    def predict(
        self,
        text: str,
        k: int = 5,
        *,
        method: str = KNESER_NEY,
        filter: str | None = None,
        personal: bool = True,
        semantic: bool | None = None,
    ) -> list[Suggestion]:
        """The best next words after whole words. `personal=False` leaves learned text out.

        `semantic` ranks by the meaning of the whole text too. None follows the store, for kneser-ney.
        """
        _check(text, k, method)
        level = self._level(filter)
        predictor = self._live.predictor()
        situation = predictor.after(text, method, level, personal)
        if semantic or (semantic is None and self.semantic and method == KNESER_NEY):
            return self._semantic(method).suggest(predictor, situation, text, k)
        return predictor.suggest(situation, k)

    def complete(
        self,
        text: str,
        k: int = 5,
        *,
        method: str = KNESER_NEY,
        filter: str | None = None,
        personal: bool = True,
        phrases: bool = False,
        semantic: bool | None = None,
    ) -> list[Suggestion]:
        """The best words while typing: a last word with nothing after it is a prefix.

        With `phrases`, a word that nearly certain words follow comes again, with them, after the k words.
        """
        _check(text, k, method)
        level = self._level(filter)
        predictor = self._live.predictor()
        situation = predictor.within(text, method, level, personal)
        if semantic or (semantic is None and self.semantic and method == KNESER_NEY):
            found = self._semantic(method).suggest(predictor, situation, text, k)
        else:
            found = predictor.suggest(situation, k)
        return found + predictor.phrases(text, found, level) if phrases else found

    @property
    def semantic_model(self) -> str:
        """The model that semantic calls use: its name on the hub, or the full path of its folder."""
        if isinstance(self.semantic, bool) or not self.semantic:
            name: str = self.config.settings.get("semantic_model", SEMANTIC_MODEL)
            folder = self.config.path(name)
        else:
            name, folder = str(self.semantic), Path(self.semantic).expanduser()
        return str(folder.resolve()) if folder.is_dir() else name

    def close(self) -> None:
        self._ranker = None
        super().close()

    def _semantic(self, method: str = KNESER_NEY) -> "Ranker":
        if method != KNESER_NEY:
            raise UsageError(
                f"semantic ranking builds on {KNESER_NEY}, not {method}; leave out one of the two"
            )
        if not self._ranker:
            from ngramdb.semantic.ranker import Ranker

            self._ranker = Ranker(self.files, self.semantic_model)
        return self._ranker


def _check(text: str, k: int, method: str) -> None:
    if not isinstance(text, str):
        raise UsageError(f"text must be a str, not {type(text).__name__}")
    if type(k) is not int or not 0 < k <= MAX_K or method not in METHODS:
        check_range("k", k, 1, MAX_K)
        check_choice("method", method, METHODS)
