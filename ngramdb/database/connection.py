"""Connections to DuckDB files.

Each is a private in-memory database with the file attached. Connecting by path would share one cached
database across the process, which goes on showing the old file after a new one is renamed into place.
"""

import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import duckdb
import sqlalchemy as sa

from ngramdb.errors import NgramdbError
from ngramdb.files import Files

#: Files in this storage format open in every DuckDB from 1.4 on.
STORAGE_VERSION = "v1.4.0"
LOCK_WAIT_SECONDS = 5.0

DATABASE_ERRORS = (sa.exc.DBAPIError, duckdb.Error)

_DAMAGE = re.compile(
    "Corrupt database file|Could not read (enough|all) bytes|Serialization Error: Failed to deserialize"
)
_HEADER_BYTES = 3 * 4096
_USED_BYTES = sa.text(
    "SELECT used_blocks * block_size FROM pragma_database_size() WHERE database_name = :name"
)


def quoted(text: object, mark: str = "'") -> str:
    """A literal or a name, for the statements in which DuckDB binds no values."""
    return mark + str(text).replace(mark, mark * 2) + mark


def reason(error: Exception) -> str:
    """What DuckDB said, on one line."""
    return " ".join(str(getattr(error, "orig", error)).split("\n\nLINE")[0].split())


def damaged(cause: str, name: object = "the store") -> NgramdbError:
    return NgramdbError(
        f"{name} is damaged or cut short ({cause[:300]}); "
        "restore it from a backup, or delete it and ingest its sources again"
    )


def is_damage(error: Exception) -> bool:
    """Whether DuckDB found a file corrupt. Its error's class does not tell, least of all through Arrow."""
    return bool(_DAMAGE.search(reason(error)))


@contextmanager
def connect(**settings: Any) -> Iterator[sa.Connection]:
    """A connection with no file attached yet, on which each statement commits by itself.

    Ctrl-C and a damaged file can end any statement, so both are recognised here.
    """
    engine = sa.create_engine("duckdb:///:memory:", poolclass=sa.NullPool, isolation_level="AUTOCOMMIT")
    try:
        with ExitStack() as cleanup, engine.connect() as connection:
            connection.info["cleanup"] = cleanup
            for name, value in {
                "autoinstall_known_extensions": False,
                "enable_progress_bar": False,
                **settings,
            }.items():
                connection.exec_driver_sql(f"SET {name} = {quoted(value)}")
            driver: Any = connection.connection.driver_connection
            try:
                yield connection
            finally:  # After Ctrl-C, DuckDB's threads go on with the query, and closing would wait for them.
                with suppress(duckdb.ConnectionException):
                    driver.interrupt()
    except Exception as error:
        if _is_interrupt(error):
            raise KeyboardInterrupt from None
        if isinstance(error, (OSError, *DATABASE_ERRORS)) and is_damage(error):
            raise damaged(reason(error)) from error
        raise


def _is_interrupt(error: BaseException | None) -> bool:
    """DuckDB turns Ctrl-C into an error of its own, which the code above it may have wrapped again."""
    while error:
        is_duckdbs = type(error) is RuntimeError and str(error) == "Query interrupted"
        if is_duckdbs or isinstance(error, KeyboardInterrupt):
            return True
        error = error.__cause__ or error.__context__
    return False


@contextmanager
def memory_limit(connection: sa.Connection, size: int) -> Iterator[None]:
    """Let DuckDB use `size` bytes for a while. After a failure the limit stays, as the job is over."""
    before = connection.exec_driver_sql("SELECT current_setting('memory_limit')").scalar()
    connection.exec_driver_sql(f"SET memory_limit = '{size}B'")
    yield
    connection.exec_driver_sql(f"SET memory_limit = {quoted(before)}")


def database_folder(connection: sa.Connection, folder: Path) -> Path:
    """`folder`, if DuckDB can write a database there, or else a private one for this connection.

    DuckDB takes a `?` to start a URL's query, and so puts its log in a folder that does not exist.
    """
    if "?" not in str(folder.resolve()):
        return folder
    if "folder" not in connection.info:
        temporary = tempfile.TemporaryDirectory(prefix="ngramdb-")
        connection.info["folder"] = connection.info["cleanup"].enter_context(temporary)
    return Path(connection.info["folder"])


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
            if is_damage(error):
                raise damaged(reason(error), path) from error
            if isinstance(getattr(error, "orig", error), duckdb.OutOfMemoryException):
                raise
            if "set lock" not in reason(error) and "file handle conflict" not in reason(error):
                raise NgramdbError(
                    f"this is not a store that can be opened ({reason(error)}); "
                    "ingest it if it is text, restore it from a backup, or name another file with --store"
                ) from error
            if time.monotonic() > deadline:
                raise NgramdbError(
                    f"{path} is held open by another DuckDB connection; close that, and try again"
                ) from error
            time.sleep(0.05)
    # DuckDB would notice only on reading a missing block, and many queries read none.
    needed = connection.scalar(_USED_BYTES, {"name": name})
    if needed and path.stat().st_size < needed + _HEADER_BYTES and not Files(path).wal.exists():
        raise damaged(f"it has {path.stat().st_size:,} of its {needed + _HEADER_BYTES:,} bytes", path)
    if use:
        connection.exec_driver_sql(f"USE {name}")
