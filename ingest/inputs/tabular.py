"""In: a JSON Lines, CSV, TSV or Parquet stream. Out: the text of one field, a record on each line."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import IO, Any

from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs import columns, delimited, units
from ngramdb.ingest.inputs.request import Request

#: Characters in one row. A row is parsed whole, so this bounds memory.
MAX_ROW = 16_000_000

_PAGE = 1 << 18
_KINDS = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".parquet": "parquet",
}
#: Line breaks, and the halves of surrogate pairs that JSON can spell but Unicode text cannot hold.
_GAPS = re.compile(r"[\r\n\ud800-\udfff]+")
_JSON_PADDING = " \t\r\n\0\x1a\ufeff"
#: Numbers stay as they were written, in case they are the text.
_parse = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode


def kind(name: str, field: str | None) -> str | None:
    """The table format that a file's name implies, or None for plain text.

    A pipe has no suffix. With `--field` it is a table of `any` format, which its first bytes tell.
    """
    suffix = PurePosixPath(name).suffix.lower()
    return "any" if field and not suffix else _KINDS.get(suffix)


def records(binary: IO[bytes], kind: str, label: str, request: Request) -> Iterator[str]:
    page, size = [], 0
    for text in _texts(binary, kind, label, request):
        page.append(text if text.isprintable() else _GAPS.sub(" ", text))
        if (size := size + len(text) + 1) >= _PAGE:
            yield "\n".join(page) + "\n"
            page, size = [], 0
    yield "\n".join(page) + "\n"


def _texts(binary: IO[bytes], kind: str, label: str, request: Request) -> Iterator[str]:
    if kind == "any":
        binary = peekable = io.BufferedReader(binary)  # type: ignore[type-var]
        start = peekable.peek().lstrip(b"\xef\xbb\xbf\xfe\xff\0 \r\n")
        kind = "parquet" if start.startswith(b"PAR1") else "json" if start.startswith((b"{", b"[")) else "csv"
    if kind == "parquet":
        return _parquet(binary, label, request)
    lines = _lines(io.TextIOWrapper(binary, request.encoding), label)
    if kind in ("csv", "tsv"):
        csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW))
        return delimited.cells(lines, "," if kind == "csv" else "\t", request.field, label)
    rows = _json_rows(lines, label, whole=kind == "json")
    return _named(rows, request.field, label) if request.field else _chosen(rows, label)


def _lines(text: IO[str], label: str) -> Iterator[str]:
    line = units.opening(text.readline(MAX_ROW + 1))
    while line:
        if len(line) > MAX_ROW:
            raise NgramdbError(
                f"{label} has a row of over {MAX_ROW:,} characters; put each row on its own line"
            )
        yield line
        line = text.readline(MAX_ROW + 1)


def _json_rows(lines: Iterator[str], label: str, *, whole: bool) -> Iterator[Any]:
    """A value on each line. With `whole`, a small file may instead be one value over many lines."""
    for number, line in enumerate(lines, 1):
        if not (value := line.strip(_JSON_PADDING)):
            continue
        try:
            try:
                row = _parse(value)
            except json.JSONDecodeError:
                if not whole:
                    raise
                row = _parse(_document(chain([line], lines), label))
        except json.JSONDecodeError as error:
            raise NgramdbError(
                f"line {number + error.lineno - 1} of {label} is not JSON ({error.msg}); "
                "mend it, so that each line holds one whole value"
            ) from error
        whole = False
        yield from row if isinstance(row, list) else [row]


def _document(lines: Iterable[str], label: str) -> str:
    document = io.StringIO()
    for line in lines:
        document.write(line)
        if document.tell() > MAX_ROW:
            raise NgramdbError(
                f"{label} is one value of over {MAX_ROW:,} characters; convert it to JSON Lines"
            )
    return document.getvalue().strip(_JSON_PADDING)


def _leaves(value: Any, wanted: str = "", name: str = "") -> Iterator[tuple[str, Any]]:
    """Each plain value under its dotted name, along the way to `wanted`. A list's items share its name."""
    if isinstance(value, dict):
        for key, inner in value.items():
            path = f"{name}.{key}" if name else key
            if not wanted or wanted.startswith(path.strip().casefold()):
                yield from _leaves(inner, wanted, path)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, wanted, name)
    else:
        yield name, value


def _sample(rows: Iterable[Any]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for name, value in chain.from_iterable(map(_leaves, rows)):
        if isinstance(value, str | None):
            values[name].append(value or "")
    return values


def _named(rows: Iterator[Any], field: str, label: str, encoding: str = "utf-8") -> Iterator[str]:
    """A field's values. It may be absent from any row, but not from all."""
    head = list(islice(rows, 20))
    wanted, found = field.strip().casefold(), False
    for row in chain(head, rows):
        leaves = list(_leaves(row, wanted))
        column = columns.named((name for name, _ in leaves), field)
        found = found or column is not None
        for name, value in leaves:
            if name == column and value is not None:
                yield value.decode(encoding) if isinstance(value, bytes) else str(value)
    if head and not found:
        raise columns.missing(field, _sample(head), label)


def _chosen(rows: Iterator[Any], label: str) -> Iterator[str]:
    """The values of the one field that can be the text. Another that turns up later is not passed over."""
    head = list(islice(rows, columns.SAMPLE))
    if not head:
        return
    sample = _sample(head)
    column = columns.choose(sample, label)
    judged = {name for name, values in sample.items() if any(values)}
    for name, value in chain.from_iterable(map(_leaves, chain(head, rows))):
        if not isinstance(value, str):
            continue
        if name == column:
            yield value
        elif name not in judged and columns.is_prose(value):
            raise columns.undecided([column, name], label)


def _parquet(binary: IO[bytes], label: str, request: Request) -> Iterator[str]:
    import pyarrow.parquet as pq

    file = pq.ParquetFile(binary, buffer_size=1 << 20, pre_buffer=False)

    def rows(names: list[str]) -> Iterator[Any]:
        for batch in file.iter_batches(256, columns=names, use_threads=False):
            yield from batch.to_pylist()

    if not file.metadata.num_rows:
        return
    textual = [each.name for each in file.schema_arrow if "string" in str(each.type)]
    field = request.field or columns.choose(_sample(islice(rows(textual), columns.SAMPLE)), label)
    names = file.schema_arrow.names
    column = columns.named(names, field) or columns.named(names, field.partition(".")[0])
    if column is None:
        raise columns.missing(field, textual, label)
    yield from _named(rows([column]), field, label, request.encoding)
