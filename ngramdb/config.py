"""The settings that `ngramdb.toml` and the NGRAMDB_* variables give, for commands and Python alike."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.files import expanded
from ngramdb.options import SETTINGS, STORE, Option

FILENAME = "ngramdb.toml"

#: Settings that belong to one ingest of one source.
SOURCE_KEYS = (
    "sample",
    "seed",
    "unit",
    "field",
    "count_field",
    "counts",
    "delimiter",
    "header",
    "encoding",
    "strip",
    "exclude",
)
_SOURCE = {"path": Option("path", Path, "", ""), **{key: SETTINGS[key] for key in SOURCE_KEYS}}

PathLike = str | os.PathLike[str]


def expand(path: PathLike) -> Path:
    """An absolute path. A leading ~ is a home folder only where there is such a user, as in a shell."""
    return expanded(path).absolute()


@dataclass(frozen=True)
class Config:
    """Checked settings, by their Python names. Their paths are relative to `folder`."""

    folder: Path = field(default_factory=Path.cwd)
    settings: Mapping[str, Any] = field(default_factory=dict)
    sources: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    @classmethod
    def load(cls, store: PathLike | None = None, **given: Any) -> "Config":
        """The variables over the current folder's config, for this store or else the one that they name.

        The settings that are `given`, unless they are None, come before both.
        """
        settings, sources = _read_file(Path(FILENAME))
        overrides = _read_variables()
        overrides |= {name: SETTINGS[name].check(value) for name, value in given.items() if value is not None}
        if store:
            overrides["store"] = STORE.check(store)
        own = settings.get("store", STORE.default)
        if os.path.realpath(expand(overrides.get("store", own))) != os.path.realpath(expand(own)):
            settings.pop("filter", None)  # what is fit to offer was decided for that store alone
        for source in sources.values():
            source.update((key, overrides[key]) for key in SOURCE_KEYS if key in source and key in overrides)
        return cls(Path.cwd(), settings | overrides, sources)

    def get(self, option: Option) -> Any:
        return self.settings.get(option.name, option.default)

    def without(self, option: Option) -> "Config":
        return replace(
            self, settings={name: value for name, value in self.settings.items() if name != option.name}
        )

    def path(self, name: str) -> Path:
        return self.folder / expanded(name)


def _read_variables() -> dict[str, Any]:
    settings = {}
    for option in SETTINGS.values():
        if option.variable and (text := os.environ.get(option.variable)):
            try:
                settings[option.name] = option.parse(text)
            except UsageError as error:
                raise UsageError(f"{option.variable}: {error}") from None
    return settings


def _read_file(path: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The general settings, and those of each source."""
    if not path.exists():
        return {}, {}
    import tomllib

    try:
        table = tomllib.loads(path.read_text("utf-8-sig"))
        sources = table.pop("sources", {})
        if not isinstance(sources, dict) or not all(
            isinstance(entry, dict) and "path" in entry for entry in sources.values()
        ):
            raise UsageError('write each source as [sources.NAME], with path = "..." under it')
        entries = {name: _section(entry, _SOURCE) for name, entry in sources.items()}
        return _section(table, SETTINGS, "sources"), entries
    except UsageError as error:
        raise NgramdbError(f"{FILENAME}: {error}") from None
    except (OSError, ValueError) as error:
        raise NgramdbError(f"{FILENAME} cannot be read: {error}; mend it, and save it as UTF-8") from None


def _section(table: Mapping[str, Any], known: Mapping[str, Option], *subsections: str) -> dict[str, Any]:
    settings = {}
    for key, value in table.items():
        option = known.get(key.replace("-", "_"))
        if not option:
            from difflib import get_close_matches

            keys = [*(each.key for each in known.values()), *subsections]
            close = get_close_matches(key, keys, 1)
            remedy = f"did you mean '{close[0]}'?" if close else f"the keys here are {', '.join(keys)}"
            raise UsageError(f"unknown key '{key}'; {remedy}")
        settings[option.name] = option.check(value)
    return settings


TEMPLATE = """\
# ngramdb reads this file from the current folder. Flags and NGRAMDB_* variables override it.

store = "ngrams.duckdb"

# A store remembers these three, so later ingests need not repeat them.
# order = 4               # tables ngrams_1 to ngrams_4: up to three words of context
# tokens = "word"         # or "char", or "whitespace" for text that is already tokenised
# min-count = 1           # 2 drops the n-grams seen once; [1, 1, 2] only those of three words or more

# For each source that sets none of its own:
# sample = 1.0            # the fraction of records to keep
# seed = 0
# unit = "auto"           # a record is a "line" or a "paragraph"
# encoding = "utf-8"
# exclude = ["*.png"]

# memory = "2GB"          # the default follows the machine
# filter = "strict"       # or "slurs", or "off"; for the store above alone
# filter-lists = ["more-words.txt"]
# dictionary = ["words.txt"]   # offer no word outside these lists
# mix = ["general.duckdb"]     # other stores to mix in; "general.duckdb=0.3" gives one its share
# profile = "default"     # whose learned text
# semantic-model = "HuggingFaceTB/SmolLM2-135M"
# cluster = "tcp://scheduler:8786"
# scratch = "s3://bucket/scratch"

# `ngramdb ingest` with no PATH reads these sources, or ./corpus/ when there are none.
# [sources.twitter]
# path = "corpus/twitter.txt"
# sample = 0.5
"""
