"""The Python API. Each command has a twin here, which checks its options and hands the work on.

The heavy libraries are imported by the methods that need them, so that predicting starts quickly.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from ngramdb.config import FILTERS, Config, checked
from ngramdb.errors import UsageError, check_choice, check_range
from ngramdb.files import Files
from ngramdb.live import Live, check_exists
from ngramdb.model.predictor import Predictor
from ngramdb.model.smoothing import KNESER_NEY, METHODS
from ngramdb.model.suggestion import Suggestion
from ngramdb.personal import Personal
from ngramdb.progress import Progress

if TYPE_CHECKING:
    from ngramdb.database.queries import Result

PathLike = str | os.PathLike[str]
MAX_K = 1_000_000


class Store:
    """A store on disk. It follows the file: another process's ingest or learning shows at the next call."""

    def __init__(
        self, path: PathLike, config: Config | None = None, progress: Progress | None = None
    ) -> None:
        self.files = Files(path)
        self.config = config or Config()
        self.progress = progress
        self._live = Live(self.files, self.config, progress)
        self._personal = Personal(self.files.personal)
        self._filter: str = self.config.settings.get("filter", "strict")

    @property
    def path(self) -> Path:
        return self.files.store

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Store({str(self.path)!r})"

    def close(self) -> None:
        """Unmap the index. No lock is held between calls."""
        self._live.close()

    def predictor(self) -> Predictor:
        """The model as the files stand now."""
        return self._live.predictor()

    # Writing

    def ingest(
        self,
        paths: PathLike | Iterable[PathLike] = (),
        *,
        source: str | None = None,
        sample: float | None = None,
        seed: int | None = None,
        order: int | None = None,
        tokens: str | None = None,
        min_count: int | None = None,
        unit: str | None = None,
        field: str | None = None,
        encoding: str | None = None,
        memory: str | int | None = None,
        discard_edits: bool = False,
    ) -> dict[str, Any]:
        """Count files, folders, globs or `-` into the store. Returns `info`, with what was `ingested`."""
        options = checked(locals() | {"self": None, "paths": None, "discard_edits": None})
        options["discard_edits"] = discard_edits
        from ngramdb.ingest import pipeline

        return pipeline.ingest(self.files, as_paths(paths), options, self.config, self.progress)

    def remove(
        self, source: str, *, memory: str | int | None = None, discard_edits: bool = False
    ) -> dict[str, Any]:
        """Take one source's counts out again."""
        options = checked({"memory": memory}) | {"discard_edits": discard_edits}
        check_exists(self.files)
        from ngramdb.ingest import pipeline

        return pipeline.remove(self.files, source, {**self.config.settings, **options}, self.progress)

    # Asking

    def info(self) -> dict[str, Any]:
        """The sources, the settings, the rows of each table, and the files' sizes."""
        check_exists(self.files)
        from ngramdb.database import queries

        return queries.info(self.files)

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> "Result":
        """Run read-only SQL. Bind `?` from a sequence, or `:name` from a mapping. Rows stream as they are read."""
        check_exists(self.files)
        from ngramdb.database import queries

        return queries.sql(self.files, query, parameters)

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
        level = self._level(text, k, method, filter)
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

        With `phrases`, a suggestion that nearly certain words follow comes again, with them, after the k words.
        """
        level = self._level(text, k, method, filter)
        predictor = self._live.predictor()
        found = predictor.suggest(predictor.within(text, method, level, personal), k)
        return found + predictor.phrases(text, found, level) if phrases else found

    def _level(self, text: str, k: int, method: str, filter: str | None) -> str:
        """Check a query, and return the filter's level for it."""
        if not isinstance(text, str):
            raise UsageError(f"text must be a str, not {type(text).__name__}")
        if type(k) is not int or not 0 < k <= MAX_K or method not in METHODS:
            check_range("k", k, 1, MAX_K)
            check_choice("method", method, METHODS)
        if filter is None:
            return self._filter
        check_choice("filter", filter, FILTERS)
        return filter

    # Teaching

    def learn(self, text: str) -> int:
        """Learn each line of the text as a phrase. Returns how many there were."""
        check_exists(self.files)
        return self._personal.learn(text)

    def learned(self) -> list[str]:
        """Every learned phrase, oldest first."""
        check_exists(self.files)
        return [phrase for _, phrase, _ in self._personal.news().phrases]

    def forget(self, text: str | None = None, *, all: bool = False) -> int:
        """Erase a word or phrase wherever it was learned, or `all` that was. Returns the phrases changed."""
        if all == (text is not None):
            raise UsageError("give either the word or phrase to forget, or --all for everything")
        return self._personal.forget(text)

    def block(self, word: str) -> None:
        """Never offer this word, unless the filter is off."""
        check_exists(self.files)
        self._personal.rule(word, blocked=True)

    def allow(self, word: str) -> None:
        """Offer this word although a list, or `block`, names it."""
        check_exists(self.files)
        self._personal.rule(word, blocked=False)

    def rules(self) -> dict[str, list[str]]:
        """The words given to `block` and to `allow`."""
        rules = sorted(self._personal.news().rules.items())
        return {
            "blocked": [w for w, blocked in rules if blocked],
            "allowed": [w for w, blocked in rules if not blocked],
        }


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def open(path: PathLike | None = None, *, create: bool = False, progress: Progress | None = None) -> Store:
    """Open a store: by default NGRAMDB_STORE, the one that `ngramdb.toml` names, or ./ngrams.duckdb.

    `ngramdb.toml` in the current folder applies when it is about this store.
    """
    config = Config.load()
    path = path or config.store
    store = Store(path, config if Files(path).store == config.store.resolve() else None, progress)
    if create and not store.path.exists():
        from ngramdb.ingest import pipeline

        pipeline.create(store.files)
    check_exists(store.files)
    return store
