"""In: a table in any format. Out: each cell of its text column, with the row that holds it."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from ngramdb.ingest.inputs import decoding
from ngramdb.ingest.inputs.formats import columns, delimited, header, nested
from ngramdb.ingest.inputs.formats.columns import Cell
from ngramdb.ingest.inputs.formats.documents import office
from ngramdb.ingest.inputs.request import Request

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")

_JSON_ROWS = re.compile(r'\s*(\[\s*)?\{\s*"')


def cells(binary: IO[bytes], suffix: str, request: Request, label: str) -> Iterator[Cell]:
    if suffix == ".parquet":
        return _parquet(binary, request, label)
    if suffix == ".xlsx":
        return _workbook(binary, request, label)
    return text_cells(decoding.chunks(binary, request.encoding), suffix, request, label)


def text_cells(chunks: Iterator[str], suffix: str, request: Request, label: str) -> Iterator[Cell]:
    lines = decoding.lines(chunks, label)
    if suffix in (".csv", ".tsv"):
        table = delimited.Table(lines, "," if suffix == ".csv" else "\t", request, label)
        if table.sample:
            layout = table.layout()
            yield from ((row[layout.text], row) for row in table.rows(layout))
    else:
        rows = nested.parse(lines, label, whole=suffix == ".json")
        yield from nested.named(rows, request.field, label) if request.field else nested.chosen(rows, label)


def suffix_for(head: str, request: Request, label: str, *, may_be_prose: bool) -> str | None:
    """The table format of a text whose name does not tell, or None for prose."""
    if request.delimiter:
        return ".csv"
    if _JSON_ROWS.match(head) or (not may_be_prose and head.lstrip().startswith(("{", "["))):
        return ".json"
    if not may_be_prose or delimited.Table(io.StringIO(head), ",", request, label).is_evident():
        return ".csv"
    return None


def _parquet(binary: IO[bytes], request: Request, label: str) -> Iterator[Cell]:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(binary, buffer_size=1 << 20, pre_buffer=False)

    def batches(names: list[str]) -> Iterator[pa.RecordBatch]:
        yield from file.iter_batches(256, columns=names, use_threads=False)

    def rows(names: list[str]) -> Iterator[Any]:
        return chain.from_iterable(batch.to_pylist() for batch in batches(names))

    if not file.metadata.num_rows:
        return
    textual = [each.name for each in file.schema_arrow if "string" in str(each.type)]
    field = request.field or columns.choose(nested.sample(islice(rows(textual), columns.SAMPLE)), label)
    names = file.schema_arrow.names
    column = columns.named(names, field) or columns.named(names, field.partition(".")[0])
    if column is None:
        raise columns.missing(field, textual, label)
    is_flat = column in textual and not pa.types.is_nested(file.schema_arrow.field(column).type)
    if is_flat and columns.named(names, field):  # many times quicker than a search of each row
        yield from ((row[column], row) for row in rows([column]) if row[column] is not None)
    else:
        yield from nested.named(rows([column]), field, label, request.encoding)


def _workbook(binary: IO[bytes], request: Request, label: str) -> Iterator[Cell]:
    """Each sheet is a table. Among several, those that lack the column named by --field are left out."""
    lacking: list[columns.MissingColumn] = []
    is_found = False
    for title, all_rows in office.sheets(binary, label):
        rows = header.filled(all_rows)
        if not (sample := list(islice(rows, columns.SAMPLE))):
            continue
        width = max(map(len, sample))
        rows = (row + [""] * (width - len(row)) for row in chain(sample, rows))
        sample = list(islice(rows, len(sample)))
        try:
            layout = header.layout(sample, request, f"the sheet {title!r} of {label}")
        except columns.MissingColumn as error:
            lacking.append(error)
            continue
        is_found = True
        yield from ((row[layout.text], row) for row in layout.body(chain(sample, rows)))
    if lacking and not is_found:
        raise lacking[0]
