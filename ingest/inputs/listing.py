"""The files that a path, a glob, a URL, a pipe or a Python object stands for."""

import glob
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

import fsspec

from ngramdb.config import FILENAME
from ngramdb.errors import NgramdbError
from ngramdb.files import Files
from ngramdb.ingest.inputs import objects, remote, web
from ngramdb.ingest.inputs.request import TEXTS, Request
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.urls import STDIN, WEB, is_url, public

#: What file managers, and the writers of Parquet folders, leave beside the data.
_HOUSEKEEPING = (
    "__MACOSX",
    "Thumbs.db",
    "desktop.ini",
    "_common_metadata",
    "_metadata",
    "_SUCCESS",
    "_ngramdb.json",
)


@dataclass(frozen=True)
class File:
    fs: Any  # an fsspec file system, or a remote file that stands in for one
    path: str
    size: int
    label: str  # for messages
    name: str  # whose suffixes tell its format


def list_files(request: Request, store: Files, scratch: Scratch) -> list[File]:
    """A source's files, in a fixed order. A pipe is first saved to scratch space, to be read like a file."""
    if request.texts:
        suffix, write = objects.writer(request)
        with _scratch_file(scratch) as (target, file):
            write(file)
        return [File(scratch.fs, target, scratch.fs.size(target), TEXTS, TEXTS + suffix)]
    found: list[File] = []
    for path in request.paths:
        if path.startswith(WEB):
            listed = [_web(path, scratch)]
        elif is_url(path):
            listed = list(_remote(path))
        elif path == STDIN or Path(path).is_fifo() or Path(path).is_char_device():
            listed = [_spooled(path, scratch)]
        else:
            listed = list(_local(path, store))
        if not listed:
            raise NgramdbError(f"found no file at {shown(path)}; check the path")
        found += listed
    if wanted := [file for file in dict.fromkeys(found) if not _excluded(file.name, request.exclude)]:
        return wanted
    raise NgramdbError(f"every file of the source '{request.name}' is excluded; change --exclude")


def existing(path: str, store: Files, exclude: Sequence[str] = ()) -> list[Path]:
    """The real paths of the local files that a path names now. Failures are left to `list_files`."""
    if path == STDIN or is_url(path):
        return []
    try:
        return [_real(file.path) for file in _local(path, store) if not _excluded(file.path, exclude)]
    except OSError:
        return []


def _real(path: str | Path) -> Path:
    """Unlike `Path.resolve`, this does not fail on a loop of links."""
    return Path(os.path.realpath(path))


def _excluded(path: str, patterns: Sequence[str]) -> bool:
    return any(PurePosixPath(path).match(pattern) for pattern in patterns)


def is_hidden(relative: str) -> bool:
    parts = [part for part in PurePosixPath(relative).parts if part != ".."]
    return any(part.startswith((".", "~$")) or part in _HOUSEKEEPING for part in parts)


def shown(path: str) -> str:
    """A path for a message or the catalogue: short, and with no credentials."""
    if is_url(path):
        return public(path)
    printable = os.fsencode(path).decode(errors="replace")
    return printable.removeprefix(f"{Path.cwd()}{os.sep}")


def _local(path: str, store: Files) -> Iterator[File]:
    fs = fsspec.filesystem("file")
    if Path(path).is_file():
        yield File(fs, path, Path(path).stat().st_size, shown(path), path)
        return
    matches = [path] if Path(path).exists() else sorted(glob.glob(path, recursive=True))  # noqa: PTH207
    seen = set()
    for file in (file for match in matches for file in _walk(Path(match), set())):
        real = _real(file)
        is_of_a_store = ".duckdb" in file.suffixes or file.parent.name.endswith(".duckdb.profiles")
        if real not in seen and not (file.name == FILENAME or is_of_a_store or store.owns(real)):
            seen.add(real)
            yield File(
                fs, str(file), file.stat().st_size if real.exists() else 0, shown(str(file)), str(file)
            )


def _walk(path: Path, visited: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        if (
            path.is_file() or not path.exists()
        ):  # a broken or looping link fails by name; a socket is passed over
            yield path
    elif path.resolve() not in visited:
        visited.add(path.resolve())
        for child in sorted(path.iterdir()):
            if not is_hidden(child.name):
                yield from _walk(child, visited)


def _remote(url: str) -> Iterator[File]:
    for file, below in remote.listed(url):
        if not is_hidden(below):
            yield File(file, file.name, file.size, file.name, file.name)


def _web(url: str, scratch: Scratch) -> File:
    """Workers fetch their own ranges of a file. One that is only served whole is saved to scratch space."""
    label = public(url)
    if resource := web.with_ranges(url):
        return File(resource, label, resource.size, label, label)
    with _scratch_file(scratch) as (target, file), web.Download(url) as download:
        shutil.copyfileobj(download, file)
    with scratch.fs.open(target, "rb") as file:
        name = web.encoded_name(label, download.content_encoding, file)
    return File(scratch.fs, target, scratch.fs.size(target), label, name)


def _spooled(path: str, scratch: Scratch) -> File:
    opened = nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb")  # noqa: SIM115
    with opened as pipe, _scratch_file(scratch) as (target, file):
        shutil.copyfileobj(pipe, file)
    return File(scratch.fs, target, scratch.fs.size(target), "stdin" if path == STDIN else path, "pipe")


@contextmanager
def _scratch_file(scratch: Scratch) -> Iterator[tuple[str, IO[bytes]]]:
    target = scratch.path(f"input-{os.urandom(8).hex()}")
    with scratch.fs.open(target, "wb") as file:
        yield target, file
