"""In: the first rows of a delimited file or a sheet. Out: its columns' names, and where its data starts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from ngramdb.ingest.inputs.formats import columns, counts
from ngramdb.ingest.inputs.request import Request

Row = list[str]

#: Rows among which the header is looked for.
_TOP = 20
_NOT_ROWS = {"", "```", "```csv", "```tsv"}
_NO_VALUE = re.compile(r"#?n/?a|nan|null|none|nil|unknown|missing|\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    above: Sequence[Row]  # the header, and any title over it
    names: Sequence[str]
    text: int  # the text's column
    count: int | None  # that of the counts

    def body(self, rows: Iterator[Row]) -> Iterator[Row]:
        """The rows below the header. Where files were joined end to end, the header comes again."""
        for _ in self.above:
            next(rows)
        repeats = [row for row in self.above if len(row) == len(self.names) > 1]
        return (row for row in rows if row not in repeats)


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    """All but blank rows, and the fence around what was pasted from Markdown."""
    return (row for row in rows if "".join(row).strip(" \t\n\xa0\0\x1a") not in _NOT_ROWS)


def layout(rows: Sequence[Row], request: Request, label: str) -> Layout:
    field = request.field
    width = Counter(map(len, rows)).most_common(1)[0][0]
    if request.header is False:
        first = None
    elif (first := row_naming(rows, field)) is None and (first := _row_naming_counts(rows, request)) is None:
        first = _first_header(rows, width)
        if first is None and request.header:
            first = 0
    stop = 0 if first is None else first + 1
    # Under a header of counts, a word in that column is a bad count, and no second row of names.
    last = stop if first == _row_naming_counts(rows, request) else min(len(rows), _TOP)
    while 0 < stop < last and _continues_header(rows[stop], rows[stop + 1 :]):
        stop += 1
    headers = rows[first or 0 : stop]
    names = _names(headers) if headers else [""] * width
    # A column with no name of its own goes by its number.
    names = [name if name and names.count(name) == 1 else str(at + 1) for at, name in enumerate(names)]
    values = dict(zip(names, _columns(rows[stop:], len(names)), strict=True))
    count = _count_column(names, values, request, label)
    text = _text_column(headers, names, values, count, field, label)
    return Layout(rows[:stop], names, text, None if count == text else count)


def are_numbers(cells: Sequence[str]) -> bool:
    """Whether a column is one of numbers, some bad ones apart."""
    return 2 * sum(map(is_number, cells)) >= len(cells) > 0


def _count_column(
    names: Sequence[str], values: Mapping[str, Sequence[str]], request: Request, label: str
) -> int | None:
    field = request.count_field
    if field and field.isdecimal() and 1 <= int(field) <= len(names):
        return int(field) - 1
    name = counts.column(names, [name for name in values if are_numbers(values[name])], request, label)
    return None if name is None else names.index(name)


def _text_column(
    headers: Sequence[Row],
    names: Sequence[str],
    values: Mapping[str, Sequence[str]],
    count: int | None,
    field: str | None,
    label: str,
) -> int:
    if field is None:
        others = {name: cells for name, cells in values.items() if names.index(name) != count}
        return names.index(columns.choose(others, label))
    if field.isdecimal() and 1 <= int(field) <= len(names):
        return int(field) - 1
    for row in headers:
        if (name := columns.named(row, field)) is not None:
            return row.index(name)
    raise columns.missing(field, names, label)


def row_naming(rows: Sequence[Row], field: str | None) -> int | None:
    """The first row that holds this name. A number is a column's place, not its name."""
    if not field or field.isdecimal():
        return None
    return next((at for at, row in enumerate(rows[:_TOP]) if columns.named(row, field) is not None), None)


def _row_naming_counts(rows: Sequence[Row], request: Request) -> int | None:
    """The row that holds --count-field, or a first row of two names, one of them usual for counts."""
    if request.count_field and not request.count_field.isdecimal():
        return row_naming(rows, request.count_field)
    names = rows[0]
    return (
        0
        if len(names) == 2 and any(map(counts.is_usual_name, names)) and not any(map(is_number, names))
        else None
    )


def is_number(cell: str) -> bool:
    """Dates, times and prices are too."""
    digits = cell.strip().lstrip("+-−(.$€£¥ ")
    return digits[:1].isdigit() and not columns.has_letters(re.sub(r"[TZ]|[eE][+-]?\d|[AP]M$", "", digits))


def _names(headers: Sequence[Row]) -> list[str]:
    """Of a column's names in a header of several rows, a usual one, or else the lowest."""
    stacks = _columns(headers[::-1], max(map(len, headers)))
    return [max(stack, key=columns.is_usual_name, default="") for stack in stacks]


def _columns(rows: Sequence[Row], width: int) -> list[list[str]]:
    """Each column's cells that are not blank."""
    return [[row[at].strip() for row in rows if at < len(row) and row[at].strip()] for at in range(width)]


def _first_header(rows: Sequence[Row], width: int) -> int | None:
    """Only a title can stand above the header: rows with fewer cells."""
    if width == 1 == len(rows[0]) or not any(any(row[1:]) for row in rows):
        return _lone_header([row[0] for row in rows])
    top = [at for at, row in enumerate(rows[:_TOP]) if any(row[1:])]
    full = [at for at in top if len(rows[at]) == width]
    return next((at for at in (*top[:1], *full[:1]) if _is_header(rows[at], rows[at + 1 :])), None)


def _lone_header(cells: Sequence[str]) -> int | None:
    """In one column, only a usual name is a header. Comments, or one title, can stand above it."""
    at = next((at for at, cell in enumerate(cells[:_TOP]) if columns.is_usual_name(cell)), None)
    if not at:
        return at
    titles = [cell for cell in cells[:at] if not cell.startswith("# ")]
    below = cells[at + 1 :]
    is_title = len(titles) <= 1 and not any(title.rstrip().endswith((".", "!", "?")) for title in titles)
    return at if is_title and sum(map(columns.is_prose, below)) > len(below) / 2 else None


def _is_header(row: Row, body: Sequence[Row]) -> bool:
    """A row counts as text unless something shows that it holds names."""
    names = [name.strip() for name in row]
    if any(len(name.split()) > 4 or is_number(name) for name in names):
        return False
    below = _columns(body, len(row))
    return (
        any(map(columns.is_usual_name, names))
        or _names_numbers(row, body)
        or (bool(body) and _continues_header(body[0], body[1:]))
        or (
            not any(map(columns.is_prose, names))
            and any(map(columns.is_prose, chain(*below)))
            and not any(name in values for name, values in zip(names, below, strict=True))
        )
    )


def _continues_header(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row under a header holds more names, or units, or the questions of a survey."""
    if len(row) < 2 or any(is_number(cell) or cell.rstrip().endswith((".", "!")) for cell in row):
        return False
    if _names_numbers(row, body):
        return True
    return not any(map(columns.is_prose, row)) and any(
        columns.is_usual_name(name) and any(map(columns.is_prose, values))
        for name, values in zip(row, _columns(body, len(row)), strict=True)
    )


def _names_numbers(row: Row, body: Sequence[Row]) -> bool:
    """Whether a word in this row stands over a column of numbers."""
    return any(
        values and all(map(is_number, values)) and not _NO_VALUE.fullmatch(name.strip())
        for name, values in zip(row, _columns(body, len(row)), strict=True)
    )
