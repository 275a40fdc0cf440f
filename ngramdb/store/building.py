"""Methods that change the counts."""

import os
from collections.abc import Iterable
from typing import Any

from ngramdb.config import checked
from ngramdb.loader import check_exists
from ngramdb.store.base import Base, PathLike, as_paths


class Building(Base):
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
        exclude: list[str] | None = None,
        memory: str | int | None = None,
        cluster: str | None = None,
        scratch: PathLike | None = None,
        parquet: PathLike | None = None,
        discard_edits: bool = False,
    ) -> dict[str, Any]:
        """Count files, folders, globs, URLs or `-` into the store. Returns `info`, with what was `ingested`.

        `cluster` is a Dask scheduler's address, `local` or `off`. With `parquet`, the counts go to a
        data set in that folder, and the store is left alone.
        """
        scratch, parquet = _as_text(scratch), _as_text(parquet)
        options = checked(locals() | {"self": None, "paths": None, "discard_edits": None})
        options["discard_edits"] = discard_edits
        if parquet:
            from ngramdb.ingest import dataset

            return dataset.ingest(self.files, as_paths(paths), options, self.config, self.progress)
        from ngramdb.ingest import pipeline

        return pipeline.ingest(self.files, as_paths(paths), options, self.config, self.progress)

    def remove(
        self,
        source: str,
        *,
        memory: str | int | None = None,
        cluster: str | None = None,
        scratch: PathLike | None = None,
        discard_edits: bool = False,
    ) -> dict[str, Any]:
        """Take one source's counts out again."""
        options = checked({"memory": memory, "cluster": cluster, "scratch": _as_text(scratch)})
        options["discard_edits"] = discard_edits
        check_exists(self.files)
        from ngramdb.ingest import pipeline

        return pipeline.remove(self.files, source, options, self.config, self.progress)


def _as_text(path: PathLike | None) -> str | None:
    return os.fspath(path) if isinstance(path, os.PathLike) else path
