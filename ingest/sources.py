"""In: PATH arguments and the config. Out: named sources, each with its files and its options."""

import glob
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import fsspec
from fsspec.utils import infer_compression

from ngramdb.config import FILENAME, SOURCE_KEYS, Config
from ngramdb.database.catalogue import Source
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.files import Files
from ngramdb.ingest.inputs import remote
from ngramdb.jobs.workers import Scratch

STDIN = "-"


@dataclass(frozen=True)
class File:
    fs: Any  # an fsspec file system, or a Remote
    path: str
    size: int
    label: str  # for messages
    seekable: bool = True


@dataclass(frozen=True)
class Request:
    """One source, as it is to be ingested."""

    name: str
    place: str
    paths: Sequence[str]
    sample: float = 1.0
    seed: int = 0
    unit: str = "auto"
    field: str | None = None
    encoding: str = "utf-8"
    exclude: Sequence[str] = ()


def requests(
    paths: Sequence[str],
    name: str | None,
    options: Mapping[str, Any],
    config: Config,
    files: Files,
    stored: Sequence[Source],
) -> list[Request]:
    """The sources to ingest. One that would overwrite another by chance of its name is refused."""
    entries = {
        key: {**entry, "path": located(entry["path"], config.folder)} for key, entry in config.sources.items()
    }

    def request(name: str, paths: Sequence[str], entry: Mapping[str, Any]) -> Request:
        chosen = {**config.settings, **entry, **options}
        place = ", ".join(_place(path, files) for path in paths)
        return Request(name, place, paths, **{key: chosen[key] for key in SOURCE_KEYS if key in chosen})

    if not paths and entries:
        if name is not None and name not in entries:
            raise UsageError(f"{FILENAME} has no source '{name}'; it has {', '.join(entries)}")
        return [request(key, [entry["path"]], entry) for key, entry in entries.items() if name in (None, key)]
    if not paths and not config.path("corpus").exists():
        raise NgramdbError(
            f"nothing to ingest; give a PATH, put text in ./corpus/, list sources in {FILENAME}, "
            "or try: ngramdb demo"
        )
    given = list(dict.fromkeys(located(path, Path.cwd()) for path in paths)) or [str(config.path("corpus"))]
    # A shell's * lists the store's own files too.
    given = [path for path in given if not files.owns(Path(path).resolve())] or given
    if name is not None:
        entry = entries.get(name, {})
        return [request(name, given, entry if given == [entry.get("path")] else {})]

    places = {source.name: source.path for source in stored}
    found: list[Request] = []
    for path in given:
        place = _place(path, files)
        key = next((key for key, entry in entries.items() if _place(entry["path"], files) == place), None)
        known = [name for name, other in places.items() if other == place != STDIN]
        name = key or (known[0] if known and _stem(path) not in known else _stem(path))
        # URLs that differ only in their query have one place, but are not one source.
        twin = "?" in path and remote.is_url(path) and any(each.place == place for each in found)
        if twin or (name in places and name not in known and not key):
            origin = "stdin" if places[name] == STDIN else places[name]
            raise NgramdbError(
                f"the source name '{name}' is taken by {origin}; "
                "add this one by itself with --source ANOTHER_NAME, "
                f"or replace that one with --source {name}"
            )
        places[name] = place
        found.append(request(name, [path], entries.get(key or "", {})))
    return list({each.name: each for each in found}.values())


def list_files(request: Request, store: Files, scratch: Scratch) -> list[File]:
    """A source's files, in a fixed order. A pipe is first saved to scratch space, to be read like a file."""
    found: list[File] = []
    for path in request.paths:
        if remote.is_url(path):
            listed = list(_remote(path))
        elif path == STDIN or Path(path).is_fifo() or Path(path).is_char_device():
            listed = [_spooled(path, scratch)]
        else:
            listed = list(_local(path, store))
        if not listed:
            raise NgramdbError(f"found no file at {shown(path)}; check the path")
        found += listed
    if wanted := [file for file in dict.fromkeys(found) if not _excluded(file.path, request.exclude)]:
        return wanted
    raise NgramdbError(f"every file of the source '{request.name}' is excluded; change --exclude")


