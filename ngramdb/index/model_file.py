"""A model file: a header, then a pruned index without its lookups. It opens with no store behind it.

An index is a cache, but these files are kept, so every version of them must go on opening.
`tests/formats/` has a file of each version, which fails its test if the layout of the index moves away.
"""

import stat
import struct
import zlib
from array import array
from collections import defaultdict
from contextlib import suppress
from itertools import accumulate, chain, islice
from operator import sub
from pathlib import Path
from typing import Any

from ngramdb.errors import NgramdbError
from ngramdb.index import lookups
from ngramdb.index.file import Damaged, IndexFile, seal
from ngramdb.index.index import Index

VERSION = 1
SUFFIX = ".ngram"

_NAME = b"ngramdb model\n"
#: All that a later version must keep: the name, and the version's number.
_HEADER = struct.Struct("<14sH")
HEADER = _HEADER.pack(_NAME, VERSION)
_TRAILER_MAGIC = b"ngrammod"
#: The size of a DuckDB file is a multiple of this, and that of a model file never is.
_DUCKDB_PAGE = 4096
#: Corrections are drawn from fewer words than in a store, as each takes memory, and time at opening.
_CORRECTIONS = 65_000


class ModelFile(Index):
    """The trie is mapped. The vocabulary is small, so it is stored compressed, and is held in memory."""

    def __init__(self, file: IndexFile) -> None:
        self._columns: dict[str, Any] = {}
        super().__init__(file)

    def column(self, name: str) -> Any:
        if name not in self._columns:
            self._columns[name] = self._stored(name) if name in self.footer["columns"] else self._lookup(name)
        return self._columns[name]

    def _stored(self, name: str) -> "memoryview[int]":
        data = memoryview(zlib.decompress(super().column(name)))
        return data if name.endswith("_data") else memoryview(array("i", accumulate(data.cast("i"))))

    def _lookup(self, name: str) -> "memoryview[int]":
        if name == "word_slots":
            return lookups.word_slots(self.strings("word"))
        if name == "pair_slots":
            return lookups.pair_slots(self.strings("pair"), self.column("pair_words"))
        if name != "spellings":
            raise KeyError(name)
        by_count: defaultdict[int, array[int]] = defaultdict(lambda: array("i"))  # far smaller than a sort
        for word in range(self.vocabulary.size):
            by_count[self.trie.count([word])].append(word)
        commonest = ((word, count) for count in sorted(by_count, reverse=True) for word in by_count[count])
        return lookups.spellings(
            self.vocabulary.words, islice(commonest, _CORRECTIONS), self.trie.total_count()
        )


def compressed(name: str, column: "memoryview[int]") -> bytes:
    """A column of the vocabulary as the file has it. Text is as it is, and each number is less the last."""
    steps = column if name.endswith("_data") else array("i", map(sub, column, chain([0], column)))
    return zlib.compress(steps)


def is_model(path: Path) -> bool:
    """Whether a file is a model, or by its name a damaged one.

    Opening a store would drop DuckDB's lock on it, so its size tells it apart wherever that is enough.
    """
    with suppress(OSError):
        status, is_named = path.stat(), path.suffix.lower() == SUFFIX
        if stat.S_ISREG(status.st_mode) and (is_named or status.st_size % _DUCKDB_PAGE):
            head = _head(path)
            return head.startswith(_NAME) or (is_named and head[8:12] != b"DUCK")
    return False


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_HEADER.size)


def open_model(path: Path) -> ModelFile:
    name, version = _HEADER.unpack(_head(path).ljust(_HEADER.size, b"\0"))
    if name != _NAME:
        raise NgramdbError(f"{path} is not a model file, or is damaged; copy or export it again")
    if version > VERSION:
        raise NgramdbError(
            f"{path} is a model file of version {version}, from a newer ngramdb; "
            f"this one reads up to version {VERSION}, so upgrade it"
        )
    try:
        return ModelFile(IndexFile(path, _TRAILER_MAGIC))
    except (Damaged, ValueError, LookupError, TypeError, OverflowError, zlib.error) as error:
        raise NgramdbError(f"the model file {path} is damaged; copy or export it again") from error


def seal_model(path: Path, footer: dict[str, Any]) -> None:
    seal(path, footer, _TRAILER_MAGIC)
    if not path.stat().st_size % _DUCKDB_PAGE:
        seal(path, footer | {"padding": 0}, _TRAILER_MAGIC)


def check_not_model(path: Path) -> None:
    """For a job that needs a store's tables or its text."""
    if is_model(path):
        raise NgramdbError(
            f"{path} is a model file, which is read-only and holds neither tables nor text; "
            "name a store with --store"
        )


def info(model: Index) -> dict[str, Any]:
    """The same fields as for a store."""
    return {
        "store": str(model.file.path),
        "format": f"ngram-{VERSION}",
        "order": model.order,
        "tokens": model.tokeniser.name,
        "min_count": model.footer["min_count"],
        "holds_text": False,
        "sources": [],
        "rows": {f"ngrams_{n}": rows for n, rows in enumerate(model.footer["rows"], 1)},
        "bytes": {"store": model.file.status.st_size, "index": 0},
    }
