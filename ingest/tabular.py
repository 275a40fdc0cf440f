"""In: a JSON Lines, CSV, TSV or Parquet stream. Out: the text of one field, a row on each line."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

import duckdb

from ngramdb.database.connection import quoted, reason
from ngramdb.errors import NgramdbError
from ngramdb.ingest.sources import Request

_KINDS = {
    ".jsonl": "json",
    ".ndjson": "json",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "csv",
    ".parquet": "parquet",
}


def kind(name: str, field: str | None) -> str | None:
    """The table format that a file's name implies, or None for plain text."""
    return _KINDS.get(PurePosixPath(name).suffix.lower())


def records(binary: IO[bytes], kind: str, label: str, request: Request) -> Iterator[str]:
    with tempfile.TemporaryDirectory(prefix="ngramdb-") as folder, duckdb.connect() as connection:
        path = Path(folder) / "table"
        with path.open("wb") if kind == "parquet" else path.open("w", encoding="utf-8") as copy:
            shutil.copyfileobj(
                binary if kind == "parquet" else io.TextIOWrapper(binary, request.encoding), copy
            )
        try:
            options = ", header = true" if kind == "csv" else ""
            table = connection.sql(f"FROM read_{kind}($1{options})", params=[str(path)])
            texts = [
                name for name, held in zip(table.columns, table.types, strict=True) if str(held) == "VARCHAR"
            ]
            field = request.field or (texts[0] if len(texts) == 1 else None)
            if field not in table.columns:
                raise NgramdbError(
                    f"{label} has the columns {', '.join(table.columns)}; choose one with --field"
                )
            column = quoted(field, '"')
            rows = table.select(rf"regexp_replace(coalesce({column}::VARCHAR, ''), '[\r\n]+', ' ', 'g')")
            while page := rows.fetchmany(2048):
                yield "".join(f"{text}\n" for (text,) in page)
        except duckdb.Error as error:
            raise NgramdbError(
                f"cannot read {label} as {kind} ({reason(error)}); mend it or leave it out"
            ) from error
