"""What every group of a store's methods shares."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from ngramdb.config import FILTERS, Config
from ngramdb.errors import UsageError, check_choice
from ngramdb.files import Files
from ngramdb.loader import Loader
from ngramdb.model.predictor import Predictor
from ngramdb.personal import Personal
from ngramdb.progress import Progress

PathLike = str | os.PathLike[str]


class Base:
    def __init__(
        self,
        path: PathLike,
        config: Config | None = None,
        progress: Progress | None = None,
        *,
        semantic: bool | str = False,
    ) -> None:
        self.files = Files(path)
        self.config = config or Config()
        self.progress = progress
        self.semantic = semantic
        self._loader = Loader(self.files, self.config, progress)
        self._personal = Personal(self.files)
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
        self._loader.close()

    def predictor(self) -> Predictor:
        """The model as the files stand now."""
        return self._loader.predictor()

    def _level(self, filter: str | None) -> str:
        """The filter's level for one call."""
        if filter is None:
            return self._filter
        check_choice("filter", filter, FILTERS)
        return filter


def as_paths(paths: PathLike | Iterable[PathLike]) -> list[str]:
    listed = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    for path in listed:
        if not isinstance(path, str | os.PathLike) or path == "" or "\0" in str(path):
            raise UsageError(f"a path cannot be {path!r}; give a file, a folder, a glob, a URL or -")
    return [os.fspath(path) for path in listed]
