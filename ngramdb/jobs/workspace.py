"""A job's private folder, and the lock that gives it to one job at a time."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from ngramdb.database.connection import attach, connect, database_folder
from ngramdb.files import sync
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.workers import Workers, threads
from ngramdb.progress import Progress


@dataclass(frozen=True)
class Workspace:
    """A private folder, with a connection and threads that keep their working files in it."""

    folder: Path
    connection: sa.Connection
    workers: Workers

    @property
    def store(self) -> Path:
        return self.folder / "new.duckdb"

    @property
    def index(self) -> Path:
        return self.folder / "new.index"

    @property
    def _store_while_open(self) -> Path:
        return database_folder(self.connection, self.folder) / self.store.name

    def open_store(self) -> None:
        attach(self.connection, self._store_while_open, "ngramdb_new", write=True)

    def detach_store(self) -> None:
        """Write the store out, which frees the memory that its tables hold."""
        self.connection.exec_driver_sql("CHECKPOINT ngramdb_new; USE memory; DETACH ngramdb_new")

    def close_store(self) -> None:
        self.detach_store()
        shutil.move(self._store_while_open, self.store)
        sync(self.store)


@contextmanager
def private_workspace(parent: Path, budget: Budget, progress: Progress | None) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix=".ngramdb-", dir=parent, ignore_cleanup_errors=True) as name:
        folder = Path(name)
        with connect(**budget.duckdb(folder)) as connection, threads(folder, budget, progress) as workers:
            yield Workspace(folder, connection, workers)


@contextmanager
def exclusive(folder: Path, progress: Progress | None) -> Iterator[None]:
    """Take a turn with a work folder, and clear whatever a killed run left in it."""
    lock = FileLock(f"{folder}.lock", mode=0o666)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        if progress:
            progress("wait for another writer", 0, 1)
        lock.acquire()
    try:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(0o700, exist_ok=True)
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
