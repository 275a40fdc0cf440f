"""Noticing that files have changed. Every prediction asks, so when compiled it makes no Python object."""

import os
from collections.abc import Sequence
from contextlib import suppress

import cython

if cython.compiled:
    from cython.cimports.posix import stat as posix

_BILLION = 1_000_000_000


class Watch:
    def __init__(self, files: Sequence["os.PathLike[str] | int"]) -> None:
        """Each is a path, which need not exist, or an open file's descriptor."""
        self.files = [each if isinstance(each, int) else os.fsencode(each) for each in files]
        self.seen = [0] * 24
        if 3 * len(files) > 24:
            raise ValueError("too many files to watch")
        self.has_changed = False
        for at in range(len(files)):
            self._look(at)
        self.has_changed = False

    def changed(self) -> bool:
        """Whether any has been written, replaced, made or removed since the watch began."""
        for at in range(len(self.files)):
            self._look(at)
        return self.has_changed

    def _look(self, at: int) -> None:
        file = self.files[at]
        inode = size = time = -1
        if cython.compiled:
            status = cython.declare(posix.struct_stat)
            place = cython.address(status)
            if (posix.stat(file, place) if isinstance(file, bytes) else posix.fstat(file, place)) == 0:
                inode, size = status.st_ino, status.st_size
                time = status.st_ctim.tv_sec * _BILLION + status.st_ctim.tv_nsec
        else:
            with suppress(OSError):
                found = os.stat(file)  # noqa: PTH116 - it can be a descriptor
                inode, size, time = found.st_ino, found.st_size, found.st_ctime_ns
        if self.seen[3 * at] != inode or self.seen[3 * at + 1] != size or self.seen[3 * at + 2] != time:
            self.has_changed = True
            self.seen[3 * at], self.seen[3 * at + 1], self.seen[3 * at + 2] = inode, size, time
