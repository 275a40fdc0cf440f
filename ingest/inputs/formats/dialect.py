"""In: the first lines of a delimited file. Out: how its cells are written."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from ngramdb.ingest.inputs.formats import columns, header
from ngramdb.ingest.inputs.formats.header import Row

_DELIMITERS = "\t|;,"
#: What CleverCSV is shown. It takes about a millisecond for each thousand characters.
_LINES, _CHARACTERS = 100, 1 << 15


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoted: bool  # if not, a quote is just text
    one_column: bool  # the delimiters are its punctuation

    def rows(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[Row]:
        quote = '"' if self.quoted else None
        return header.filled(csv.reader(lines, delimiter=self.delimiter, quotechar=quote, strict=strict))


def find(head: Sequence[str], given: str | None, usual: str, *, is_whole: bool) -> Dialect:
    """`usual` is the delimiter that the file's name implies. `is_whole` says that the head is all of it."""
    delimiter = given or _delimiter(head, usual)
    # TSV files and lists of sentences are often written with no quoting.
    unquoted = Dialect(delimiter, quoted=False, one_column=False)
    may_be_unquoted = delimiter == "\t" or _is_one_column(list(unquoted.rows(head)))
    quoted = not may_be_unquoted or _is_quoted(head, delimiter, is_whole)
    rows = list(Dialect(delimiter, quoted, one_column=False).rows(head))
    return Dialect(delimiter, quoted, _is_one_column(rows) or (not given and _is_punctuation(rows)))


def is_even(rows: Sequence[Row]) -> bool:
    """Whether nearly all the rows have the same few cells, as prose does not."""
    width, times = Counter(map(len, rows)).most_common(1)[0]
    return width > 1 and times >= 0.75 * len(rows)


def _delimiter(head: Sequence[str], usual: str) -> str:
    from clevercsv import Detector

    sample = "".join([line for line in head if line.strip()][:_LINES])[:_CHARACTERS].replace("\0", " ")
    present = [each for each in _DELIMITERS if each in sample]
    if not present or (usual == "\t" and usual in present):
        return usual
    if len(present) == 1:
        return present[0]
    found = Detector().detect(sample, delimiters=present)
    if found and found.delimiter:
        return str(found.delimiter)
    # Where two fit as well as each other, the one with spaces after it is punctuation.
    return max(present, key=lambda each: len(re.findall(rf"(?m)^.*?{re.escape(each)}(?! )", sample)))


def _is_quoted(head: Sequence[str], delimiter: str, is_whole: bool) -> bool:
    """Whether the head's quotes can be quoting. In TSV there must be some, and nothing against it."""
    rows: list[Row] = []
    try:
        rows.extend(csv.reader(head, delimiter=delimiter, strict=True))
    except csv.Error as error:
        if is_whole or "end of data" not in str(error) or len(rows) < 2:
            return False
    if delimiter != "\t":
        return True
    text = "".join(head)
    even = len({line.count("\t") for line in head if "\t" in line}) == 1
    swallows_rows = even and any("\t" in cell and "\n" in cell for cell in chain(*rows))
    has_bare_quotes = any('"' in cell and cell.replace('"', '""') not in text for cell in chain(*rows))
    return bool(re.search(r'(?m)(^|\t)"', text)) and not (swallows_rows or has_bare_quotes)


def _is_one_column(rows: Sequence[Row]) -> bool:
    """Some rows have no delimiter, and the rest are few or read as prose."""
    split = [row for row in rows if len(row) > 1]
    spaced = sum(row[1].startswith((" ", '" ')) for row in split)
    few = len(split) < len(rows) / 2 and len(rows[0]) == 1
    return len(split) < len(rows) and (few or spaced > len(split) / 2)


def _is_punctuation(rows: Sequence[Row]) -> bool:
    """Every row has delimiters, but as sentences do: with a space after each, and no id or label before."""
    firsts = [row[0] for row in rows]
    return (
        all(cell.startswith(" ") and not header.is_number(cell) for row in rows for cell in row[1:])
        and len(set(firsts)) > 0.75 * len(rows)
        and all(first[:1].isalpha() and not first.islower() for first in firsts)
        and any(map(columns.is_prose, rows[0]))
        and not any(map(columns.is_usual_name, rows[0]))
    )
