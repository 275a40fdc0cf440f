"""Read-only questions to the store: users' SQL, and `info`."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.result import IteratorResult, SimpleResultMetaData

from ngramdb.database import catalogue, schema, snapshot
from ngramdb.database.connection import DATABASE_ERRORS, attach, connect, quoted, reason
from ngramdb.errors import NgramdbError
from ngramdb.files import Files

Parameters = Sequence[Any] | Mapping[str, Any]
Result = sa.Result[*tuple[Any, ...]]

_FETCH = 10_000


@contextmanager
def reading(files: Files, others: Sequence[Path] = ()) -> Iterator[sa.Connection]:
    """A connection that can neither change the store nor touch another file."""
    with tempfile.TemporaryDirectory(prefix="ngramdb-") as spill, connect(temp_directory=spill) as connection:
        attach(connection, files.store, "ngramdb_store")
        if schema.check_format(connection, files.store) != schema.FORMAT:
            snapshot.take(connection, files, Path(spill))
        for number, other in enumerate(others):
            _show_tables(connection, other, f"ngramdb_other_{number}")
        connection.exec_driver_sql("SET enable_external_access = false; SET lock_configuration = true")
        yield connection


def _show_tables(connection: sa.Connection, path: Path, alias: str) -> None:
    """Another store's tables, under its file's stem. Not its macros, which would read this store's tables."""
    attach(connection, path, alias, use=False)
    stem = quoted(path.stem, '"')
    query = sa.text(
        "SELECT table_name FROM duckdb_tables() WHERE database_name = :alias AND schema_name = 'main'"
    )
    try:
        connection.exec_driver_sql(f"ATTACH ':memory:' AS {stem}")
    except DATABASE_ERRORS as error:
        raise NgramdbError(
            f"{path} cannot be attached as {stem}, as that name is taken; rename it"
        ) from error
    for name in connection.scalars(query, {"alias": alias}).all():
        table = quoted(name, '"')
        connection.exec_driver_sql(f"CREATE VIEW {stem}.{table} AS FROM {alias}.{table}")


def sql(files: Files, query: str, parameters: Parameters | None, others: Sequence[Path]) -> Result:
    """Rows stream from DuckDB. The store is let go after the last, so at once for a small result."""
    pages = _pages(files, query, parameters, others)
    names = next(pages)
    ahead = [next(pages, []), next(pages, [])]
    return IteratorResult(SimpleResultMetaData(names), chain.from_iterable(chain(ahead, pages)))


def _pages(
    files: Files, query: str, parameters: Parameters | None, others: Sequence[Path]
) -> Iterator[Sequence[Any]]:
    """The column names, then pages of rows."""
    with reading(files, others) as connection:
        try:
            if isinstance(parameters, Mapping):
                result = connection.execute(sa.text(query), parameters)
            else:
                result = connection.exec_driver_sql(query, tuple(parameters or ()))
            yield list(result.keys()) if result.returns_rows else []
            if result.returns_rows:
                yield from result.partitions(_FETCH)
        except (*DATABASE_ERRORS, sa.exc.StatementError) as error:
            said = reason(error)
            if "read-only mode" in said or "disabled by configuration" in said:
                said = "sql only reads the store, and any given with --attach; else use a DuckDB client"
            elif "ngramdb_other_" in said and "Function" in said:
                said = "an attached store shows its tables alone; for its macros, name it with --store"
            raise NgramdbError(said) from error


def info(files: Files) -> dict[str, Any]:
    with reading(files) as connection:
        settings = catalogue.read_settings(connection)
        tables = [schema.count_table(n) for n in range(1, settings.order + 1)]
        return {
            "store": str(files.store),
            "format": schema.FORMAT,
            "order": settings.order,
            "tokens": settings.tokens,
            "min_count": settings.min_count,
            "holds_text": not settings.counts_only,
            "sources": [asdict(source) for source in catalogue.read_sources(connection)],
            "rows": {
                name: connection.scalar(sa.select(sa.func.count()).select_from(sa.table(name)))
                for name in tables
            },
            "bytes": {
                name: path.stat().st_size if path.exists() else 0
                for name, path in (("store", files.store), ("index", files.index))
            },
        }
