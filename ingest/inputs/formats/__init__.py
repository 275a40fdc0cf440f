"""In: one stream, and its name. Out: its text with a record on each line, by the reader for its format."""

import io
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import PurePosixPath

from ngramdb.ingest.inputs import cleaning, decoding, units
from ngramdb.ingest.inputs.archives import Member
from ngramdb.ingest.inputs.formats import documents, tabular
from ngramdb.ingest.inputs.formats.columns import Cell
from ngramdb.ingest.inputs.request import Request

#: The unit that the text got, unless it is blank, and the text.
Records = tuple[str | None, Iterator[str]]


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
        return _rows(tabular.cells(binary, suffix, request, label), request)
    if not _asks_for_table(request):
        return plain(decoding.chunks(binary, request.encoding), unit, request, label)

    peekable = io.BufferedReader(binary)  # type: ignore[type-var]
    if not suffix and peekable.peek().startswith(b"PAR1"):
        return _rows(tabular.cells(peekable, ".parquet", request, label), request)
    chunks = decoding.chunks(peekable, request.encoding)
    head = decoding.take(chunks, units.HEAD)
    text = chain([head], chunks)
    # --field serves a whole folder, whose prose stays prose. A pipe has no suffix, and no such neighbours.
    if table_suffix := tabular.suffix_for(head, request, label, may_be_prose=bool(suffix)):
        return _rows(tabular.text_cells(text, table_suffix, request, label), request)
    return plain(text, unit, request, label)


def plain(chunks: Iterator[str], unit: str, request: Request, label: str) -> Records:
    if request.strip:
        chunks = cleaning.pages(cleaning.stripped(decoding.lines(chunks, label), request.strip))
    return units.records(chunks, unit)


def _rows(cells: Iterable[Cell], request: Request) -> Records:
    """One line for each cell, so that the lines and the rows stay in step."""
    texts = (cleaning.without_markup(text) for text, _ in cells)
    return "row", cleaning.pages(cleaning.records(texts, request.strip))


def _asks_for_table(request: Request) -> bool:
    return bool(request.field or request.delimiter)


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
