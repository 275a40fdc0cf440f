"""Noticing that files have changed. Every prediction asks, so when compiled it makes no Python object."""

import os
import weakref
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from time import time_ns

import cython

if cython.compiled:
    from cython.cimports.posix import stat as posix

_BILLION = 1_000_000_000
#: Two changes within one tick of a file system's clock leave the same time. No tick is this long.
_SETTLED = 2 * _BILLION + 1
_INODE_BITS = 2**63 - 1


class Watch:
    def __init__(self, folder: Path | None, paths: Sequence[Path]) -> None:
        """A file that is missing from the folder is looked for only when the folder itself has changed."""
        self.folder, self.folder_time = -1, -1
        #: A further watch, whose changes count as this one's.
        self.also: Watch | None = None
        if folder:
            with suppress(OSError):
                self.folder = os.open(folder, os.O_RDONLY)
                weakref.finalize(self, os.close, self.folder).atexit = False
        self.files: list[bytes | int] = []
        self.missing: list[bytes] = []
        self.seen = [0] * 24
        for path in paths:
            try:
                self.add(os.fsencode(path), path.stat())
            except OSError:
                if path.parent == folder and self.folder >= 0:
                    self.missing.append(os.fsencode(path))
                else:
                    self.add(os.fsencode(path), None)

    def add(self, file: bytes | int, status: os.stat_result | None) -> None:
        """Watch a path, or an open file's descriptor, for a change from some state."""
        at = 3 * len(self.files)
        if at == 24:
            raise ValueError("too many files to watch")
        self.seen[at], self.seen[at + 1], self.seen[at + 2] = _identity(status)
        self.files.append(file)

    def changed(self) -> bool:
        """Whether any has been written, replaced, made or removed."""
        for at in range(len(self.files)):
            inode, size, time = _look(self.files[at])
            if inode != self.seen[3 * at] or size != self.seen[3 * at + 1] or time != self.seen[3 * at + 2]:
                return True
        if self.also is not None and self.also.changed():
            return True
        if not self.missing:
            return False
        time = _look(self.folder)[2]
        if time != self.folder_time:
            is_settled = time_ns() > time + _SETTLED
            for file in self.missing:
                if _look(file)[0] >= 0:
                    return True
            if is_settled:
                self.folder_time = time
        return False


def _identity(status: os.stat_result | None) -> tuple[int, int, int]:
    """The change time can be coarse, so a writer may also set a finer time of its own."""
    if status is None:
        return -1, -1, -1
    return status.st_ino & _INODE_BITS, status.st_size, status.st_ctime_ns + status.st_mtime_ns % _BILLION


def _look(file: bytes | int) -> tuple[int, int, int]:
    if cython.compiled:
        status = cython.declare(posix.struct_stat)
        place = cython.address(status)
        if (posix.stat(file, place) if isinstance(file, bytes) else posix.fstat(file, place)) != 0:
            return -1, -1, -1
        changed = status.st_ctim.tv_sec * _BILLION + status.st_ctim.tv_nsec
        return status.st_ino & _INODE_BITS, status.st_size, changed + status.st_mtim.tv_nsec
    else:  # noqa: RET505 - Cython drops this branch
        try:
            return _identity(os.stat(file))  # noqa: PTH116 - it can be a descriptor
        except OSError:
            return _identity(None)
