"""In: the lines of a CSV or TSV file. Out: its rows, each of which is either read or refused by line."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs import decoding
from ngramdb.ingest.inputs.formats import columns, dialect, header
from ngramdb.ingest.inputs.formats.header import Layout, Row
from ngramdb.ingest.inputs.request import Request

_HEAD = 1 << 18
#: How Excel is told the delimiter, on a file's first line.
_HINT = re.compile(r'"?sep=(.)"?[\s,;]*', re.IGNORECASE)


class Table:
    def __init__(self, lines: Iterator[str], usual_delimiter: str, request: Request, label: str) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), decoding.MAX_LINE))
        self._request, self._label = request, label
        head = _head(lines)
        following = list(islice(lines, 1))
        given = "\t" if request.delimiter in ("tab", r"\t") else request.delimiter
        if head and (hint := _HINT.fullmatch(head[0])):
            given, head[0] = given or hint[1], "\n"
        self._lines = chain(head, following, lines)
        self._dialect = dialect.find(head, given, usual_delimiter, is_whole=not following)
        self.line = 0  # the last that `rows` has read
        self.sample = list(self._dialect.rows(head))

    def is_evident(self) -> bool:
        """Whether a file that may be prose shows itself to be a table."""
        if 0 in (
            header.row_naming(self.sample, name) for name in (self._request.field, self._request.count_field)
        ):
            return True
        return bool(self.sample) and not self._dialect.one_column and dialect.is_even(self.sample)

    def layout(self) -> Layout:
        rows = self.sample
        named = header.row_naming(rows, self._request.field)
        if self._dialect.one_column and (named is None or len(rows[named]) == 1):
            rows = [[self._dialect.delimiter.join(row)] for row in rows]
        return header.layout(rows, self._request, self._label)

    def rows(self, layout: Layout) -> Iterator[Row]:
        """The rows of data. Each reaches the text's column."""
        column, width = layout.text, len(layout.names)
        done = 0  # the last line of the last good row

        def counted() -> Iterator[str]:
            for line in self._lines:
                self.line += 1
                yield line

        try:
            for row in layout.body(self._dialect.rows(counted(), strict=True)):
                if len(row) == width or (len(row) > column and not any(row[width:])):
                    yield row
                elif len(row) > width == column + 1 and not _may_split_count(row, layout):
                    # The last column's own delimiters were left unquoted.
                    yield [*row[:column], self._dialect.delimiter.join(row[column:])]
                elif len(row) > width or any(map(columns.has_letters, row)):
                    raise NgramdbError(
                        f"line {self.line} of {self._label} has {len(row)} cells where the table has "
                        f"{width}; put quotes around text that holds a delimiter or a line break, "
                        "or give --delimiter"
                    )
                done = self.line
        except csv.Error as error:
            raise NgramdbError(
                f"{self._label} has a stray quote between lines {done + 1} and {self.line} ({error}); "
                'put quotes around that cell, and write each " inside it as ""'
            ) from error


def _may_split_count(row: Row, layout: Layout) -> bool:
    """Whether a row's extra cell may come from a count such as 16,000."""
    return layout.count is not None and bool(re.fullmatch(r"\d{3}", row[layout.count + 1]))


def _head(lines: Iterator[str]) -> list[str]:
    head, size = [], 0
    for line in islice(lines, columns.SAMPLE):
        head.append(line)
        if (size := size + len(line)) >= _HEAD and len(head) > 2:
            break
    return head
