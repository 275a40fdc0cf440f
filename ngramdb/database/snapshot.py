"""A private copy of a store, in the newest format: what a rebuild reads, and what a write starts from."""

from collections.abc import Collection
from pathlib import Path

import sqlalchemy as sa

from ngramdb.database import schema
from ngramdb.database.connection import attach, copy_store, quoted
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp


def take(connection: sa.Connection, files: Files, folder: Path) -> Stamp:
    """Attach a copy of the store as `ngramdb_old`, with its log replayed, and use it."""
    copy = folder / "old.duckdb"
    stamp = copy_store(files, copy)
    try:
        attach(connection, copy, "ngramdb_old", write=True)
    except NgramdbError as error:
        raise NgramdbError(str(error).replace(str(copy), str(files.store))) from error
    if schema.check_format(connection, files.store) != schema.FORMAT:
        schema.migrate(connection)
    return stamp


def carry_over(connection: sa.Connection, emptied: Collection[str]) -> None:
    """Copy all that `ngramdb_old` holds into `ngramdb_new`, but for the rows of the `emptied` tables."""
    connection.exec_driver_sql("COPY FROM DATABASE ngramdb_old TO ngramdb_new (SCHEMA)")
    for owner, table, refers_to_itself in connection.execute(_TABLES).all():
        if owner == "main" and table in emptied:
            continue
        name = ".".join(quoted(part, '"') for part in (owner, table))
        stored = connection.execute(_STORED_COLUMNS, {"name": f"ngramdb_old.{name}"}).scalars().all()
        if not stored:
            continue
        columns = ", ".join(quoted(column, '"') for column in stored)
        copy = f"INSERT INTO ngramdb_new.{name} ({columns}) SELECT {columns} FROM ngramdb_old.{name}"
        if refers_to_itself:  # DuckDB accepts a row only once the row that it refers to is there
            for (row,) in connection.exec_driver_sql(
                f"SELECT rowid FROM ngramdb_old.{name} ORDER BY 1"
            ).all():
                connection.exec_driver_sql(f"{copy} WHERE rowid = {row}")
        else:
            connection.exec_driver_sql(copy)


# In the order of creation, which puts a table after those that its foreign keys refer to.
_TABLES = sa.text("""
    SELECT schema_name, table_name, table_oid IN (
        SELECT table_oid FROM duckdb_constraints() WHERE referenced_table = table_name
    )
    FROM duckdb_tables() WHERE database_name = 'ngramdb_new' ORDER BY table_oid
""")

# Generated columns have no storage, and take no values.
_STORED_COLUMNS = sa.text("SELECT DISTINCT column_name FROM pragma_storage_info(:name)")
