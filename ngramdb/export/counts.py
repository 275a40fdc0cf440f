"""The count tables as one table, in Parquet or CSV."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv, parquet

from ngramdb.index.index import Index
from ngramdb.index.rows import ROWS, NgramDecoder, table_rows, words_of
from ngramdb.min_count import MinCount
from ngramdb.progress import Progress
from ngramdb.text.csv_escape import FORMULA

_SCHEMA = ROWS.insert(0, pa.field("n", pa.int32()))


def _batches(index: Index, min_count: MinCount, progress: Progress) -> Iterator[pa.RecordBatch]:
    done, total = 0, index.size
    decoder = NgramDecoder(words_of(index), index.tokeniser)
    for n in range(1, index.order + 1):
        least = min_count.at(n)
        for rows in table_rows(index, decoder, n):
            done += len(rows)
            progress("export", done, total)
            kept = rows.filter(pc.greater_equal(rows["count"], least)) if least > 1 else rows
            if len(kept):
                yield pa.record_batch([np.full(len(kept), n, np.int32), *kept.columns], schema=_SCHEMA)


def write_parquet(index: Index, output: pa.NativeFile, min_count: MinCount, progress: Progress) -> None:
    with parquet.ParquetWriter(output, _SCHEMA, compression="zstd", use_dictionary=["n", "count"]) as writer:
        for rows in _batches(index, min_count, progress):
            writer.write_batch(rows)


def write_csv(index: Index, output: pa.NativeFile, min_count: MinCount, progress: Progress) -> None:
    output.write(",".join(_SCHEMA.names).encode() + b"\n")
    with csv.CSVWriter(output, _SCHEMA, write_options=csv.WriteOptions(include_header=False)) as writer:
        for rows in _batches(index, min_count, progress):
            n, context, word, count = rows.columns
            cells = (pc.replace_substring_regex(each, FORMULA, r"'\0") for each in (context, word))
            writer.write_batch(pa.record_batch([n, *cells, count], schema=_SCHEMA))
