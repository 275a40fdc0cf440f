"""In: a table in any format. Out: each cell of its text column, with its row or else its count."""

import io
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import pyarrow as pa

from ngramdb.ingest.inputs import decoding
from ngramdb.ingest.inputs.formats import columns, counts, delimited, exports, header, lists, nested
from ngramdb.ingest.inputs.formats.columns import Cell
from ngramdb.ingest.inputs.formats.counts import Counted
from ngramdb.ingest.inputs.formats.documents import office
from ngramdb.ingest.inputs.formats.header import Layout, Row
from ngramdb.ingest.inputs.request import Request

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet", ".xlsx")

#: An export's rows come many at a time, as tables.
Cells = Iterator[Cell | Counted | pa.Table]

_JSON_ROWS = re.compile(r'\s*(\[\s*)?\{\s*"')


def cells(binary: IO[bytes], suffix: str, request: Request, label: str) -> Cells:
    if suffix == ".parquet":
        return _parquet(binary, request, label)
    if suffix == ".xlsx":
        return _workbook(binary, request, label)
    return text_cells(decoding.chunks(binary, request.encoding), suffix, request, label)


def text_cells(chunks: Iterator[str], suffix: str, request: Request, label: str) -> Cells:
    head = decoding.take(chunks, 1 << 16)
    lines = decoding.lines(chain([head], chunks), label)
    if exports.is_csv_export(head, request):
        yield from exports.csv_pages(lines, label)
    elif request.counts and not request.count_field and lists.is_by_year(head):
        yield from lists.rows(lines, label)
    elif suffix in (".csv", ".tsv"):
        if (
            request.counts is None
            and not (request.field or request.count_field)
            and lists.is_ranked_table(head)
        ):
            raise lists.ambiguous(label, "--field 1 to count each row once")
        table = delimited.Table(lines, "," if suffix == ".csv" else "\t", request, label)
        if table.sample:
            layout = table.layout()
            numbered = ((table.line, row) for row in table.rows(layout))
            yield from _laid_out(numbered, layout, "line", label)
    else:
        rows = nested.parse(lines, label, whole=suffix == ".json")
        first = list(islice(rows, columns.SAMPLE))
        rows = chain(first, rows)
        found = nested.named(rows, request.field, label) if request.field else nested.chosen(rows, label)
        yield from _with_counts(found, _count_field(first, request, label), label)


def _laid_out(rows: Iterator[tuple[int, Row]], layout: Layout, place: str, label: str) -> Cells:
    text, count = layout.text, layout.count
    if count is None:
        return ((row[text], row) for _, row in rows)
    return (
        Counted(row[text], counts.parse(row[count] if count < len(row) else "", place, number, label))
        for number, row in rows
        if row[text].strip()
    )


def _count_field(rows: list[Any], request: Request, label: str) -> str | None:
    """The field of counts, going by the first rows of JSON or Parquet."""
    values = nested.spelt(rows)
    numeric = [name for name in values if header.are_numbers(values[name])]
    return counts.column(list(values), numeric, request, label) if rows else None


def _with_counts(found: Iterator[Cell], field: str | None, label: str) -> Cells:
    if field is None:
        yield from found
        return
    number, last = 0, None
    for text, row in found:
        number, last = number + (row is not last), row
        if text.strip():
            yield Counted(text, counts.parse(nested.value_of(row, field), "row", number, label))


def suffix_for(head: str, request: Request, label: str, *, may_be_prose: bool) -> str | None:
    """The table format of a text whose name does not tell, or None for prose."""
    if request.delimiter:
        return ".csv"
    if _JSON_ROWS.match(head) or (not may_be_prose and head.lstrip().startswith(("{", "["))):
        return ".json"
    if not may_be_prose or delimited.Table(io.StringIO(head), ",", request, label).is_evident():
        return ".csv"
    return None


def _parquet(binary: IO[bytes], request: Request, label: str) -> Cells:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(binary, buffer_size=1 << 20, pre_buffer=False)

    def batches(names: list[str]) -> Iterator[pa.RecordBatch]:
        yield from file.iter_batches(256, columns=names, use_threads=False)

    def rows(names: list[str]) -> Iterator[Any]:
        return chain.from_iterable(batch.to_pylist() for batch in batches(names))

    if not file.metadata.num_rows:
        return
    names = file.schema_arrow.names
    if exports.is_export(names, request):
        for batch in file.iter_batches(exports.PAGE, use_threads=False):
            yield exports.page(pa.table(batch), label)
        return
    may_count = request.count_field or request.counts or any(map(counts.is_usual_name, names))
    count = _count_field(list(islice(rows(names), 256)), request, label) if may_count else None
    textual = [each.name for each in file.schema_arrow if "string" in str(each.type)]
    field = request.field or columns.choose(nested.sample(islice(rows(textual), columns.SAMPLE)), label)
    column = columns.named(names, field) or columns.named(names, field.partition(".")[0])
    if column is None:
        raise columns.missing(field, textual, label)
    is_flat = column in textual and not pa.types.is_nested(file.schema_arrow.field(column).type)
    wanted = [
        name for name in names if name == column or (count and name in (count, count.partition(".")[0]))
    ]
    found: Iterator[Cell]
    if is_flat and columns.named(names, field):  # many times quicker than a search of each row
        found = ((row[column] or "", row) for row in rows(wanted))
    else:
        found = nested.named(rows(wanted), field, label, request.encoding)
    yield from _with_counts(found, count, label)


def _workbook(binary: IO[bytes], request: Request, label: str) -> Cells:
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
        sheet = f"the sheet {title!r} of {label}"
        try:
            layout = header.layout(sample, request, sheet)
        except columns.MissingColumn as error:
            lacking.append(error)
            continue
        is_found = True
        numbered = enumerate(layout.body(chain(sample, rows)), len(layout.above) + 1)
        yield from _laid_out(numbered, layout, "row", sheet)
    if lacking and not is_found:
        raise lacking[0]
