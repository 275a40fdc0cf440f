"""What the user asked to have read."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

#: What messages call the strings or the table that a Python caller gave, and their source by default.
TEXTS = "texts"


@dataclass(frozen=True, eq=False)
class Texts:
    """What a Python caller gave as `texts`."""

    value: Any

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers read it from scratch space, so it does not travel with their tasks."""
        return Texts, (None,)


@dataclass(frozen=True)
class Request:
    """One source, as it is to be ingested."""

    name: str
    place: str  # its paths as the catalogue records them
    paths: Sequence[str]
    sample: float = 1.0
    seed: int = 0
    unit: str = "auto"
    field: str | None = None
    count_field: str | None = None
    counts: bool | None = None  # whether rows are n-grams. None leaves it to each file, and refuses a doubt
    delimiter: str | None = None
    header: bool | None = None  # None leaves it to each table's first rows
    encoding: str = "utf-8"
    strip: str | None = None
    exclude: Sequence[str] = ()
    texts: Texts | None = None  # in place of paths
