"""Connections to DuckDB files.

Each is a private in-memory database with the file attached. Connecting by path would share one cached
database across the process, which goes on showing the old file after a new one is renamed into place.
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import sqlalchemy as sa

from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp

#: Files in this storage format open in every DuckDB from 1.4 on.
STORAGE_VERSION = "v1.4.0"
LOCK_WAIT_SECONDS = 5.0

DATABASE_ERRORS = (sa.exc.DBAPIError, duckdb.Error)


def quoted(text: object, mark: str = "'") -> str:
    """A literal or a name, for the statements in which DuckDB binds no values."""
    return mark + str(text).replace(mark, mark * 2) + mark


def reason(error: Exception) -> str:
    """What DuckDB said, on one line."""
    return " ".join(str(getattr(error, "orig", error)).split("\n\nLINE")[0].split())


@contextmanager
def connect(**settings: Any) -> Iterator[sa.Connection]:
    """A connection with no file attached yet, on which each statement commits by itself."""
    engine = sa.create_engine("duckdb:///:memory:", poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        for name, value in {
            "autoinstall_known_extensions": False,
            "enable_progress_bar": False,
            **settings,
        }.items():
            connection.exec_driver_sql(f"SET {name} = {quoted(value)}")
        yield connection


def attach(
    connection: sa.Connection, path: Path, name: str, *, write: bool = False, use: bool = True
) -> None:
    """Attach a file, waiting a little for another program to let go of it."""
    options = f"STORAGE_VERSION '{STORAGE_VERSION}'" if not path.exists() else "READ_WRITE"
    statement = f"ATTACH {quoted(path)} AS {name} (TYPE duckdb, {options if write else 'READ_ONLY'})"
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    while True:
        try:
            connection.exec_driver_sql(statement)
            break
        except DATABASE_ERRORS as error:
            if "set lock" not in reason(error) and "file handle conflict" not in reason(error):
                raise NgramdbError(
                    f"this is not a store that can be opened ({reason(error)}); "
                    "restore it from a backup, or name another file with --store"
                ) from error
            if time.monotonic() > deadline:
                raise NgramdbError(
                    f"{path} is held open by another DuckDB connection; close that, and try again"
                ) from error
            time.sleep(0.05)
    if use:
        connection.exec_driver_sql(f"USE {name}")


def copy_store(files: Files, target: Path) -> Stamp:
    """Copy the store with its write-ahead log, whoever holds it, and say which state was copied.

    Another process does it, because closing the file in this one would drop DuckDB's lock on it.
    """
    program = "import shutil, sys; shutil.copyfile(*sys.argv[1:])"
    log = Path(f"{target}.wal")
    while True:
        stamp = files.stamp()
        log.unlink(missing_ok=True)
        pairs = [(files.store, target), (files.wal, log)][: 1 + files.wal.exists()]
        runs = [
            subprocess.run([sys.executable, "-ISc", program, *pair], capture_output=True) for pair in pairs
        ]
        if files.stamp() == stamp:
            for run in runs:
                if run.returncode:
                    raise OSError(run.stderr.decode(errors="replace").strip().rpartition("\n")[2])
            return stamp
