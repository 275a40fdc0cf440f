"""A write builds a whole new store aside and renames it into place.

Readers carry on with the old file, and a failure at any point leaves that file as it was.
"""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from ngramdb.database import schema, snapshot
from ngramdb.database.connection import attach, memory_limit
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp, copy_access, stamp_of, sync
from ngramdb.index import current
from ngramdb.index.index import Index
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.failures import translate_errors
from ngramdb.jobs.workspace import Workspace, exclusive, private_workspace
from ngramdb.permissions import Readers
from ngramdb.progress import Progress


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
            with memory_limit(workspace.connection, budget.duckdb_memory):  # a log can hold large tables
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


def publish(workspace: Workspace, index: Index, files: Files, stamp: Stamp, readers: Readers) -> None:
    """Put the workspace's store in place. `readers` are those of the text that is new to it."""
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
    for path in (workspace.store, workspace.index):
        readers.restrict(path)
    for path in (files.weights, files.shares, files.blocked):
        with suppress(FileNotFoundError, PermissionError):  # another account's file is theirs to set
            readers.restrict(path)
    _discard_search_cache(files)
    workspace.index.replace(files.next_index)
    progress("publish", 1, 3)
    workspace.store.replace(files.store)
    progress("publish", 2, 3)
    files.next_index.replace(files.index)
    _discard_search_cache(files)  # again, for one that was built meanwhile
    sync(files.store.parent)
    files.cached_index.unlink(missing_ok=True)
    progress("publish", 3, 3)


def _discard_search_cache(files: Files) -> None:
    """It holds the old text, and so may a build's folder. That goes first, so that no build can finish."""
    for folder in (files.corpus_work, files.in_cache(files.corpus_work)):
        shutil.rmtree(folder, ignore_errors=True)
    for path in (files.corpus, files.in_cache(files.corpus)):
        path.unlink(missing_ok=True)
