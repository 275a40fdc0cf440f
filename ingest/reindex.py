"""In: a store's tables, perhaps edited in SQL. Out: their index, the same that ingestion would write.

DuckDB does the joining and sorting, and spills to disk when it must.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ngramdb.database import catalogue, schema, snapshot
from ngramdb.database.connection import quoted, reason
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, copy_access, sync
from ngramdb.index import current
from ngramdb.index.arrays import TEXT
from ngramdb.index.trie import Index
from ngramdb.ingest.assemble import assemble
from ngramdb.ingest.publish import Workshop, exclusive, explained, workshop
from ngramdb.ingest.slabs import Slab, Trie
from ngramdb.ingest.workers import Budget
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import CHAR, TOKENISERS, Tokeniser

_SLAB = 500_000


class BadTables(NgramdbError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}; mend that in SQL, or recount with: ngramdb ingest --discard-edits")


def rebuild(files: Files, memory: str | int | None, progress: Progress | None) -> Index:
    """Put a current index beside the store, or in the user's cache when its folder is read-only."""
    beside = os.access(files.store.parent, os.W_OK) and files.store.parent.stat().st_mode & 0o222
    target = files.index if beside else files.cached_index
    work = files.rebuild if beside else target.with_suffix(".rebuild")
    with explained(target):
        target.parent.mkdir(0o700, parents=True, exist_ok=True)
        with exclusive(work, progress):
            if index := current.find(files, files.stamp()):  # made by the process that we waited for
                return index
            with workshop(work, Budget.of(memory), progress) as shop:
                stamp = snapshot.take(shop.connection, files, shop.folder)
                index = from_tables(shop, shop.index)
                current.bind(shop.index, index, stamp)
                sync(shop.index)
                copy_access(files.store, shop.index)
                if files.stamp() == stamp:
                    shop.index.replace(target)
                return index


def from_tables(shop: Workshop, path: Path) -> Index:
    """Index the workshop's private copy of the store."""
    connection, workers = shop.connection, shop.workers
    settings = catalogue.read_settings(connection)
    order, tokeniser = settings.order, TOKENISERS[settings.tokens]
    _limit(shop, sorts=True)
    try:
        for n in range(order + 1):
            workers.progress("rebuild the index", n, 2 * order + 2)
            _parse(connection, n, tokeniser)
        tokens = " UNION ALL ".join(f"SELECT unnest(tokens) FROM parsed_{n}" for n in range(1, order + 1))
        connection.exec_driver_sql(_VOCABULARY.format(tokens=tokens))
        vocabulary = pa.Table.from_batches(_batches(connection, _SPELLING))
        levels = []
        for n in range(order, -1, -1):
            workers.progress("rebuild the index", 2 * order + 1 - n, 2 * order + 2)
            levels.append(_level(shop, n, order))
        pruned_spectra = np.zeros((order, 4), np.int64)
        for n, weight, grams in connection.exec_driver_sql(
            "SELECT n, weight, grams FROM ngramdb_pruned_weights"
        ):
            pruned_spectra[n - 1, weight - 1] = grams
    except sa.exc.ProgrammingError as error:
        raise BadTables(f"the store's tables cannot be read ({reason(error)})") from error
    connection.exec_driver_sql("DROP TABLE level_0; DROP TABLE numbered")
    _limit(shop, sorts=False)
    words, usual = (vocabulary[name].combine_chunks().cast(TEXT) for name in ("word", "form"))
    return assemble(path, Trie(words, usual, levels[::-1], pruned_spectra), tokeniser, workers)


def _limit(shop: Workshop, *, sorts: bool) -> None:
    limit = shop.workers.budget.duckdb(shop.folder, sorts=sorts)["memory_limit"]
    shop.connection.exec_driver_sql(f"SET memory_limit = {quoted(limit)}")


def _parse(connection: sa.Connection, n: int, tokeniser: Tokeniser) -> None:
    """A view of the rows about n-grams, from the count table and the side tables, each with its tokens."""
    split = _CHARS if tokeniser is CHAR else "string_split({0}, ' ')"
    tokens = "[next_word]" if n == 1 else f"list_append({split.format('context')}, next_word)"
    rows = _PRUNED_ROWS.format(n=n, tokens=split.format("context") if n else "[]::VARCHAR[]")
    if n:
        table = schema.count_table(n)
        bad = connection.exec_driver_sql(_BAD_ROW.format(table=table, tokens=tokens, n=n)).first()
        if bad:
            raise BadTables(
                f"{table} has the row {tuple(bad)}, but needs {n - 1} tokens of context, "
                "one next word, and a count from 0 to 10^12"
            )
        rows += _COUNT_ROWS.format(table=table, tokens=tokens, n=n)
    connection.exec_driver_sql(f"CREATE TEMP VIEW parsed_{n} AS {rows}")


