"""Rows from a generator, as a SQLAlchemy `Result`.

SQLAlchemy's public way to a `Result` is a driver's cursor, so this is the least PEP 249 driver that has one.
"""

from collections.abc import Generator, Sequence
from itertools import chain, islice
from typing import Any

import duckdb
import sqlalchemy as sa
from sqlalchemy.dialects import registry
from sqlalchemy.engine.default import DefaultDialect


def from_pages(names: Sequence[str], pages: Generator[Sequence[Any]]) -> sa.Result[*tuple[Any, ...]]:
    """Two pages are read at once, so a small result's generator ends now. Closing a result ends it too."""
    cursor = _Cursor(names, pages)
    engine = sa.create_engine("ngramdb_rows://", creator=lambda: _Connection(cursor), poolclass=sa.NullPool)
    with engine.connect() as connection:
        return connection.exec_driver_sql("")


class _Cursor:
    rowcount = -1

    def __init__(self, names: Sequence[str], pages: Generator[Sequence[Any]]) -> None:
        self.description = [(name, None, None, None, None, None, None) for name in names]
        self._rows = chain.from_iterable(chain(list(islice(pages, 2)), pages))
        self.close = pages.close

    def execute(self, *_: Any) -> None:
        pass

    def fetchone(self) -> Any:
        return next(self._rows, None)

    def fetchmany(self, size: int = 1) -> list[Any]:
        return list(islice(self._rows, size))

    def fetchall(self) -> list[Any]:
        return list(self._rows)


class _Connection:
    def __init__(self, cursor: _Cursor) -> None:
        self._cursor = cursor

    def cursor(self) -> _Cursor:
        return self._cursor

    def rollback(self) -> None:
        pass

    def close(self) -> None:
        pass


class RowsDialect(DefaultDialect):
    name = "ngramdb_rows"
    supports_statement_cache = True

    @classmethod
    def import_dbapi(cls) -> Any:
        return duckdb


registry.register(RowsDialect.name, __name__, RowsDialect.__name__)
