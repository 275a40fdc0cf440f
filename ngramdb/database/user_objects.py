"""Bringing all that the user made in a store into the new file that replaces it."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager

import duckdb
import sqlalchemy as sa

from ngramdb.database.connection import quoted, reason
from ngramdb.errors import NgramdbError
from ngramdb.files import Files

#: What DuckDB raises for a definition or a row, as against a lack of space or memory.
_REJECTIONS = (duckdb.ProgrammingError, duckdb.IntegrityError, duckdb.DataError, duckdb.DependencyException)

# In the order of creation, which puts a table after those that its foreign keys refer to.
_TABLES = sa.text("""
    SELECT schema_name, table_name, table_oid, table_oid IN (
        SELECT table_oid FROM duckdb_constraints() WHERE lower(referenced_table) = lower(table_name)
    )
    FROM duckdb_tables() WHERE database_name = 'ngramdb_new' ORDER BY table_oid
""")
_COLUMNS = sa.text("""
    SELECT column_name, column_default IS NOT NULL FROM duckdb_columns()
    WHERE database_name = :name AND table_oid = :oid ORDER BY column_index
""")
_SCHEMAS = sa.text("SELECT schema_name FROM duckdb_schemas() WHERE database_name = :name")


def carry_over(connection: sa.Connection, files: Files, emptied: Collection[str]) -> None:
    """Copy `ngramdb_old` into `ngramdb_new`, but for the rows of the `emptied` tables, and detach it."""
    try:
        new = _copy_definitions(connection, files)
        tables = connection.execute(_TABLES).all()
        with _renamed(connection, "ngramdb_new", new):
            for schema, table, oid, refers_to_itself in tables:
                if schema != "main" or table.lower() not in emptied:  # DuckDB's names ignore case
                    _look_names_up_in(connection, new, schema)
                    _copy_rows(connection, new, _name(schema, table), oid, one_by_one=refers_to_itself)
    except sa.exc.DBAPIError as error:
        if not isinstance(error.orig, _REJECTIONS):
            raise
        raise NgramdbError(
            f"{files.store.name} was left as it was, since something that you made in it cannot be copied "
            f"({reason(error)[:300]}); mend or drop that in a DuckDB client"
        ) from error
    connection.exec_driver_sql("USE ngramdb_new; DETACH ngramdb_old")


def _copy_definitions(connection: sa.Connection, files: Files) -> str:
    """Returns the name under which the definitions expect to find their database."""

    def copy(old: str) -> None:
        # A CHECK or a DEFAULT can name a macro before the new file has it, but the old file has them all.
        with _renamed(connection, "ngramdb_old", old):
            _look_names_up_in(connection, old, "main")
            connection.exec_driver_sql(f"COPY FROM DATABASE {_name(old)} TO ngramdb_new (SCHEMA)")

    try:
        copy("ngramdb_old")
    except sa.exc.DBAPIError as error:
        if not isinstance(error.orig, _REJECTIONS):
            raise
        # A definition may use the name that the store had in the user's client: by default, its stem.
        missing = re.search('Catalog "(.+?)" does not exist', reason(error))
        alias = missing[1] if missing else files.store.name.lstrip(".").partition(".")[0]
        copy(alias)
        return alias
    return "ngramdb_new"


@contextmanager
def _renamed(connection: sa.Connection, database: str, alias: str) -> Iterator[None]:
    def rename(before: str, after: str) -> None:
        if before != after:
            connection.exec_driver_sql(
                f"USE memory; ALTER DATABASE {_name(before)} SET ALIAS TO {_name(after)}"
            )

    rename(database, alias)
    yield
    rename(alias, database)


def _look_names_up_in(connection: sa.Connection, database: str, first: str) -> None:
    schemas = sorted(connection.scalars(_SCHEMAS, {"name": database}), key=lambda schema: schema != first)
    connection.exec_driver_sql(
        f"SET search_path = {quoted(','.join(_name(database, each) for each in schemas))}"
    )


def _copy_rows(connection: sa.Connection, new: str, table: str, oid: int, *, one_by_one: bool) -> None:
    source, target = f"ngramdb_old.{table}", f"{_name(new)}.{table}"
    columns = ", ".join(
        _name(column)
        for column, has_expression in connection.execute(_COLUMNS, {"name": new, "oid": oid}).all()
        if not (has_expression and _is_generated(connection, target, column))
    )
    copy = f"INSERT INTO {target} ({columns}) SELECT {columns} FROM {source}"
    if one_by_one:  # DuckDB accepts a row only once the row that it refers to is there
        for (row,) in connection.exec_driver_sql(f"SELECT rowid FROM {source} ORDER BY 1").all():
            connection.exec_driver_sql(f"{copy} WHERE rowid = {row}")
    else:
        connection.exec_driver_sql(copy)


def _is_generated(connection: sa.Connection, table: str, column: str) -> bool:
    """DuckDB's catalogue shows a generated column just as it does one with a default."""
    try:
        connection.exec_driver_sql(f"INSERT INTO {table} ({_name(column)}) SELECT NULL WHERE false")
    except sa.exc.DBAPIError as error:
        if "generated column" in reason(error):
            return True
        raise
    return False


def _name(*parts: str) -> str:
    return ".".join(quoted(part, '"') for part in parts)
