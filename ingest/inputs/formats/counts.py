"""Rows that say how often they occur: which column says so, and the number in it."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import pyarrow as pa

from ngramdb.arrays import TEXT
from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs.formats import columns
from ngramdb.ingest.inputs.request import Request
from ngramdb.options import MAX_COUNT

_USUAL_NAMES = ("count", "frequency")
_GROUPED = re.compile(r"[1-9]\d{0,2}((,\d\d)*(,\d{3})+|([ '’\xa0\u202f]\d{3})+|(\.\d{3}){2,})")
#: `16.000` is left out: it is sixteen in some countries, and sixteen thousand in others.
_DECIMAL = re.compile(r"(?!\d{1,3}\.\d{3}$)\+?\d{1,30}(\.\d{0,30})?(e[+-]?\d{1,3})?", re.IGNORECASE)
#: What spreadsheets call a row of totals.
_TOTAL = re.compile(r"\s*((grand )?tota\w{1,2}( g[eé]n[eé]ral)?|sum(me)?|gesamt\w*)\s*:?\s*", re.IGNORECASE)
_PAGE = 1 << 16


class Counted(NamedTuple):
    text: str
    times: int


def is_usual_name(name: str) -> bool:
    return name.strip().casefold() in _USUAL_NAMES


def column(names: Sequence[str], numeric: Collection[str], request: Request, label: str) -> str | None:
    """The column of counts, if there is one. `numeric` names those that hold numbers."""
    if field := request.count_field:
        if (name := columns.named(names, field)) is None:
            raise columns.MissingColumn(
                f"{label} has no column {field!r}; give --count-field one of: {columns.listed(names)}"
            )
        return name
    text = request.field and columns.named(names, request.field)
    others = [name for name in numeric if name != text]
    usual = [name for name in others if is_usual_name(name)]
    if not request.counts:
        return usual[0] if len(usual) == 1 and len(names) == 2 and request.counts is None else None
    if len(usual or others) != 1:
        raise NgramdbError(
            f"cannot tell which column of {label} holds the counts ({columns.listed(names)}); "
            "name it with --count-field"
        )
    return (usual or others)[0]


def parse(value: Any, place: str, number: int, label: str) -> int:
    """The count that a cell holds. A refusal names its place, a line or a row, by number."""
    text = "" if value is None else str(value).strip()
    if len(text) <= 12 and text.isdecimal():
        return int(text)
    plain = re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text
    if _DECIMAL.fullmatch(plain) and (count := Decimal(plain)) <= MAX_COUNT and count == int(count):
        return int(count)
    found = f"the count {text[:40]!r}" if text else "no count"
    raise NgramdbError(
        f"{place} {number} of {label} has {found}; write a whole number from 0 to {MAX_COUNT:,}, "
        "in digits alone"
    )


def checked(total: int, text: str, label: str) -> int:
    if total > MAX_COUNT:
        raise NgramdbError(f"{label} counts {text[:40]!r} over {MAX_COUNT:,} times; scale its counts down")
    return total


def without_total(rows: Iterable[Counted]) -> Iterator[Counted]:
    """Leave out a row that is named as a total, if its count is the sum of the others' counts."""
    held: Counted | None = None
    others = summed = 0
    for row in rows:
        if held and held.times < summed + row.times:  # it is no total after all
            yield held
            others, summed, held = others + 1, summed + held.times, None
        if not held and row.times >= summed and _TOTAL.fullmatch(row.text):
            held = row
        else:
            yield row
            others, summed = others + 1, summed + row.times
    if held and (held.times != summed or others < 2):
        yield held


def pages(rows: Iterable[Counted], column: str) -> Iterator[pa.Table]:
    """Many rows at a time, with their text in the column of this name."""
    page, size = [], 0
    for row in rows:
        page.append(row)
        if (size := size + len(row.text) + 1) >= _PAGE:
            yield _table(page, column)
            page, size = [], 0
    if page:
        yield _table(page, column)


def _table(page: Sequence[Counted], column: str) -> pa.Table:
    texts, times = zip(*page, strict=True)
    return pa.table({column: pa.array(texts, TEXT), "count": pa.array(times, pa.int64())})
