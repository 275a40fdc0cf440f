"""Rows that may nest, as those of JSON and Parquet do, and the text in them."""

import io
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs import decoding
from ngramdb.ingest.inputs.formats import columns
from ngramdb.ingest.inputs.formats.columns import Cell

_JSON_PADDING = " \t\r\n\0\x1a\ufeff"
#: Comments, and the fence around what was pasted from Markdown.
_NOT_ROWS = ("//", "#", "```")
#: Numbers stay as they were written, in case they are the text.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, strict=False).decode


def parse(lines: Iterator[str], label: str, *, whole: bool) -> Iterator[Any]:
    """A value on each line. Or one value over many lines: an array or, with `whole`, any."""
    is_first = True
    for number, line in enumerate(lines, 1):
        value = line.strip(_JSON_PADDING)
        if not value or value.startswith(_NOT_ROWS):
            continue
        try:
            try:
                row = _decode(value)
            except json.JSONDecodeError:
                if not (whole or (is_first and value.startswith("["))):
                    raise
                row = _decode(_document(chain([line], lines), label))
        except json.JSONDecodeError as error:
            raise NgramdbError(
                f"line {number + error.lineno - 1} of {label} is not JSON ({error.msg}); "
                "mend it, so that each line holds one whole value"
            ) from error
        whole = is_first = False
        yield from row if isinstance(row, list) else [row]


def _document(lines: Iterable[str], label: str) -> str:
    document = io.StringIO()
    for line in lines:
        document.write(line)
        if document.tell() > decoding.MAX_LINE:
            raise NgramdbError(
                f"{label} is one value of over {decoding.MAX_LINE:,} characters; convert it to JSON Lines"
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


def sample(rows: Iterable[Any]) -> dict[str, list[str]]:
    values = defaultdict(list)
    for name, value in chain.from_iterable(map(_leaves, rows)):
        if isinstance(value, str | None):
            values[name].append(value or "")
    return values


def spelt(rows: Iterable[Any]) -> dict[str, list[str]]:
    """Every field's values, whatever their types, as text."""
    values: dict[str, list[str]] = defaultdict(list)
    for name, value in chain.from_iterable(map(_leaves, rows)):
        values[name] += [] if value is None else [str(value)]
    return values


def value_of(row: Any, field: str) -> Any:
    """A field's first value in a row, or None."""
    if isinstance(row, dict) and field in row:
        return row[field]
    return next((value for name, value in _leaves(row) if name == field), None)


def named(rows: Iterator[Any], field: str, label: str, encoding: str = "utf-8") -> Iterator[Cell]:
    """A field's values. It may be absent from any row, but not from all."""
    head = list(islice(rows, 20))
    wanted, found = field.strip().casefold(), False
    for row in chain(head, rows):
        leaves = list(_leaves(row, wanted))
        column = columns.named((name for name, _ in leaves), field)
        found = found or column is not None
        for name, value in leaves:
            if name == column and value is not None:
                yield value.decode(encoding) if isinstance(value, bytes) else str(value), row
    if head and not found:
        raise columns.missing(field, sample(head), label)


def chosen(rows: Iterator[Any], label: str) -> Iterator[Cell]:
    """The values of the one field that can be the text. Another that turns up later is not passed over."""
    head = list(islice(rows, columns.SAMPLE))
    if not head:
        return
    first_values = sample(head)
    column = columns.choose(first_values, label)
    judged = {name for name, values in first_values.items() if any(values)}
    for row in chain(head, rows):
        for name, value in _leaves(row):
            if not isinstance(value, str):
                continue
            if name == column:
                yield value, row
            elif name not in judged and columns.is_prose(value):
                raise columns.undecided([column, name], label)
