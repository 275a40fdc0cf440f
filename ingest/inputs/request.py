"""What the user asked to have read."""

from collections.abc import Sequence
from dataclasses import dataclass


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
    encoding: str = "utf-8"
    exclude: Sequence[str] = ()