def existing(path: str, store: Files, exclude: Sequence[str] = ()) -> list[Path]:
    """The real paths of the local files that a path names now. Failures are left to `list_files`."""
    if path == STDIN or remote.is_url(path):
        return []
    try:
        return [
            Path(file.path).resolve() for file in _local(path, store) if not _excluded(file.path, exclude)
        ]
    except OSError:
        return []


def _excluded(path: str, patterns: Sequence[str]) -> bool:
    return any(PurePosixPath(path).match(pattern) for pattern in patterns)


def is_hidden(relative: str) -> bool:
    parts = PurePosixPath(relative).parts
    return any(
        part.startswith((".", "~$")) or part in ("__MACOSX", "Thumbs.db", "desktop.ini") for part in parts
    )


def shown(path: str) -> str:
    """A path for a message or the catalogue: short, and with no credentials."""
    if remote.is_url(path):
        return remote.public(path)
    printable = os.fsencode(path).decode(errors="replace")
    return printable.removeprefix(f"{Path.cwd()}{os.sep}")


def located(path: str, folder: Path) -> str:
    path = path.removeprefix("file://")
    return (
        path if path == STDIN or remote.is_url(path) else os.path.normpath(folder / Path(path).expanduser())
    )


def _place(path: str, files: Files) -> str:
    if remote.is_url(path):
        return shown(path).rstrip("/")
    if path == STDIN or (path.startswith("/dev/") and not Path(path).is_file()):
        return STDIN
    return shown(os.path.relpath(os.path.realpath(path), files.store.parent))


def _stem(path: str) -> str:
    """`tweets` for tweets.txt.gz, for the folder tweets, for tweets-*.txt and for tweets/*.txt."""
    if path == STDIN:
        return "stdin"
    exists = not remote.is_url(path) and Path(path).exists()
    *folders, last = PurePosixPath(
        shown(path) if remote.is_url(path) else os.fsencode(path).decode(errors="replace")
    ).parts
    if not (exists and Path(path).is_dir()):
        last = PurePosixPath(PurePosixPath(last).stem if infer_compression(last) else last).stem
    names = (name if exists else re.sub(r"[-_. ]?[*?\[].*", "", name) for name in (last, *folders[::-1]))
    return next(filter(None, names), "corpus")


def _local(path: str, store: Files) -> Iterator[File]:
    fs = fsspec.filesystem("file")
    if Path(path).is_file():
        yield File(fs, path, Path(path).stat().st_size, shown(path))
        return
    matches = [path] if Path(path).exists() else sorted(glob.glob(path, recursive=True))  # noqa: PTH207
    seen = set()
    for file in (file for match in matches for file in _walk(Path(match), set())):
        real = file.resolve()
        if real not in seen and not (file.name == FILENAME or ".duckdb" in file.suffixes or store.owns(real)):
            seen.add(real)
            yield File(fs, str(file), file.stat().st_size if real.exists() else 0, shown(str(file)))


def _walk(path: Path, visited: set[Path]) -> Iterator[Path]:
    if not path.is_dir():
        if path.is_file() or not path.exists():  # a broken link fails by name; a socket is passed over
            yield path
    elif path.resolve() not in visited:
        visited.add(path.resolve())
        for child in sorted(path.iterdir()):
            if not is_hidden(child.name):
                yield from _walk(child, visited)


def _remote(url: str) -> Iterator[File]:
    for file, below in remote.listed(url):
        if not is_hidden(below):
            yield File(file, file.name, file.size, file.name, file.seekable)


def _spooled(path: str, scratch: Scratch) -> File:
    target = scratch.path(f"pipe-{os.urandom(4).hex()}")
    opened = nullcontext(sys.stdin.buffer) if path == STDIN else Path(path).open("rb")  # noqa: SIM115
    with opened as pipe, scratch.fs.open(target, "wb") as file:
        shutil.copyfileobj(pipe, file)
    return File(scratch.fs, target, scratch.fs.size(target), "stdin" if path == STDIN else path)
