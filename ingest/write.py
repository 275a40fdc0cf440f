"""In: the index just assembled, and its trie. Out: the store's count tables and side tables, sorted."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from ngramdb.database import schema
from ngramdb.database.catalogue import Source
from ngramdb.index.index import Index
from ngramdb.index.rows import ROWS, NgramDecoder, table_rows, unpack
from ngramdb.ingest.chunks import LOST, CountedTrie
from ngramdb.jobs.scratch import Scratch
from ngramdb.progress import Progress

_PIECE = 256
_TOKENS = pa.schema({"source": pa.string(), "block": pa.int64(), "piece": pa.int64(), "data": pa.binary()})


def load(connection: sa.Connection, index: Index, trie: CountedTrie, progress: Progress) -> None:
    schema.create_count_tables(connection, index.order, index.tokeniser)
    total, done = index.size, 0
    decoder = NgramDecoder(trie.words, index.tokeniser)

    def reported(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        nonlocal done
        for batch in batches:
            yield batch
            done += len(batch)
            progress("write tables", done, total)

    progress("write tables", 0, total)
    for n in range(1, index.order + 1):
        _stream(connection, schema.count_table(n), ROWS, reported(table_rows(index, decoder, n)))

    forms = pa.table({"word": trie.words, "form": trie.usual})
    _insert(connection, "ngramdb_forms", forms.filter(pc.not_equal(trie.usual, "")))
    _insert(connection, "ngramdb_forms_after", trie.forms_after)
    _insert(connection, "ngramdb_abbreviations", trie.abbreviations)
    for table, rows in _pruned(index, decoder, trie):
        _insert(connection, table, rows)
    orders, weights = trie.pruned_count_of_counts.nonzero()
    pruned_counts = {
        "n": orders + 1,
        "weight": weights + 1,
        "grams": trie.pruned_count_of_counts[orders, weights],
    }
    _insert(connection, "ngramdb_pruned_weights", pa.table(pruned_counts))


def keep_tokens(connection: sa.Connection, corpus: Mapping[Source, Sequence[str]], scratch: Scratch) -> None:
    """Store each source's token blocks, in short pieces, since DuckDB holds thousands of rows at a time."""

    def batches() -> Iterator[pa.RecordBatch]:
        for source, names in corpus.items():
            for block, name in enumerate(names):
                data = scratch.read(name)
                pieces = [data[at : at + _PIECE] for at in range(0, len(data), _PIECE)]
                size = len(pieces)
                yield pa.record_batch(
                    [[source.name] * size, [block] * size, range(size), pieces], schema=_TOKENS
                )

    _stream(connection, "ngramdb_tokens", _TOKENS, batches())


def _stream(
    connection: sa.Connection, table: str, columns: pa.Schema, batches: Iterator[pa.RecordBatch]
) -> None:
    failures: list[BaseException] = []

    def guarded() -> Iterator[pa.RecordBatch]:
        try:
            yield from batches
        except (Exception, KeyboardInterrupt) as error:  # DuckDB, the caller here, would keep only its text
            failures.append(error)

    _insert(connection, table, pa.RecordBatchReader.from_batches(columns, guarded()))
    if failures:
        raise failures[0]


def _pruned(index: Index, decoder: NgramDecoder, trie: CountedTrie) -> Iterator[tuple[str, pa.Table]]:
    """What pruned rows gave to the n-grams that are left, so that the tables alone define the model."""
    for n, chunks in enumerate(trie.levels):
        first = 0
        for chunk in chunks:
            if any(map(chunk.maxima.get, LOST)):
                columns, (grams, _) = chunk.load(), unpack(index, n, first, first + chunk.size)
                table = {"n": np.full(chunk.size, n + 1), "context": decoder.contexts(grams, n)}
                table |= {name: columns[name] for name in ("lost_count", "lost_weight")}
                yield "ngramdb_pruned", pa.table(table).filter(columns["lost_weight"] > 0)
                if columns["lost_repeats"].any():
                    rows = pa.table(decoder.rows(grams, columns["lost_repeats"]))
                    rows = rows.rename_columns({"count": "lost_repeats"})
                    yield "ngramdb_pruned_repeats", rows.append_column("n", [np.full(len(rows), n)])
            index.release()
            first += chunk.size


def _insert(connection: sa.Connection, table: str, rows: pa.Table | pa.RecordBatchReader) -> None:
    # From a bare stream, DuckDB pulls each batch as it needs it. A reader would be read far ahead.
    driver: Any = connection.connection.driver_connection
    driver.register("ngramdb_rows", rows.__arrow_c_stream__())
    connection.exec_driver_sql(f"INSERT INTO {table} BY NAME FROM ngramdb_rows")
    driver.unregister("ngramdb_rows")
