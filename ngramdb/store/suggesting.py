"""Methods that suggest words."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ngramdb.config import checked
from ngramdb.errors import UsageError, check_choice, check_range, check_str
from ngramdb.model.smoothing import KNESER_NEY, METHODS
from ngramdb.model.suggestion import Suggestion
from ngramdb.store.base import Base, PathLike, as_paths

if TYPE_CHECKING:
    from ngramdb.semantic.ranker import Ranker

MAX_K = 1_000_000
SEMANTIC_MODEL = "HuggingFaceTB/SmolLM2-135M"
REFIT_WORDS, MAX_REFIT_WORDS = 5000, 50_000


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
        predictor = self._loader.predictor()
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
        predictor = self._loader.predictor()
        situation = predictor.within(text, method, level, personal)
        if semantic or (semantic is None and self.semantic and method == KNESER_NEY):
            found = self._semantic(method).suggest(predictor, situation, text, k)
        else:
            found = predictor.suggest(situation, k)
        return found + predictor.phrases(text, found, level) if phrases else found

    def refit(
        self,
        paths: PathLike | Iterable[PathLike],
        *,
        words: int = REFIT_WORDS,
        unit: str | None = None,
        field: str | None = None,
        encoding: str | None = None,
    ) -> dict[str, Any]:
        """Fit semantic ranking's `weights` to held-out files, and keep them beside the store.

        The `accuracy` of the counts, the shipped weights and refitted ones is measured on words held back.
        """
        paths = as_paths(paths)
        if not paths:
            raise UsageError("nothing to refit on; give a file of text that the store has not seen")
        options = checked({"unit": unit, "field": field, "encoding": encoding})
        predictor, ranker = self.predictor(), self._semantic()
        from ngramdb.evaluation import heldout
        from ngramdb.evaluation.evaluate import prepare
        from ngramdb.semantic import fitting, weights

        check_range("words", words, fitting.MIN_WORDS, MAX_REFIT_WORDS)
        weights.read(self.files, ranker.name)  # a damaged file is refused before the long work, not after it
        with heldout.workspace(self.progress) as workers:
            texts = heldout.texts(paths, options, self.config, self.files, workers)
            samples = prepare(texts, predictor.index.tokeniser, words, 0, workers)
            fitted, report = fitting.refit(predictor, ranker.lexicon(predictor), samples, self.progress)
        weights.keep(self.files, ranker.name, fitted)
        kept = {"weights": weights.named(fitted), "path": str(self.files.weights)}
        return {"model": ranker.name, **report, **kept}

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
    check_str("text", text)
    if type(k) is not int or not 0 < k <= MAX_K or method not in METHODS:
        check_range("k", k, 1, MAX_K)
        check_choice("method", method, METHODS)
