"""A SQLAlchemy `Result` that also shows as a table in a notebook, and turns into a data frame."""

import html
from collections.abc import Generator, Sequence
from contextlib import closing
from importlib import import_module
from typing import Any, cast

import sqlalchemy as sa

from ngramdb.database import results
from ngramdb.errors import NgramdbError

_ROWS_SHOWN = 50
_CHARACTERS_SHOWN = 200


class Result(sa.CursorResult[*tuple[Any, ...]]):
    """Like `all`, each conversion takes the rows that are left. Showing the result takes none."""

    __slots__ = ()

    _first_rows: Sequence[Any]

    def to_pandas(self) -> Any:
        return _library("pandas").DataFrame(self.all(), columns=list(self.keys()))

    def to_polars(self) -> Any:
        return _library("polars").from_arrow(self.to_arrow())

    def to_arrow(self) -> Any:
        import pyarrow as pa

        names, rows = list(self.keys()), self.all()
        return pa.table([pa.array([row[at] for row in rows]) for at in range(len(names))], names=names)

    def _repr_html_(self) -> str:
        rows = "".join(_html_row("td", row) for row in self._first_rows[:_ROWS_SHOWN])
        note = f"<p>The first {_ROWS_SHOWN} rows.</p>" if len(self._first_rows) > _ROWS_SHOWN else ""
        # The classes keep a notebook from typesetting whatever lies between two dollar signs.
        return (
            '<table class="tex2jax_ignore mathjax_ignore">'
            f"<thead>{_html_row('th', list(self.keys()))}</thead><tbody>{rows}</tbody></table>{note}"
        )


def from_pages(names: Sequence[str], pages: Generator[Sequence[Any]]) -> Result:
    first = next(pages, [])

    def every_page() -> Generator[Sequence[Any]]:
        with closing(pages):
            yield first
            yield from pages

    result = cast(Result, results.from_pages(names, every_page()))
    result.__class__ = Result  # SQLAlchemy has no public way to choose a result's class
    vars(result)["_first_rows"] = first[: _ROWS_SHOWN + 1]
    return result


def _html_row(tag: str, values: Sequence[Any]) -> str:
    texts = ("NULL" if value is None else str(value) for value in values)
    short = (text if len(text) <= _CHARACTERS_SHOWN else text[:_CHARACTERS_SHOWN] + "…" for text in texts)
    return "<tr>" + "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in short) + "</tr>"


def _library(name: str) -> Any:
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        raise NgramdbError(f"{name} is not installed; run: pip install {name}") from error
