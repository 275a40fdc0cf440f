"""What a store says of itself: its settings, its sources, and each source's tokens."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime

import sqlalchemy as sa

from ngramdb.database.schema import count_table, create_macros, table_names
from ngramdb.min_count import MinCount
from ngramdb.options import MAX_ORDER
from ngramdb.text.tokenisers import TOKENISERS


@dataclass(frozen=True)
class Settings:
    order: int = 4
    tokens: str = "word"
    min_count: MinCount = field(default_factory=MinCount)
    #: A copy made for sharing keeps no source's tokens, so it cannot be recounted.
    counts_only: bool = False
    #: Of the counts as ingestion left them. The tables give another once they are edited.
    digest: str = ""


@dataclass(frozen=True)
class Source:
    name: str
    path: str  # relative to the store's folder
    files: int
    records: int
    tokens: int
    unit: str
    sample: float
    seed: int
    ingested_at: datetime  # UTC


_settings = sa.table("ngramdb_settings", *(sa.column(each.name) for each in fields(Settings)))
_sources = sa.table("sources", *(sa.column(each.name) for each in fields(Source)))
_tokens = sa.table("ngramdb_tokens", *map(sa.column, ("source", "block", "piece", "data")))


def read_settings(connection: sa.Connection) -> Settings:
    row = connection.exec_driver_sql("FROM ngramdb_settings").mappings().one()
    # Format 0001, which is read as it is, has no `min_counts`.
    min_count = MinCount.of(row.get("min_counts") or [row["min_count"]])
    return Settings(row["order"], row["tokens"], min_count, row["counts_only"], row["digest"])


def read_sources(connection: sa.Connection) -> list[Source]:
    return [Source(*row) for row in connection.execute(sa.select(_sources).order_by(_sources.c.name))]


def refresh_macros(connection: sa.Connection, *, temporary: bool = False) -> None:
    """Replace the macros that an older ngramdb stored. A new store, with no settings yet, has none."""
    with suppress(sa.exc.ProgrammingError):  # they cannot be made if a count table was dropped
        for row in connection.execute(sa.select(_settings)).all():
            create_macros(connection, row.order, TOKENISERS[row.tokens], temporary=temporary)


def has_added_values(connection: sa.Connection) -> bool:
    """Whether the user has filled a column of their own in `sources` or in a count table."""
    tables = map(count_table, range(1, read_settings(connection).order + 1))
    ours = {"sources": _sources.c.keys(), **{table: ["context", "next_word", "count"] for table in tables}}
    return any(
        connection.scalar(sa.select(sa.func.count(sa.column(name))).select_from(sa.table(table)))
        for table in table_names(connection).intersection(ours)
        for name in list(connection.exec_driver_sql(f"FROM {table} LIMIT 0").keys())
        if name.lower() not in ours[table]
    )


def read_blocks(connection: sa.Connection, source: str) -> Iterator[bytes]:
    """A source's token blocks, in order."""
    own = sa.select(_tokens.c.block).where(_tokens.c.source == source)
    for block in sorted(connection.execute(own.distinct()).scalars()):
        pieces = (
            own.with_only_columns(_tokens.c.data).where(_tokens.c.block == block).order_by(_tokens.c.piece)
        )
        yield b"".join(connection.execute(pieces).scalars())


def write(connection: sa.Connection, settings: Settings, sources: list[Source]) -> None:
    connection.execute(
        sa.insert(_settings).values(asdict(settings) | {"min_count": settings.min_count.at(1)})
    )
    if isinstance(thresholds := settings.min_count.plain(MAX_ORDER), list):
        connection.execute(sa.text("UPDATE ngramdb_settings SET min_counts = :given"), {"given": thresholds})
    for source in sources:
        connection.execute(sa.insert(_sources).values(asdict(source)))
