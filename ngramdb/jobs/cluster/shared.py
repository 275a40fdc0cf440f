"""Folders that several machines write into: a cluster's scratch space, and a data set."""

import hashlib
import os
import socket
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from fsspec.implementations.local import LocalFileSystem

from ngramdb.errors import NgramdbError
from ngramdb.jobs import urls
from ngramdb.jobs.scratch import Scratch
from ngramdb.permissions import Readers

UNFINISHED = ".unfinished"


class SharedScratch(Scratch):
    """A file here appears whole or not at all.

    A task may run again after its worker is lost, or twice at once when that worker was only slow. Both
    runs write the same bytes, so a reader is right with either one's file.
    """

    def __init__(self, url: str, *below: str) -> None:
        self.fs, root = urls.filesystem(url)
        self.root = "/".join([root.rstrip("/"), *below])
        self.is_local = isinstance(self.fs, LocalFileSystem)
        self.label = self.root if self.is_local else urls.public(self.fs.unstrip_protocol(self.root))

    @property
    def _is_object_store(self) -> bool:
        """Where an upload is atomic, and there are no folders to make."""
        return bool(self.fs.async_impl)

    def write(self, name: str, data: Any) -> None:
        with urls.translate_errors("write to", self.label):
            if self._is_object_store:
                self.fs.pipe_file(self.path(name), memoryview(data).tobytes())
            else:
                aside = f"{name}.{os.urandom(6).hex()}{UNFINISHED}"
                super().write(aside, data)
                self.fs.mv(self.path(aside), self.path(name))

    def read(self, name: str, start: int | None = None, stop: int | None = None) -> bytes:
        with urls.translate_errors("read from", self.label):
            return super().read(name, start, stop)

    def discard(self, names: Iterable[str]) -> None:
        with urls.translate_errors("remove from", self.label):
            if not self._is_object_store:
                super().discard(names)
            elif paths := [self.path(name) for name in names]:
                self.fs.rm(paths)

    def names(self) -> list[str]:
        """Every file in it, at any depth."""
        with urls.translate_errors("list", self.label):
            self.fs.invalidate_cache()
            return [path.removeprefix(self.root).lstrip("/") for path in self.fs.find(self.root)]

    def make(self, name: str = "") -> None:
        if not self._is_object_store:
            with urls.translate_errors("make", self.label):
                self.fs.makedirs(self.path(name), exist_ok=True)

    def remove(self, name: str = "") -> None:
        """As far as it can be: this runs after a failure too, which it must not hide."""
        with suppress(NgramdbError), urls.translate_errors("remove", self.label):
            self.fs.invalidate_cache()
            self.fs.rm(self.path(name).rstrip("/"), recursive=True)


@contextmanager
def scratch(url: str, store: Path, readers: Readers | None = None) -> Iterator[SharedScratch]:
    """Scratch space below `url`, for the holder of a store's write lock.

    The outer folder is named for the store, so that the next run clears what a killed one left. The inner
    one has a random name, so that a task left over from that run cannot write into this one.
    Give the text's `readers` if the workers may run under other accounts.
    """
    owner = hashlib.sha256(os.fsencode(f"{socket.gethostname()}:{store}")).hexdigest()[:16]
    outer = SharedScratch(url, f".ngramdb-scratch-{owner}")
    inner = SharedScratch(url, f".ngramdb-scratch-{owner}", os.urandom(6).hex())
    outer.remove()
    try:
        if outer.is_local:
            with urls.translate_errors("make scratch space in", str(Path(outer.root).parent)):
                _make_private(Path(outer.root), readers)
                _make_private(Path(inner.root), readers)
        inner.make()
        inner.write("probe", b"probe")
        yield inner
    finally:
        outer.remove()


def _make_private(folder: Path, readers: Readers | None) -> None:
    """It will hold raw text, so the group gets in only if it may read that, and write to the folder above."""
    folder.mkdir(0o700, parents=True)
    above = folder.parent.stat()
    is_for_group = above.st_mode & (stat.S_IWGRP | stat.S_IWOTH) == stat.S_IWGRP
    if is_for_group and readers and readers.mask(above.st_gid) & stat.S_IRGRP:
        os.chown(folder, -1, above.st_gid)
        folder.chmod(0o770 | stat.S_ISGID)
