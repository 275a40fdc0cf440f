"""Compressed files, zips and tars: the streams inside them, and whether they are whole."""

import io
import lzma
import stat
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from gzip import BadGzipFile
from pathlib import PurePosixPath
from typing import IO, Any, NamedTuple, Self

from fsspec.compression import compr
from fsspec.utils import infer_compression

from ngramdb.ingest.inputs.listing import is_hidden

if sys.version_info >= (3, 14):
    from compression.zstd import DecompressionParameter, ZstdError, ZstdFile
else:
    from backports.zstd import DecompressionParameter, ZstdError, ZstdFile

_TARS = (".tar", ".tgz", ".tbz", ".tbz2", ".txz")
_ZIP_ENTRY = b"PK\x01\x02"

DAMAGE_ERRORS = (
    EOFError,
    BadGzipFile,
    tarfile.TarError,
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    ZstdError,
)


class Member(NamedTuple):
    stream: IO[bytes]
    name: str  # which tells its format
    label: str  # for messages


def is_packed(name: str) -> bool:
    return bool(infer_compression(name)) or name.lower().endswith((*_TARS, ".tzst"))


def members(stream: IO[bytes], name: str, label: str) -> Iterator[Member]:
    """Each stream inside a file that is not hidden, at any depth. A plain file is its own one member."""
    if name.lower().endswith(".tzst"):
        name = name[: -len(".tzst")] + ".tar.zst"
    compression = infer_compression(name)
    is_tar = name.lower().endswith(_TARS)
    if is_tar or compression == "zip":
        for inner, path in _tar_members(stream) if is_tar else _zip_members(stream):
            yield from members(inner, path, f"{path} in {label}")
    elif compression:
        with _decompressed(stream, compression) as inner:
            yield from members(inner, name.rpartition(".")[0], label)
    else:
        yield Member(stream, name, label)


def verify(stream: IO[bytes]) -> None:
    """Read a member to its end, where its checksum is."""
    while not stream.closed and stream.read(16 * io.DEFAULT_BUFFER_SIZE):
        pass


def _decompressed(stream: IO[bytes], compression: str) -> Any:
    if compression == "zstd":  # by default it refuses the windows of `zstd --long=31`, as in Reddit's dumps
        return ZstdFile(stream, options={DecompressionParameter.window_log_max: 31})
    return compr[compression](stream, mode="rb")


def _tar_members(stream: IO[bytes]) -> Iterator[tuple[IO[bytes], str]]:
    class StrictHeader(tarfile.TarInfo):
        """By itself, `tarfile` takes a bad or missing header for the end of the archive."""

        after_end_marker = False

        @classmethod
        def fromtarfile(cls, tar: tarfile.TarFile) -> Self:
            try:
                header = super().fromtarfile(tar)
            except tarfile.HeaderError as error:
                if str(error) == "end of file header":
                    cls.after_end_marker = True
                elif not (cls.after_end_marker and str(error) in ("empty header", "truncated header")):
                    raise tarfile.ReadError(error) from None
                raise
            cls.after_end_marker = False
            return header

    # Reading on past the end marker reaches the compression's checksum, and any tar that was appended.
    with tarfile.open(fileobj=stream, tarinfo=StrictHeader, ignore_zeros=True) as tar:
        for entry in tar:  # in the archive's own order, as a compressed one cannot be read in another
            if entry.isfile() and not is_hidden(entry.name) and (inner := tar.extractfile(entry)):
                yield inner, entry.name


def _zip_members(stream: IO[bytes]) -> Iterator[tuple[IO[bytes], str]]:
    try:
        archive = zipfile.ZipFile(stream)
    except UnicodeError as error:
        raise zipfile.BadZipFile("a member's name is garbled") from error
    with archive:
        for entry in sorted(archive.infolist(), key=lambda entry: PurePosixPath(_zip_path(entry))):
            # The directory has no checksum, and one wrong length there swallows the entries that follow.
            if _ZIP_ENTRY in entry.comment or entry.header_offset < 0:
                raise zipfile.BadZipFile("its directory is garbled")
            path = _zip_path(entry)
            if not (path.endswith("/") or is_hidden(path) or stat.S_ISLNK(entry.external_attr >> 16)):
                with archive.open(entry) as inner:
                    yield inner, path


def _zip_path(entry: zipfile.ZipInfo) -> str:
    return entry.filename.replace("\\", "/")  # as some Windows programs write it
