"""In: the lines of a CSV or TSV file. Out: the text column's cells.

DuckDB sniffs the delimiter, and `csv` reads the rows. DuckDB's own reader would pass over whatever
comes before the rows that fit its guess, and every row here must be either read or refused by line.
"""

import csv
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice

import duckdb
import fsspec

from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs import columns

#: Rows among which the header is looked for.
_TOP = 20
_HEAD = 1 << 18

Row = list[str]


@dataclass(frozen=True)
class _Layout:
    skipped: int  # the header, and any title above it
    column: int
    width: int


def cells(lines: Iterator[str], delimiter: str, field: str | None, label: str) -> Iterator[str]:
    """`delimiter` is the one that the file's name implies."""
    head = _head(lines)
    if delimiter != "\t" or "\t" not in "".join(head):
        delimiter = _sniffed("".join(head)) or delimiter
    plain = _filled(csv.reader(head, delimiter=delimiter, quoting=csv.QUOTE_NONE))
    # TSV files and lists of sentences are often written with no quoting, so that a quote is just text.
    literal = not _is_quoted(head, delimiter) and (delimiter == "\t" or _is_one_column(list(plain)))

    def reader(lines: Iterable[str], strict: bool) -> Iterator[Row]:
        return csv.reader(lines, delimiter=delimiter, quotechar=None if literal else '"', strict=strict)

    sample = list(_filled(reader(head, strict=False)))
    if not sample:
        return
    layout = _layout(sample, field, label)
    column, width, done = layout.column, layout.width, 0
    numbered = enumerate(chain(head, lines), 1)
    at = 0  # the last line read; `done` is the last line of the last good row

    def counted() -> Iterator[str]:
        nonlocal at
        for at, line in numbered:  # noqa: B007
            yield line

    try:
        for row in islice(_filled(reader(counted(), strict=True)), layout.skipped, None):
            if len(row) == width or (len(row) > column and not any(row[width:])):
                yield row[column]
            elif len(row) > width == column + 1:  # the last column's own delimiters were left unquoted
                yield delimiter.join(row[column:])
            elif len(row) > width or any(map(columns.has_letters, row)):
                raise NgramdbError(
                    f"line {at} of {label} has {len(row)} cells where the table has {width}; "
                    "put quotes around text that holds a delimiter or a line break"
                )
            done = at
    except csv.Error as error:
        raise NgramdbError(
            f"{label} has a stray quote between lines {done + 1} and {at} ({error}); "
            'put quotes around that cell, and write each " inside it as ""'
        ) from error


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in islice(lines, columns.SAMPLE):
        head.append(line)
        if (size := size + len(line)) >= _HEAD and len(head) > 2:
            break
    return head


def _filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if "".join(row).strip(" \t\n\xa0\0\x1a"))


def _sniffed(head: str) -> str | None:
    memory, path = fsspec.filesystem("memory"), f"memory://{uuid.uuid4()}"
    memory.pipe(path, head.encode())
    query = """
        SELECT Delimiter FROM sniff_csv($1, quote = '"', escape = '"', comment = '', ignore_errors = true)
        WHERE len(Columns) > 1
    """
    try:
        config = {"autoinstall_known_extensions": False, "threads": 1}
        with duckdb.connect(config=dict(config)) as connection, suppress(duckdb.InvalidInputException):
            connection.register_filesystem(memory)
            for (delimiter,) in connection.execute(query, [path]).fetchall():
                return str(delimiter)
    finally:
        memory.rm(path)
    return None


def _is_quoted(head: list[str], delimiter: str) -> bool:
    """Whether the head's quotes can be quoting. In TSV there must be some, and they must enclose no rows."""
    rows: list[Row] = []
    try:
        rows.extend(csv.reader(head, delimiter=delimiter, strict=True))
    except csv.Error as error:
        cut_short = len(head) == columns.SAMPLE or sum(map(len, head)) >= _HEAD
        if not (cut_short and "end of data" in str(error) and len(rows) > 1):
            return False
    even = len({line.count("\t") for line in head if "\t" in line}) == 1
    swallowed = even and any("\t" in cell and "\n" in cell for cell in chain(*rows))
    opened = any(line.startswith('"') or '\t"' in line for line in head)
    return delimiter != "\t" or (opened and not swallowed)


def _is_one_column(rows: Sequence[Row]) -> bool:
    """Whether the delimiters are punctuation: some rows have none, and the rest are few or read as prose."""
    split = [row for row in rows if len(row) > 1]
    spaced = sum(row[1].startswith((" ", '" ')) for row in split)
    few = len(split) < len(rows) / 2 and len(rows[0]) == 1
    return len(split) < len(rows) and (few or spaced > len(split) / 2)


def _layout(rows: Sequence[Row], field: str | None, label: str) -> _Layout:
    if field and (found := _named(rows, field)):
        return found
    if _is_one_column(rows):
        rows = [[",".join(row)] for row in rows]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    header = _header(rows, width)
    names = rows[header] if header >= 0 else [""] * width
    # A column with no name of its own goes by its number.
    names = [name if name and names.count(name) == 1 else str(at + 1) for at, name in enumerate(names)]
    if field is None:
        body = rows[header + 1 :]
        values = {name: [row[at] for row in body if at < len(row)] for at, name in enumerate(names)}
        return _Layout(header + 1, names.index(columns.choose(values, label)), len(names))
    if not (field.isdecimal() and 1 <= int(field) <= len(names)):
        raise columns.missing(field, names, label)
    return _Layout(header + 1, int(field) - 1, len(names))


def _named(rows: Sequence[Row], field: str) -> _Layout | None:
    """The layout under the first row that holds the name. A number is a column's place, not its name."""
    for at, row in enumerate(rows[:_TOP]):
        if not field.isdecimal() and (name := columns.named(row, field)) is not None:
            return _Layout(at + 1, row.index(name), len(row))
    return None


def _header(rows: Sequence[Row], width: int) -> int:
    """The header's place, or -1. Only a title can stand above it: rows with fewer cells."""
    if width == 1 == len(rows[0]):
        return 0 if columns.is_usual_name(rows[0][0]) else -1
    top = [at for at, row in enumerate(rows[:_TOP]) if any(row[1:])]
    full = [at for at in top if len(rows[at]) == width]
    return next((at for at in (*top[:1], *full[:1]) if _is_header(rows[at], rows[at + 1 :])), -1)


def _is_header(row: Row, body: Sequence[Row]) -> bool:
    """A row counts as text unless something shows that it holds names."""
    names = [name.strip() for name in row]
    if any(len(name.split()) > 4 or _is_number(name) for name in names):
        return False
    below = [[each[at].strip() for each in body if each[at:] and each[at].strip()] for at in range(len(row))]
    return (
        any(map(columns.is_usual_name, names))
        or any(values and all(map(_is_number, values)) for values in below)
        or (
            not any(map(columns.is_prose, names))
            and any(map(columns.is_prose, chain(*below)))
            and not any(name in values for name, values in zip(names, below, strict=True))
        )
    )


def _is_number(cell: str) -> bool:
    """Dates and times are too."""
    return cell.lstrip("+-")[:1].isdigit() and not columns.has_letters(cell.replace("T", "").rstrip("Z"))
