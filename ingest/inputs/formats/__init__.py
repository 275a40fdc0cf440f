"""In: one stream, and its name. Out: its text with a record on each line, by the reader for its format."""

import io
from collections.abc import Iterator
from itertools import chain, groupby, islice, tee
from pathlib import PurePosixPath
from typing import Any

import pyarrow as pa

from ngramdb.ingest.inputs import cleaning, decoding, units
from ngramdb.ingest.inputs.archives import Member
from ngramdb.ingest.inputs.formats import counts, documents, exports, lists, tabular
from ngramdb.ingest.inputs.formats.counts import Counted
from ngramdb.ingest.inputs.request import Request

#: The unit that the text got, unless it is blank, and the text. Rows that have counts come as tables.
Records = tuple[str | None, Iterator[str | pa.Table]]


def is_plain(name: str, request: Request) -> bool:
    """Whether a file is plain text, whatever it holds."""
    suffix = _suffix(name)
    return not (suffix in tabular.SUFFIXES or suffix in documents.READERS or _asks_for_table(request))


def records(member: Member, unit: str, request: Request) -> Records:
    binary, label, suffix = member.stream, member.label, _suffix(member.name)
    if suffix in documents.READERS:
        paragraphs = documents.paragraphs(binary, suffix, request, label)
        return "paragraph", cleaning.pages(cleaning.records(paragraphs, request.strip))
    if suffix in tabular.SUFFIXES:
        return _rows(tabular.cells(binary, suffix, request, label), request, label)
    if not _asks_for_table(request):
        return plain(decoding.chunks(binary, request.encoding), unit, request, label)

    peekable = io.BufferedReader(binary)  # type: ignore[type-var]
    if not suffix and peekable.peek().startswith(b"PAR1"):
        return _rows(tabular.cells(peekable, ".parquet", request, label), request, label)
    chunks = decoding.chunks(peekable, request.encoding)
    head = decoding.take(chunks, units.HEAD)
    text = chain([head], chunks)
    lists.check_not_arpa(head, label)
    if _is_list(head, request):
        return _rows(lists.rows(decoding.lines(text, label), label), request, label)
    # --field serves a whole folder, whose prose stays prose. A pipe has no suffix, and no such neighbours.
    if table_suffix := tabular.suffix_for(
        head, request, label, may_be_prose=bool(suffix) and not request.counts
    ):
        return _rows(tabular.text_cells(text, table_suffix, request, label), request, label)
    return plain(text, unit, request, label)


def plain(chunks: Iterator[str], unit: str, request: Request, label: str) -> Records:
    if request.strip:
        chunks = cleaning.pages(cleaning.stripped(decoding.lines(chunks, label), request.strip))
    head = decoding.take(chunks, units.HEAD)
    if unit == "auto" and request.counts is None:  # naming a unit says that it is prose
        lists.check_not_arpa(head, label)
        lists.check_not_list(head, label)
    return units.records(chain([head], chunks), unit)


def _is_list(head: str, request: Request) -> bool:
    """Whether a text is to be read as lines that each hold a count, with no columns to choose from."""
    if request.field or request.delimiter or head.lstrip().startswith(('{"', "[{", "[\n")):
        return False
    if request.count_field:
        return request.count_field.isdecimal() and lists.has_counts(head)
    return not exports.is_csv_export(head, request) and not lists.has_columns(head)


def _rows(cells: tabular.Cells, request: Request, label: str) -> Records:
    """A table's first cell shows whether it is an export."""
    first = list(islice(cells, 1))
    is_list = request.counts or any(isinstance(each, pa.Table) for each in first)
    runs = (_pages(kind, run, request, label) for kind, run in groupby(chain(first, cells), type))
    return "n-gram" if is_list else "row", chain.from_iterable(runs)


def _pages(kind: type, cells: Iterator[Any], request: Request, label: str) -> Iterator[str | pa.Table]:
    """Cells of one kind, each cleaned into one line. An export's are tokens already, and stay as they are."""

    def lines(cells: Iterator[Any]) -> Iterator[str]:
        return cleaning.records((cleaning.without_markup(cell[0]) for cell in cells), request.strip)

    if kind is pa.Table:
        return cells
    if kind is not Counted:
        return cleaning.pages(lines(cells))
    texts, rows = tee(counts.without_total(cells))
    cleaned = map(Counted, lines(texts), (row.times for row in rows))
    if request.counts:
        return (lists.checked(page, label) for page in counts.pages(cleaned, "ngram"))
    return counts.pages(cleaned, "record")


def _asks_for_table(request: Request) -> bool:
    return bool(request.field or request.delimiter or request.count_field or request.counts)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
