"""Settings, checked once whether they come from a flag, a Python call or `ngramdb.toml`."""

import codecs
import os
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ngramdb.errors import NgramdbError, UsageError, check_choice, check_range

FILENAME = "ngramdb.toml"
MAX_ORDER = 12
MIN_MEMORY = 500 * 10**6
FILTERS = ("strict", "slurs", "off")
UNITS = ("auto", "line", "paragraph")

#: Settings that belong to one ingest of one source.
SOURCE_KEYS = ("sample", "seed", "unit", "field", "encoding", "exclude")


def parse_size(size: str | int) -> int:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(?:([KMGT])(I?))?B?", str(size).upper())
    if match:
        number = int(float(match[1]) * (1024 if match[3] else 1000) ** " KMGT".index(match[2] or " "))
        if number >= MIN_MEMORY:
            return number
    raise UsageError(f"memory cannot be {size!r}; give a size of 500MB or more, such as 2GB")


def _check_sample(name: str, value: Any) -> None:
    number = isinstance(value, int | float) and not isinstance(value, bool)
    if not (number and 0 < value <= 1):
        example = f"{value / 100:g} for {value:g}%" if number and 1 < value <= 100 else "0.3 for 30%"
        shown = f"{value:g}" if number else repr(value)
        raise UsageError(f"{name} cannot be {shown}; give a fraction above 0 and up to 1, such as {example}")


def _check_text(name: str, value: Any) -> None:
    if not isinstance(value, str) or not value:
        raise UsageError(f"{name} cannot be {value!r}; give some text, in quotes")


def _check_texts(name: str, value: Any) -> None:
    if not isinstance(value, list) or not all(isinstance(each, str) and each.strip("./") for each in value):
        raise UsageError(f'{name} cannot be {value!r}; give a list, such as ["words.txt"]')


def _check_encoding(name: str, value: Any) -> None:
    try:
        "a".encode(codecs.lookup(value).name)
    except (LookupError, TypeError, ValueError):
        raise UsageError(f"{name} {value!r} is not known; try utf-8, utf-16 or windows-1252") from None


_CHECKS: dict[str, Callable[[str, Any], object]] = {
    "store": _check_text,
    "order": partial(check_range, least=1, most=MAX_ORDER),
    "tokens": partial(check_choice, choices=("word", "char", "whitespace")),
    "min_count": partial(check_range, least=1, most=10**9),
    "sample": _check_sample,
    "seed": partial(check_range, least=0, most=2**63 - 1),
    "unit": partial(check_choice, choices=UNITS),
    "field": _check_text,
    "encoding": _check_encoding,
    "exclude": _check_texts,
    "memory": lambda _, value: parse_size(value),
    "filter": partial(check_choice, choices=FILTERS),
    "filter_lists": _check_texts,
    "semantic_model": _check_text,
    "cluster": _check_text,
    "scratch": _check_text,
}


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are not None, or a UsageError for the first wrong one."""
    given = {key: value for key, value in settings.items() if value is not None}
    for key, value in given.items():
        _CHECKS.get(key, _check_text)(key.replace("_", "-"), value)
    return given


@dataclass(frozen=True)
class Config:
    """What `ngramdb.toml` says. Its paths are relative to `folder`."""

    folder: Path = field(default_factory=Path.cwd)
    settings: Mapping[str, Any] = field(default_factory=dict)
    sources: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Config":
        """The config in the current folder, or an empty one."""
        path = Path.cwd() / FILENAME
        if not path.exists():
            return cls()
        import tomllib

        try:
            table = tomllib.loads(path.read_text("utf-8-sig"))
            sources = table.pop("sources", {})
            if not isinstance(sources, dict) or not all(
                isinstance(entry, dict) and "path" in entry for entry in sources.values()
            ):
                raise UsageError('write each source as [sources.NAME], with path = "..." under it')
            entries = {name: _section(entry, ("path", *SOURCE_KEYS)) for name, entry in sources.items()}
            return cls(path.parent, _section(table, (*_CHECKS, "sources")), entries)
        except UsageError as error:
            raise NgramdbError(f"{FILENAME}: {error}") from None
        except (OSError, ValueError) as error:
            raise NgramdbError(f"{FILENAME} cannot be read: {error}; mend it, and save it as UTF-8") from None

    @property
    def store(self) -> Path:
        return self.path(os.environ.get("NGRAMDB_STORE") or self.settings.get("store", "ngrams.duckdb"))

    def path(self, name: str) -> Path:
        return self.folder / Path(name).expanduser()


def _section(table: Mapping[str, Any], known: Collection[str]) -> dict[str, Any]:
    for key in table:
        if key.replace("-", "_") not in known:
            from difflib import get_close_matches

            names = [name.replace("_", "-") for name in known]
            close = get_close_matches(key, names, 1)
            remedy = f"did you mean '{close[0]}'?" if close else f"the keys here are {', '.join(names)}"
            raise UsageError(f"unknown key '{key}'; {remedy}")
    return checked({key.replace("-", "_"): value for key, value in table.items()})


TEMPLATE = """\
# ngramdb reads this file from the current folder. Flags and NGRAMDB_* variables override it.

store = "ngrams.duckdb"

# A store remembers these three, so later ingests need not repeat them.
# order = 4               # tables ngrams_1 to ngrams_4: up to three words of context
# tokens = "word"         # or "char", or "whitespace" for text that is already tokenised
# min-count = 1           # 2 drops the n-grams seen once

# For each source that sets none of its own:
# sample = 1.0            # the fraction of records to keep
# seed = 0
# unit = "auto"           # a record is a "line" or a "paragraph"
# encoding = "utf-8"
# exclude = ["*.png"]

# memory = "2GB"          # the default follows the machine
# filter = "strict"       # or "slurs", or "off"
# filter-lists = ["more-words.txt"]
# semantic-model = "HuggingFaceTB/SmolLM2-135M"
# cluster = "tcp://scheduler:8786"
# scratch = "s3://bucket/scratch"

# `ngramdb ingest` with no PATH reads these sources, or ./corpus/ when there are none.
# [sources.twitter]
# path = "corpus/twitter.txt"
# sample = 0.5
"""
