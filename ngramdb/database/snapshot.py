"""A private copy of a store, in the newest format: what a rebuild reads, and what a write starts from."""

import subprocess
import sys
from pathlib import Path

import sqlalchemy as sa

from ngramdb.database import schema
from ngramdb.database.connection import attach, database_folder
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp


def take(connection: sa.Connection, files: Files, folder: Path) -> Stamp:
    """Attach a copy of the store as `ngramdb_old`, with its log replayed, and use it."""
    copy = database_folder(connection, folder) / "old.duckdb"
    stamp = _copy_store(files, copy)
    try:
        attach(connection, copy, "ngramdb_old", write=True)
    except NgramdbError as error:
        raise NgramdbError(str(error).replace(str(copy), str(files.store))) from error
    if schema.check_format(connection, files.store) != schema.FORMAT:
        schema.migrate(connection)
    return stamp


def _copy_store(files: Files, target: Path) -> Stamp:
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
