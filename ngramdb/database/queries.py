"""Read-only questions to the store: users' SQL, and `info`."""

import re
import tempfile
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import duckdb
import sqlalchemy as sa

from ngramdb.database import catalogue, frames, schema, snapshot
from ngramdb.database.connection import DATABASE_ERRORS, attach, connect, is_damage, quoted, reason
from ngramdb.database.frames import Result as Result
from ngramdb.errors import NgramdbError
from ngramdb.files import Files

Parameters = Sequence[Any] | Mapping[str, Any]

_FETCH = 10_000


@contextmanager
def reading(files: Files, others: Sequence[Path] = ()) -> Iterator[sa.Connection]:
    """A connection that can neither change the store nor touch another file."""
    with tempfile.TemporaryDirectory(prefix="ngramdb-") as spill, connect(temp_directory=spill) as connection:
        attach(connection, files.store, "ngramdb_store")
        if not schema.is_readable(schema.check_format(connection, files.store)):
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
    return frames.from_pages(next(pages), pages)


def _numbered(query: str, values: Mapping[str, Any]) -> tuple[str, list[Any]]:
    """A query with DuckDB's `$1` for each `:name`, and the values in that order.

    DuckDB's lexer tells which colons are inside strings and comments. It counts in bytes.
    """
    token_starts = {start for start, _ in duckdb.tokenize(query)}
    numbers: dict[str, int] = {}

    def replace(match: re.Match[str]) -> str:
        if match[1] not in values or len(query[: match.start()].encode()) not in token_starts:
            return match[0]
        return f"${numbers.setdefault(match[1], len(numbers) + 1)}"

    return re.sub(r"(?<![:\w]):(\w+)", replace, query), [values[name] for name in numbers]


def _pages(
    files: Files, query: str, parameters: Parameters | None, others: Sequence[Path]
) -> Generator[Sequence[Any]]:
    """The column names, then pages of rows."""
    with reading(files, others) as connection:
        catalogue.refresh_macros(connection, temporary=True)
        try:
            if isinstance(parameters, Mapping):
                query, parameters = _numbered(query, parameters)
            result = connection.exec_driver_sql(query, tuple(parameters or ()))
            yield list(result.keys()) if result.returns_rows else []
            if result.returns_rows:
                yield from result.partitions(_FETCH)
        except (*DATABASE_ERRORS, sa.exc.StatementError) as error:
            if is_damage(error):
                raise
            message = reason(error)
            if "read-only mode" in message or "disabled by configuration" in message:
                message = "sql only reads the store, and any given with --attach; else use a DuckDB client"
            elif "ngramdb_other_" in message and "Function" in message:
                message = "an attached store shows its tables alone; for its macros, name it with --store"
            elif message.startswith(
                "INTERRUPT"
            ):  # a thread that fails stops the others, which may tell first
                message = "the query failed on a later row, and DuckDB lost the cause; run it again to see it"
            raise NgramdbError(message) from error


def info(files: Files) -> dict[str, Any]:
    with reading(files) as connection:
        settings = catalogue.read_settings(connection)
        tables = [schema.count_table(n) for n in range(1, settings.order + 1)]
        return {
            "store": str(files.store),
            "format": schema.read_format(connection),
            "order": settings.order,
            "tokens": settings.tokens,
            "min_count": settings.min_count.plain(settings.order),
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
