"""Which column of a table holds the text. The same rule serves every format."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ngramdb.errors import NgramdbError

#: A text, and the row that it came from: a list of cells, or a value of JSON or Parquet.
Cell = tuple[str, Any]

#: Rows at the head of a table that decide its columns.
SAMPLE = 1000

_USUAL_NAME = re.compile(
    r"(\w+_|\w+ (?=text))?(text|tweet|sentence|phrase|body|content|message|comment|review|utterance)s?", re.I
)
_LETTER = re.compile(r"[^\W\d_]")
#: Two words, or a script that is written without spaces.
_PROSE = re.compile(r"[^\W\d_]\S?\S?\s+\S?[^\W\d_]|[\u0e00-\u109f\u3040-\u9fff]")


class MissingColumn(NgramdbError):
    """A table has no column of the name or number that --field or --count-field gives."""


def is_usual_name(name: str) -> bool:
    return bool(_USUAL_NAME.fullmatch(name.strip().rpartition(".")[2]))


def has_letters(value: str) -> bool:
    return bool(_LETTER.search(value))


def is_prose(value: str) -> bool:
    return bool(_PROSE.search(value))


def named(names: Iterable[str], field: str) -> str | None:
    """The column that `--field` means. Capitals and padding count only where they tell two apart."""
    alike = [name for name in names if name.strip().casefold() == field.strip().casefold()]
    return field if field in alike else next(iter(alike), None)


def choose(sample: Mapping[str, Sequence[str]], label: str) -> str:
    """The one column that can be the text, going by each column's name and first values."""
    lettered = [name for name, values in sample.items() if any(map(has_letters, values))]
    usual = [name for name in sample if is_usual_name(name)]
    likely = [
        name
        for name, values in sample.items()
        if any(map(is_prose, values)) or (name in usual and (name in lettered or not any(values)))
    ]
    candidates = likely or lettered or usual or list(sample)
    if len(candidates) != 1:
        raise undecided(candidates, label)
    return candidates[0]


def undecided(names: Iterable[str], label: str) -> NgramdbError:
    return NgramdbError(
        f"cannot tell which column of {label} is the text ({listed(names)}); name it with --field"
    )


def missing(field: str, names: Iterable[str], label: str) -> MissingColumn:
    return MissingColumn(f"{label} has no text column {field!r}; give --field one of: {listed(names)}")


def listed(names: Iterable[str]) -> str:
    shown = [repr(name[:40]) for name in names]
    return ", ".join(shown[:20]) + ", ..." * (len(shown) > 20) or "none holds text"
