"""The files of one store, and how to tell that it has changed."""

import os
import zlib
from contextlib import suppress
from pathlib import Path

from ngramdb.errors import NgramdbError

Stamp = list[int]


class Files:
    def __init__(self, path: str | os.PathLike[str]) -> None:
        #: Links are resolved, so that a write replaces the store and not a link to it.
        self.store = Path(os.path.realpath(expanded(path)))
        folder, name = self.store.parent, self.store.name
        stem, mark, query = str(self.store).partition("?")  # DuckDB takes a ? to start a URL's query
        self.wal = Path(f"{stem}.wal{mark}{query}")
        self.index = folder / f"{name}.index"
        self.corpus = folder / f"{name}.corpus"
        self.personal = folder / f"{name}.personal"
        #: A folder with the learned text of each profile but the default one.
        self.profiles = folder / f"{name}.profiles"
        self.blocked = folder / f"{name}.blocked"
        self.token = folder / f"{name}.token"
        self.weights = folder / f"{name}.weights"
        self.shares = folder / f"{name}.shares"
        #: A new index waits here while its store is renamed into place, so readers always find a match.
        self.next_index = folder / f".{name}.next"
        self.work = folder / f".{name}.work"
        self.rebuild = folder / f".{name}.rebuild"
        self.corpus_work = folder / f".{name}.sorting"
        self._store, self._wal = str(self.store), str(self.wal)

    @property
    def cached_index(self) -> Path:
        return self.in_cache(self.index)

    def in_cache(self, path: Path) -> Path:
        """Where a side file goes when the store's folder cannot be written."""
        return user_cache() / f"{zlib.crc32(os.fsencode(self.store)):08x}-{path.name}"

    def writable(self, path: Path) -> Path:
        """A side file's place beside the store, or else in the user's cache."""
        folder = self.store.parent
        return path if os.access(folder, os.W_OK) and folder.stat().st_mode & 0o222 else self.in_cache(path)

    def owns(self, path: Path) -> bool:
        return path.parent == self.profiles or path in (
            self.store,
            self.wal,
            self.index,
            self.corpus,
            self.weights,
            self.shares,
            self.personal,
            self.profiles,
            self.blocked,
            self.token,
            Path(f"{self.personal}-journal"),
        )

    def stamp(self) -> Stamp:
        """Differs for each state of the store. Opening the file to look would drop DuckDB's lock on it."""
        stamp = stamp_of(self._store)
        return stamp + stamp_of(self._wal) if os.access(self._wal, os.F_OK) else stamp


def expanded(path: str | os.PathLike[str]) -> Path:
    """A path with `~` expanded as a shell would. `Path.expanduser` fails on `./~notes.txt`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def user_cache() -> Path:
    return expanded(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "ngramdb"


def stamp_of(path: str) -> Stamp:
    """A file's size and time, or nothing when it is missing."""
    try:
        status = Path(path).stat()
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [status.st_size, status.st_mtime_ns]


def copy_access(source: Path, target: Path) -> None:
    """Give `target` the permissions of `source`, and its owner and group as far as we may."""
    status = source.stat()
    for owner in (status.st_uid, -1):
        try:
            os.chown(target, owner, status.st_gid)
            break
        except PermissionError:
            continue
    target.chmod(status.st_mode & 0o777)


def write_beside(files: Files, path: Path, text: str) -> None:
    """Replace a small file, with the store's permissions. A reader sees the old file or the new."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        draft.write_text(text)
        copy_access(files.store, draft)
        sync(draft)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise NgramdbError(
            f"cannot write {path} ({error.strerror}); make the store's folder writable"
        ) from error


def sync(path: Path) -> None:
    """Force a file, or a folder's entries, to disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
