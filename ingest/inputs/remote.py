"""The files at an fsspec URL. No name or failure that leaves here holds a credential."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

from ngramdb.jobs.urls import filesystem, public, translate_errors

#: Bytes fetched ahead of a read. The libraries' own default is twice a worker's whole share of a file.
_READ_AHEAD = 4 << 20


@dataclass(frozen=True, repr=False)
class Remote:
    """One file, standing in for its file system so that its true address need not go any further."""

    fs: Any
    path: str
    size: int

    @property
    def name(self) -> str:
        return public(self.fs.unstrip_protocol(self.path))

    def open(self, _name: str, mode: str) -> IO[bytes]:
        with translate_errors("read", self.name):
            file = self.fs.open(self.path, mode, block_size=_READ_AHEAD)
        return io.BufferedReader(_Reader(file, self), 1 << 16)


def listed(url: str) -> list[tuple[Remote, str]]:
    """The files at a URL, each with its path below the folder that was named."""
    with translate_errors("list", url):
        try:
            return list(_listed(*filesystem(url)))
        except Exception as error:
            if type(error).__name__ != "NoCredentialsError":  # botocore's, which may not be installed
                raise
        return list(_listed(*filesystem(url, anonymous=True)))  # a public bucket needs no keys


def _listed(fs: Any, path: str) -> Iterator[tuple[Remote, str]]:
    for match in [path] if fs.exists(path) else sorted(fs.glob(path)):
        listing = {match: fs.info(match)} if fs.isfile(match) else fs.find(match, detail=True)
        for name, details in sorted(listing.items()):
            if not name.endswith("/"):  # how some programs mark a folder in an object store
                yield Remote(fs, name, details.get("size") or 0), name.removeprefix(match)


class _Reader(io.RawIOBase):
    def __init__(self, file: Any, remote: Remote) -> None:
        self._file, self._name = file, remote.name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._file.seek(offset, whence)
        return self.tell()

    def tell(self) -> int:
        return int(self._file.tell())

    def readinto(self, buffer: Any) -> int:
        with translate_errors("read", self._name):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()