def _level(shop: Workshop, n: int, order: int) -> list[Slab]:
    """Level n: the table's own rows, with what the level below says of their next and previous words."""
    connection = shop.connection

    def ids(pattern: str, first: int = 1) -> str:
        return "".join(pattern.format(at=at, source=at + first - 1) for at in range(1, n + 1))

    joins = ids(" JOIN numbered AS t{at} ON t{at}.word = tokens[{at}]")
    rows = [f"SELECT {ids('t{at}.id AS w{at}, ')} parsed.* EXCLUDE tokens FROM parsed_{n} AS parsed {joins}"]
    if n < order:
        rows.append(f"SELECT {ids('w{at}, ')} 1 AS fanout FROM level_{n + 1}")
    if 0 < n < order:
        ending = ids("w{source} AS w{at}, ", first=2)
        rows.append(
            f"SELECT {ending} 1 AS extensions, counts - 1 AS repeats FROM level_{n + 1} WHERE counts > 0"
        )
    if n == 1:
        rows.append("SELECT id AS w1, 1 AS pinned FROM numbered")
    connection.exec_driver_sql(_LEVEL.format(n=n, ids=ids("w{at}, "), rows=" UNION ALL BY NAME ".join(rows)))
    connection.exec_driver_sql(f"DROP TABLE IF EXISTS level_{n + 1}; DROP VIEW parsed_{n}")

    words = f"w{n} AS words," if n else ""
    query = f"SELECT {words} {_SLAB_COLUMNS} FROM level_{n} ORDER BY {ids('w{at}, ')} counts"
    return [
        Slab.save(
            shop.workers.scratch,
            f"level-{n}-{at}",
            {name: rows[name].to_numpy() for name in rows.column_names},
        )
        for at, rows in enumerate(_batches(connection, query))
    ]


def _batches(connection: sa.Connection, query: str) -> Iterator[pa.RecordBatch]:
    driver: Any = connection.connection.driver_connection
    yield from driver.execute(query).to_arrow_reader(_SLAB)


# A character context: the start marker or not, then characters, with literal markers escaped.
_CHARS = r"""
    list_concat(
        CASE WHEN starts_with({0}, '<s>') THEN ['<s>'] END,
        {0}.regexp_replace('^<s>', '').regexp_replace('\\(\\*</?s>)', '\1', 'g').regexp_extract_all('(?s:.)')
    )"""
_BAD_ROW = """
    SELECT context, next_word, count FROM {table}
    WHERE (len({tokens}) = {n} AND next_word NOT IN ('', '<s>') AND count BETWEEN 0 AND 1e12
           AND (context = '') = ({n} = 1)) IS NOT TRUE
    LIMIT 1
"""
_PRUNED_ROWS = """
    SELECT {tokens} AS tokens, 0 AS counts, lost_count, lost_weight, 0 AS repeats,
           0 AS fanout, 0 AS extensions, 0 AS pinned
    FROM ngramdb_pruned WHERE n = {n} + 1
"""
_COUNT_ROWS = """
    UNION ALL SELECT {tokens}, count, 0, 0, 0, 0, 0, 0 FROM {table} WHERE count > 0
    UNION ALL SELECT {tokens}, 0, 0, 0, lost_repeats, 0, 0, 0 FROM ngramdb_pruned_repeats WHERE n = {n}
"""
_VOCABULARY = """
    CREATE TEMP TABLE numbered AS
    SELECT word, (row_number() OVER (ORDER BY word) - 1)::UINTEGER AS id
    FROM (SELECT DISTINCT word FROM ({tokens} UNION ALL VALUES ('<s>'), ('</s>')) AS tokens(word))
"""
_SPELLING = """
    SELECT word, coalesce(min(form), '') AS form FROM numbered LEFT JOIN ngramdb_forms USING (word)
    GROUP BY word ORDER BY word
"""
# A weight counts the distinct words before an n-gram, plus its occurrences that no longer row accounts
# for. That is all of them at the highest order and after <s>, and it lets a row added by hand take effect.
_LEVEL = """
    CREATE TEMP TABLE level_{n} AS
    SELECT {ids} counts, fanout, lost_count, lost_weight,
           least(counts, greatest(counts - repeats, extensions, 1)) AS weights
    FROM (
        SELECT {ids} coalesce(sum(COLUMNS('counts|fanout|lost|repeats|extensions|pinned')), 0)::BIGINT
        FROM ({rows}) GROUP BY ALL
    )
    WHERE counts + fanout + lost_count + pinned > 0
"""
_SLAB_COLUMNS = "counts, weights, fanout, lost_count, lost_weight"
