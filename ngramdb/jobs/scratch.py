"""Scratch space: the files through which a job's stages hand on their work."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import fsspec
import pyarrow as pa


def pack(table: pa.Table, compression: str | None = None) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


class Scratch:
    """A folder, local or remote, that every worker can reach."""

    def __init__(self, folder: Path) -> None:
        self.fs, self.root = fsspec.filesystem("file"), str(folder)

    def path(self, name: str) -> str:
        return f"{self.root}/{name}"

    def write(self, name: str, data: Any) -> None:
        with self.fs.open(self.path(name), "wb") as file:
            file.write(memoryview(data).cast("B"))

    def read(self, name: str, start: int | None = None, stop: int | None = None) -> bytes:
        data: bytes = self.fs.cat_file(self.path(name), start=start, end=stop)
        return data

    def put(self, name: str, table: pa.Table) -> None:
        self.write(name, pack(table))

    def get(self, name: str) -> pa.Table:
        return pa.ipc.open_stream(
            self.read(name), options=pa.ipc.IpcReadOptions(use_threads=False)
        ).read_all()

    def discard(self, names: Iterable[str]) -> None:
        for name in names:
            self.fs.rm_file(self.path(name))
