"""The file that an export is to write and its format, checked before anything heavy is loaded."""

import os
from pathlib import Path

from ngramdb.config import PathLike, expand
from ngramdb.errors import UsageError
from ngramdb.options import FORMAT


def target_and_format(path: PathLike, format: str | None) -> tuple[Path, str]:
    if not isinstance(path, str | os.PathLike) or os.fspath(path) in ("", "-") or "\0" in os.fspath(path):
        raise UsageError(f"cannot export to {path!r}; give the name of a file to write")
    target = Path(os.path.realpath(expand(path)))
    if format is None:
        format = Path(path).name.lower().removesuffix(".gz").rpartition(".")[2]
        if format not in FORMAT.choices:
            raise UsageError(f"the name {path} shows no format; add --format {'|'.join(FORMAT.choices)}")
    if target.suffix == ".gz" and format not in ("arpa", "csv"):
        raise UsageError(f"{format} files are compressed already; drop .gz from the name")
    return target, format
