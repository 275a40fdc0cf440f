"""Where stages run and what they may use: an executor, scratch space, and a memory budget.

A stage's task reads from scratch space and writes to it under a fixed name, so any executor can run
it, and can run it again.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import fsspec
import pyarrow as pa

from ngramdb.config import MIN_MEMORY, parse_size
from ngramdb.database.connection import connect
from ngramdb.progress import Progress

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_MB = 10**6


@dataclass(frozen=True)
class Budget:
    memory: int
    threads: int

    @classmethod
    def of(cls, memory: str | int | None) -> "Budget":
        with connect() as connection:  # DuckDB's own defaults already follow a container's limits
            query = (
                "SELECT parse_formatted_bytes(current_setting('memory_limit')), current_setting('threads')"
            )
            machine, cores = connection.exec_driver_sql(query).one()
        if hasattr(os, "sched_getaffinity"):
            cores = min(cores, len(os.sched_getaffinity(0)))
        size = parse_size(memory) if memory else max(MIN_MEMORY, machine * 3 // 4)
        return cls(size, max(1, min(cores, (size - 300 * _MB) // (300 * _MB))))

    def part_size(self, tokens: int, order: int) -> int:
        """Tokens in a part: few, to stay in the CPU's cache, but more where the parts would be many."""
        most = (self.memory - 300 * _MB) // self.threads // (150 + 15 * order)
        return min(most, max(500_000, tokens // 250))

    def duckdb(self, folder: Path) -> dict[str, Any]:
        """DuckDB's settings. It only streams rows here, and gains nothing from more than a small buffer."""
        limit = min((self.memory - 200 * _MB) // 2, 100 * _MB * (1 + self.threads))
        return {"memory_limit": f"{limit}B", "threads": self.threads, "temp_directory": folder / "spill"}


def pack(table: pa.Table, compression: str | None = None) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    options = pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    with pa.ipc.new_stream(sink, table.schema, options=options) as writer:
        writer.write_table(table)
    return sink.getvalue()


class Scratch:
    """A folder, local or remote, that every worker can reach."""

    def __init__(self, url: str | Path) -> None:
        if isinstance(url, Path):
            self.fs, self.root = fsspec.filesystem("file"), str(url)
        else:
            self.fs, self.root = fsspec.url_to_fs(url)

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


@dataclass(frozen=True)
class Workers:
    executor: Executor
    scratch: Scratch
    budget: Budget
    progress: Progress

    def map(self, stage: str, work: Callable[[Task], Outcome], tasks: Iterable[Task]) -> Iterator[Outcome]:
        """Each task's outcome, in the order of the tasks."""
        tasks = list(tasks)
        self.progress(stage, 0, len(tasks))
        for done, outcome in enumerate(self.executor.map(work, tasks), 1):
            self.progress(stage, done, len(tasks))
            yield outcome
        pa.default_memory_pool().release_unused()


@contextmanager
def threads(folder: Path, budget: Budget, progress: Progress | None) -> Iterator[Workers]:
    """Workers in this process. NumPy, Arrow and DuckDB release the GIL, so threads use every core."""
    executor = ThreadPoolExecutor(budget.threads, "ngramdb")
    try:
        yield Workers(executor, Scratch(folder), budget, progress or (lambda *_: None))
    finally:  # After a failure, a task still running stops when it finds its scratch folder gone.
        executor.shutdown(wait=False, cancel_futures=True)
