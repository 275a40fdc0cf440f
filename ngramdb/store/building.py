"""Methods that change the counts."""

from collections.abc import Iterable
from typing import Any

from ngramdb.config import checked
from ngramdb.live import check_exists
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
