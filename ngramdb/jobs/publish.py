"""A write builds a whole new store aside and renames it into place.

Readers carry on with the old file, and a failure at any point leaves that file as it was.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa
from filelock import FileLock, Timeout

from ngramdb.database import schema, snapshot
from ngramdb.database.connection import DATABASE_ERRORS, attach, connect, reason
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp, copy_access, stamp_of, sync
from ngramdb.index import current
from ngramdb.index.index import Index
from ngramdb.jobs.workers import Budget, Workers, threads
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

    def open_store(self) -> None:
        attach(self.connection, self.store, "ngramdb_new", write=True)

    def close_store(self) -> None:
        self.connection.exec_driver_sql("CHECKPOINT ngramdb_new; USE memory; DETACH ngramdb_new")
        sync(self.store)


@contextmanager
def translate_errors(target: Path) -> Iterator[None]:
    """Turn the machine's failures into ours."""
    try:
        yield
    except (OSError, MemoryError, *DATABASE_ERRORS) as error:
        said = reason(error) or "out of memory"
        if "Query interrupted" in said or "INTERRUPT" in said:
            raise KeyboardInterrupt from error
        remedy = (
            "change --memory"
            if "out of memory" in said.lower()
            else "check the free space and the permissions"
        )
        raise NgramdbError(f"{target.name} was left as it was ({said[:300]}); {remedy}") from error
    except RuntimeError as error:
        if "Query interrupted" in str(error):  # how DuckDB reports Ctrl-C
            raise KeyboardInterrupt from error
        raise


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


@contextmanager
def rewriting(files: Files, budget: Budget, progress: Progress | None) -> Iterator[tuple[Workspace, Stamp]]:
    """The only writer's workspace. If the store exists, the stamp is its own, and a copy of it is in use."""
    with translate_errors(files.store):
        files.store.parent.mkdir(parents=True, exist_ok=True)
        if files.store.exists() and not os.access(files.store, os.W_OK):
            raise NgramdbError(
                f"{files.store} is read-only; make it writable, or name another file with --store"
            )
        with exclusive(files.work, progress), private_workspace(files.work, budget, progress) as workspace:
            if not files.store.exists():
                files.wal.unlink(missing_ok=True)  # the log of a deleted store would corrupt the new one
                yield workspace, []
                return
            _hold(workspace.connection, files)
            if files.wal.exists():  # A killed client's edits go into the old file before it is replaced.
                workspace.connection.exec_driver_sql("USE memory; DETACH ngramdb_held")
                attach(workspace.connection, files.store, "ngramdb_held", write=True)
                workspace.connection.exec_driver_sql("CHECKPOINT; USE memory; DETACH ngramdb_held")
                _hold(workspace.connection, files)
            yield workspace, snapshot.take(workspace.connection, files, workspace.folder)


def _hold(connection: sa.Connection, files: Files) -> None:
    """A read lock lets readers in, and keeps out any client whose edits the rename would lose."""
    attach(connection, files.store, "ngramdb_held")
    schema.check_format(connection, files.store)


def publish(workspace: Workspace, index: Index, files: Files, stamp: Stamp) -> None:
    progress = workspace.workers.progress
    progress("publish", 0, 3)
    workspace.close_store()
    current.bind(workspace.index, index, stamp_of(str(workspace.store)))
    sync(workspace.index)
    if stamp:
        for path in (workspace.store, workspace.index):
            copy_access(files.store, path)
        # The lock belongs to the process, so a reader in another thread may have dropped it.
        workspace.connection.exec_driver_sql("DETACH ngramdb_held")
        _hold(workspace.connection, files)
    if files.stamp() != stamp:
        raise NgramdbError(f"{files.store} changed during this write, which was dropped; run it again")
    workspace.index.replace(files.next_index)
    progress("publish", 1, 3)
    workspace.store.replace(files.store)
    progress("publish", 2, 3)
    files.next_index.replace(files.index)
    sync(files.store.parent)
    files.cached_index.unlink(missing_ok=True)
    progress("publish", 3, 3)
