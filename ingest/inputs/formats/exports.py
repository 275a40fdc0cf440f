"""In: counts as ngramdb exports them, in Parquet or CSV. Out: their rows, many at a time."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT
from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs.request import Request
from ngramdb.options import MAX_COUNT
from ngramdb.text.csv_escape import GUARDED

#: Rows in a page.
PAGE = 1 << 14
#: A data set and a query's result have no `n`, which is then null.
_COLUMNS = pa.schema({"n": pa.int64(), "context": TEXT, "next_word": TEXT, "count": pa.int64()})
_HEADER = re.compile(r"(n,)?context,next_word,count\n")


def is_export(names: Iterable[str], request: Request) -> bool:
    """Whether these are the columns of an export, and nothing asks for another reading."""
    return {*names, "n"} == {*_COLUMNS.names} and request.counts is not False and not request.field


def is_csv_export(head: str, request: Request) -> bool:
    return bool(_HEADER.match(head)) and is_export(_COLUMNS.names, request)


def page(rows: pa.Table, label: str) -> pa.Table:
    if "n" not in rows.column_names:
        rows = rows.append_column("n", pa.nulls(len(rows)))
    try:
        rows = rows.select(_COLUMNS.names).cast(_COLUMNS)
    except pa.ArrowException as error:
        raise NgramdbError(f"{label} has a column of the wrong type ({error}); export it again") from error
    count = pc.field("count")
    is_good = (pc.field("next_word") != "") & (count >= 0) & (count <= MAX_COUNT)
    if len(bad := rows.filter(~is_good | is_good.is_null())):
        raise NgramdbError(
            f"{label} has the row {tuple(bad[:1].to_pylist()[0].values())}, "
            f"but needs a next word, and a count from 0 to {MAX_COUNT:,}; mend it, or export it again"
        )
    return rows.set_column(1, "context", rows["context"].fill_null(""))


def csv_pages(lines: Iterator[str], label: str) -> Iterator[pa.Table]:
    """No token holds a line break, so each line is a row."""
    from pyarrow import csv

    reading = csv.ReadOptions(use_threads=False, column_names=next(lines).strip().split(","))
    types = csv.ConvertOptions(column_types=_COLUMNS)
    while text := "".join(islice(lines, PAGE)):
        if not text.strip():
            continue
        rows = page(csv.read_csv(io.BytesIO(text.encode()), reading, convert_options=types), label)
        for at, name in enumerate(("context", "next_word"), 1):
            rows = rows.set_column(at, name, pc.replace_substring_regex(rows[name], GUARDED, r"\1"))
        yield rows
