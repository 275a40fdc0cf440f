"""The file that an export is to write and its format, checked before anything heavy is loaded."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ngramdb.config import PathLike, expand
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.min_count import MinCount
from ngramdb.options import FORMAT, LOCALE, SIZE, parse_file_size

#: The formats that are meant for other people. They leave out what is rare or private.
SHARED = ("duckdb", "ngram", "combined")
#: N-grams seen once overlap, and can be chained back into the sentences that they came from.
_SHARED_MIN_COUNT = 2
_FORMATS_WITH = {SIZE: ("ngram", "combined"), LOCALE: ("combined",)}
_SIZE, _LOCALE = "10MB", "en_US"


@dataclass(frozen=True)
class Request:
    target: Path
    format: str
    min_count: MinCount
    size: int
    locale: str
    filter: str
    keep_private: bool

    @classmethod
    def of(cls, path: PathLike, given: Mapping[str, Any], filter: str) -> "Request":
        target, format = _target_and_format(path, given.get("format"))
        for option, formats in _FORMATS_WITH.items():
            if option.name in given and format not in formats:
                raise UsageError(f"--{option.key} is for {' and '.join(formats)} files alone; leave it out")
        return cls(
            target,
            format,
            MinCount.of(given.get("min_count", [_SHARED_MIN_COUNT if format in SHARED else 1])),
            parse_file_size(given.get("size", _SIZE)),
            given.get("locale", _LOCALE),
            filter,
            given["keep_private"],
        )

    def nothing_to_keep(self) -> NgramdbError:
        return NgramdbError(
            f"the store has no word to export at --min-count {self.min_count.at(1)}; lower it, or ingest more"
        )


def _target_and_format(path: PathLike, format: str | None) -> tuple[Path, str]:
    if not isinstance(path, str | os.PathLike) or os.fspath(path) in ("", "-") or "\0" in os.fspath(path):
        raise UsageError(f"cannot export to {path!r}; give the name of a file to write")
    target = Path(os.path.realpath(expand(path)))
    if format is None:
        format = Path(path).name.lower().removesuffix(".gz").rpartition(".")[2]
        if format not in FORMAT.choices:
            raise UsageError(f"the name {path} shows no format; add --format {'|'.join(FORMAT.choices)}")
    if target.suffix == ".gz" and format not in ("arpa", "csv", "combined"):
        raise UsageError(f"{format} files are compressed already; drop .gz from the name")
    return target, format
