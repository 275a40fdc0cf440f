"""In: the strings, column or table that a Python caller gave. Out: a file for the workers to read.

Strings become plain text. A column or a table becomes Parquet, and is read as any other table is.
"""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import IO, Any

import pyarrow as pa

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.ingest.inputs import cleaning
from ngramdb.ingest.inputs.request import TEXTS, Request, Texts

#: Strings joined at a time. They may be whole books.
_BATCH = 256
_SURROGATES = re.compile(r"[\ud800-\udfff]")
_WANTED = "give strings, or a pandas, Polars or Arrow column or table"


def adapted(request: Request) -> Request:
    """A request for `texts`, checked, and with the options by which its file is to be read."""
    assert request.texts
    value = request.texts.value
    if table := _as_table(value):
        reader, is_column = table
        return replace(request, texts=Texts(reader), field=TEXTS if is_column else request.field)
    if isinstance(value, bytes | bytearray | Mapping) or not isinstance(value, Iterable):
        raise UsageError(f"{TEXTS} cannot be of type {type(value).__name__}; {_WANTED}")
    pages = _pages(iter([value] if isinstance(value, str) else value), request.unit, request.strip)
    if request.unit == "auto":
        request = replace(request, unit="line", strip=None)  # the pages are stripped already
    return replace(request, texts=Texts(pages), field=None, delimiter=None, encoding="utf-8")


def writer(request: Request) -> tuple[str, Callable[[IO[bytes]], None]]:
    """The suffix of an adapted request's file, and what writes that."""
    assert request.texts
    value = request.texts.value
    if isinstance(value, pa.RecordBatchReader):
        return ".parquet", partial(_write_parquet, value)
    return ".txt", partial(_write_pages, value)


def _write_pages(pages: Iterable[bytes], file: IO[bytes]) -> None:
    for page in pages:
        file.write(page)


def _pages(values: Iterator[Any], unit: str, strip: str | None) -> Iterator[bytes]:
    """Each string is a record, unless a unit is named by which to cut it."""
    separator = "\n\n" if unit == "paragraph" else "\n"
    done = 0
    while batch := _next_batch(values):
        try:
            page = separator.join(batch)
        except TypeError:
            batch = [_string(value, done + at) for at, value in enumerate(batch)]
            page = separator.join(batch)
        if unit == "auto" and (strip or page.count("\n") >= len(batch) or "\r" in page):
            page = separator.join(cleaning.records(batch, strip))
        try:
            yield (page + separator).encode()
        except UnicodeError:
            yield _SURROGATES.sub(" ", page + separator).encode()
        done += len(batch)


def _next_batch(values: Iterator[Any]) -> list[Any]:
    try:
        return list(islice(values, _BATCH))
    except OSError as error:  # or it would be put down to the store's own disk
        raise NgramdbError(f"cannot read {TEXTS} ({error}); mend what yields them") from error


def _string(value: Any, at: int) -> str:
    if isinstance(value, str):
        return value
    pandas = sys.modules.get("pandas")
    if value is None or (isinstance(value, float) and value != value) or (pandas and value is pandas.NA):
        return ""
    raise UsageError(f"item {at:,} of {TEXTS} is of type {type(value).__name__}; {_WANTED}")


def _as_table(value: Any) -> tuple[pa.RecordBatchReader, bool] | None:
    """The batches of a table or a column, and whether it is a column."""
    pandas = sys.modules.get("pandas")
    if pandas and isinstance(value, pandas.DataFrame):
        table = pa.table({str(name): _from_pandas(column) for name, column in value.items()})
        return table.to_reader(), False
    if pandas and isinstance(value, pandas.Series):
        column = _from_pandas(value)
    elif hasattr(value, "__arrow_c_stream__"):
        try:
            return pa.RecordBatchReader.from_stream(value), False
        except pa.ArrowInvalid:  # its items are not rows
            column = pa.chunked_array(value)
    elif hasattr(value, "__arrow_c_array__"):
        column = pa.array(value)
    else:
        return None
    return pa.table({TEXTS: column}).to_reader(), True


def _from_pandas(column: Any) -> Any:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowException, UnicodeError, OverflowError):  # it holds objects of several types
        texts = (cleaning.one_line(str(value)) for value in column.astype(object).fillna(""))
        return pa.array(texts, pa.large_string())


def _write_parquet(reader: pa.RecordBatchReader, file: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    options = {"compression": "none", "use_dictionary": False, "write_statistics": False}
    try:
        with pq.ParquetWriter(file, reader.schema, **options) as parquet:
            for batch in reader:
                parquet.write_batch(batch)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise UsageError(f"cannot read {TEXTS} ({error}); give the column of text alone") from error
