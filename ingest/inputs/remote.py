"""URLs: their file systems and their files. No name or failure that leaves here holds a credential."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any
from urllib.parse import unquote

import fsspec

from ngramdb.errors import NgramdbError, needs_extra

#: Bytes fetched ahead of a read. The libraries' own default is twice a worker's whole share of a file.
_READ_AHEAD = 4 << 20
_S3 = re.compile(r"s3a?://(?:([^:/@]+):([^@]+)@)?(.*)", re.DOTALL)
_WEB = ("http://", "https://")


def is_url(path: str) -> bool:
    return "://" in path


def public(url: str) -> str:
    """A URL without its user, password and query."""
    query = r"\?.*" if url.startswith(_WEB) else r"\?\w[\w-]*=.*"
    return re.sub(rf"(?s)(?<=://)[^:]*:.*@|(?<=://)[^/]*@|{query}", "", url)


@contextmanager
def translate_errors(action: str, url: str) -> Iterator[None]:
    """Each file system raises its own kinds of error, and their text may quote the credentials."""
    try:
        yield
    except (NgramdbError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        if isinstance(error, ImportError):
            remedy = str(error)
        elif is_url(url):
            remedy = "check the address and the credentials"
        else:
            remedy = "check the path, the permissions and the free space"
        raise NgramdbError(f"cannot {action} {public(url)} ({cause}); {remedy}") from None


def filesystem(url: str) -> tuple[Any, str]:
    """A URL's file system, and its path there."""
    options = {}
    if s3 := _S3.fullmatch(url):
        with needs_extra("cluster"):
            import s3fs  # noqa: F401
        url = f"s3://{s3[3]}"
        if s3[1]:
            options = {"key": unquote(s3[1]), "secret": unquote(s3[2])}
    with translate_errors("open", url):
        fs, path = fsspec.url_to_fs(url, **options)
        fs.invalidate_cache()
    return fs, path


@dataclass(frozen=True, repr=False)
class Remote:
    """One file, standing in for its file system so that its true address need not go any further."""

    fs: Any
    path: str
    size: int
    seekable: bool = True

    @property
    def name(self) -> str:
        return public(self.fs.unstrip_protocol(self.path))

    def open(self, _name: str, mode: str) -> IO[bytes]:
        with translate_errors("read", self.name):
            file = self.fs.open(self.path, mode, block_size=_READ_AHEAD * self.seekable)
        return io.BufferedReader(_Reader(file, self), 1 << 16)


def listed(url: str) -> Iterator[tuple[Remote, str]]:
    """The files at a URL, each with its path below the folder that was named."""
    fs, path = filesystem(url)
    with translate_errors("list", url):
        if url.startswith(_WEB):  # the web has no folders, and its ? is no wildcard
            size = fs.info(path)["size"] or 0
            yield Remote(fs, path, size, seekable=size > 1 and _serves_ranges(fs, path, size)), ""
            return
        for match in [path] if fs.exists(path) else sorted(fs.glob(path)):
            listing = {match: fs.info(match)} if fs.isfile(match) else fs.find(match, detail=True)
            for name, details in sorted(listing.items()):
                if not name.endswith("/"):  # how some programs mark a folder in an object store
                    yield Remote(fs, name, details.get("size") or 0), name.removeprefix(match)


def _serves_ranges(fs: Any, path: str, size: int) -> bool:
    with fs.open(path, size=size, cache_type="none") as file:
        try:
            file.seek(1)
            file.read(1)
        except ValueError:
            return False
    return True


class _Reader(io.RawIOBase):
    def __init__(self, file: Any, remote: Remote) -> None:
        self._file, self._name, self._seekable = file, remote.name, remote.seekable

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._seekable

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
