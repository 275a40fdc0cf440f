"""Methods that write the model or the counts to a file."""

import os
from pathlib import Path
from typing import Any

from ngramdb.config import checked
from ngramdb.errors import UsageError, check_choice
from ngramdb.loader import check_exists
from ngramdb.store.base import Base, PathLike

FORMATS = ("arpa", "parquet", "csv", "duckdb")


class Exporting(Base):
    def export(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        min_count: int | None = None,
        memory: str | int | None = None,
    ) -> dict[str, Any]:
        """Write the model (arpa), the counts (parquet, csv) or a counts-only store to share (duckdb).

        The format follows the path's ending unless it is given. Returns the `path`, `format` and `bytes`.
        """
        checked({"min_count": min_count, "memory": memory})
        if not isinstance(path, str | os.PathLike) or os.fspath(path) in ("", "-") or "\0" in os.fspath(path):
            raise UsageError(f"cannot export to {path!r}; give the name of a file to write")
        target = Path(path).expanduser().resolve()
        if format is None:
            format = Path(path).name.lower().removesuffix(".gz").rpartition(".")[2]
            if format not in FORMATS:
                raise UsageError(f"the name {path} shows no format; add --format {'|'.join(FORMATS)}")
        check_choice("format", format, FORMATS)
        if target.suffix == ".gz" and format not in ("arpa", "csv"):
            raise UsageError(f"{format} files are compressed already; drop .gz from the name")
        check_exists(self.files)
        from ngramdb.export.target import export

        export(
            self.files,
            lambda: self.predictor().index,
            target,
            format,
            int(min_count or 1),
            memory or self.config.settings.get("memory"),
            self.progress or (lambda *_: None),
        )
        return {"path": str(target), "format": format, "bytes": target.stat().st_size}
