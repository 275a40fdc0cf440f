"""Each option, with its default, limits and help.

To add one, declare it here and give a `Store` method a keyword of that name. The command's flag, the key
in `ngramdb.toml`, the NGRAMDB_* variable and the field of an HTTP request all follow from that.
"""

import codecs
import inspect
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

from ngramdb.errors import UsageError, check_choice, check_range

KNESER_NEY, MLE, STUPID_BACKOFF, ADDITIVE = METHODS = ("kneser-ney", "mle", "stupid-backoff", "additive")
FILTERS = ("strict", "slurs", "off")
MAX_ORDER = 12
MAX_K = 1_000_000
#: The most that the counts of one table sum to. Within it, no sum overflows, or is rounded as a float.
MAX_COUNT = 10**15
MAX_PROFILE = 200
#: The most words in a record that `complete --whole` offers.
MAX_ENTRY = 40
#: The stores that can be mixed into one.
MAX_MIXED = 15
MIN_MEMORY = 500 * 10**6
MIN_FILE_SIZE = 1000


@dataclass(frozen=True)
class Option:
    #: The Python keyword. The flag and the config's key have - for _.
    name: str
    #: bool, int, float, str, Path, or dict for numbers by name.
    type: type
    #: What stands for the value in the command's help.
    metavar: str
    help: str
    _: KW_ONLY
    default: Any = None
    #: The limits of a number, or of a text's length. `above` is a lower limit that is itself refused.
    least: int = 0
    above: int | None = None
    most: int | None = None
    choices: tuple[str, ...] = ()
    #: The value is a list of one such value or more.
    many: bool = False
    #: The list's numbers never fall, and one number alone stands for a list of it.
    rising: bool = False
    #: Checks a value in place of the type and the limits.
    validator: Callable[[Any], object] | None = None
    #: Checks a whole value, which has several ways to be written, and gives it in one of them.
    reader: Callable[[Any], object] | None = None
    #: The config can give it and, unless it is a list of texts, so can a variable.
    setting: bool = False
    #: The one method that this declaration is for. It hides a general one of the same name.
    only: str | None = None

    @property
    def key(self) -> str:
        return self.name.replace("_", "-")

    @property
    def variable(self) -> str | None:
        return f"NGRAMDB_{self.name.upper()}" if self.setting and (self.rising or not self.many) else None

    @property
    def unset(self) -> Any:
        """The keyword's default. A setting's is None, so that the variable and the config have their say."""
        return None if self.setting else self.default

    @property
    def description(self) -> str:
        """The help, with the choices and the default."""
        text = self.help
        if self.choices:
            text += f" One of {', '.join(self.choices)}."
        if self.default not in (None, ()) and self.type is not bool:
            text += f" Default: {','.join(map(str, self.default)) if self.many else self.default}."
        return text

    def parse(self, text: str) -> Any:
        """The checked value of a flag or a variable. A list of numbers has commas between them."""
        if self.type is bool:
            return self.check({"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text))
        if self.type not in (int, float):
            return self.check(text)
        value: Any = text
        try:
            value = [self.type(each) for each in text.split(",")] if self.many else self.type(text)
        except ValueError:
            if self.many:
                raise self._refusal(text, "numbers and commas") from None
        return self.check(value)

    def check(self, value: Any) -> Any:
        """The value as a plain Python one, or a UsageError."""
        if type(value) is self.type is int and self.least <= value <= (self.most or 0) and not self.many:
            return value  # the commonest case, such as a seed for each generated sentence
        if self.reader:
            return self.reader(value)
        if not self.many:
            return self._check_one(value)
        if (self.type is Path and isinstance(value, str | os.PathLike)) or (
            self.rising and (isinstance(value, str) or not isinstance(value, Iterable))
        ):
            value = [value]
        if not isinstance(value, Iterable) or isinstance(value, str | Mapping):
            raise self._refusal(value, f"a list, such as [{value!r}]")
        values = [self._check_one(each) for each in value]
        if (self.default or self.rising) and not values:
            raise self._refusal(value, "a list of one or more")
        if self.rising and values != sorted(values):
            raise self._refusal(
                values, f"numbers that never fall, such as {','.join(map(str, sorted(values)))}"
            )
        return values

    def _check_one(self, value: Any) -> Any:
        if self.validator:
            self.validator(value)
        elif self.choices:
            check_choice(self.key, value, self.choices)
        elif self.type is int:
            check_range(self.key, value, self.least, self.most or 2**63 - 1)
            return int(value)
        elif self.type is float:
            return self._check_float(value)
        elif self.type is bool:
            if not isinstance(value, bool):
                raise self._refusal(value, "True or False")
        elif self.type is Path:
            if not isinstance(value, str | os.PathLike) or value == "" or "\0" in str(value):
                raise self._refusal(value, "the name of a file or a folder")
            return os.fspath(value)
        elif not isinstance(value, str) or not value:
            raise self._refusal(value, "some text, in quotes")
        elif self.most and not 0 < len(value.strip()) <= self.most:
            raise UsageError(f"{self.key} must be a word or a phrase, of 1 to {self.most} characters")
        return value

    def _check_float(self, value: Any) -> float:
        number: Any = value if isinstance(value, Real) and not isinstance(value, bool) else float("nan")
        if self.least <= number <= self.most and number != self.above:
            return float(number)
        if self.above is None:
            raise self._refusal(value, f"a number from {self.least} to {self.most}")
        example = f"{number / 100:g} for {number:g}%" if 1 < number <= 100 else "0.3 for 30%"
        raise self._refusal(value, f"a fraction above {self.above} and up to {self.most}, such as {example}")

    def _refusal(self, value: Any, wanted: str) -> UsageError:
        shown = f"{value:g}" if isinstance(value, float) else repr(value)
        return UsageError(f"{self.key} cannot be {shown}; give {wanted}")


def _bytes(size: str | int) -> int:
    """0 for what is no size."""
    match = re.fullmatch(r"(\d{1,18}(?:\.\d+)?) ?(?:([KMGT])(I?))?B?", str(size).upper())
    if not match:
        return 0
    unit: int = (1024 if match[3] else 1000) ** " KMGT".index(match[2] or " ")
    return round(float(match[1]) * unit)


def parse_size(size: str | int) -> int:
    if (number := _bytes(size)) < MIN_MEMORY:
        raise UsageError(f"memory cannot be {size!r}; give a size of 500MB or more, such as 2GB")
    return number


def parse_file_size(size: str | int) -> int:
    if (number := _bytes(size)) < MIN_FILE_SIZE:
        raise UsageError(f"size cannot be {size!r}; give a size of 1KB or more, such as 10MB")
    return number


def _check_locale(locale: Any) -> None:
    if not isinstance(locale, str) or not re.fullmatch(r"[a-z]{2,3}([-_][A-Za-z0-9]{2,8}){0,3}", locale):
        raise UsageError(f"locale cannot be {locale!r}; give a language's code, such as de or en_US")


def _check_encoding(name: Any) -> None:
    try:
        "a".encode(codecs.lookup(name).name)
    except (LookupError, TypeError, ValueError):
        raise UsageError(f"encoding {name!r} is not known; try utf-8, utf-16 or windows-1252") from None


def _check_delimiter(delimiter: Any) -> None:
    if not isinstance(delimiter, str) or not re.fullmatch(r'[^"\r\n\0]|tab|\\t', delimiter):
        raise UsageError(f"delimiter cannot be {delimiter!r}; give one character, such as ';', or tab")


def _check_pattern(pattern: Any) -> None:
    import regex

    try:
        regex.compile(pattern).search("")
    except (regex.error, TypeError) as error:
        raise UsageError(f"strip cannot be {pattern!r} ({error}); give a regular expression") from None


def _check_glob(glob: Any) -> None:
    if not isinstance(glob, str) or not glob.strip("./"):
        raise UsageError(f"exclude cannot be {glob!r}; give a name or a pattern, such as *.png")


def _check_profile(name: Any) -> None:
    if not (isinstance(name, str) and name.strip() and len(name) <= MAX_PROFILE and name.isprintable()):
        raise UsageError(
            f"profile cannot be {name!r:.40}; give a name of 1 to {MAX_PROFILE} printable characters"
        )


def _read_mix(mix: Any) -> dict[str, float | None]:
    """Each path, with its weight if it has one."""
    if isinstance(mix, Mapping):
        pairs = list(mix.items())
    else:
        is_list = isinstance(mix, Iterable) and not isinstance(mix, str | bytes)
        pairs = [
            _named_number(each) if isinstance(each, str) else (each, None)
            for each in (mix if is_list else [mix])
        ]
    if len(pairs) > MAX_MIXED:
        raise UsageError(
            f"mix takes up to {MAX_MIXED} stores, not {len(pairs)}; ingest some of them together"
        )
    return {MIX._check_one(path): None if weight is None else _WEIGHT.check(weight) for path, weight in pairs}


def _read_weights(weights: Any) -> dict[str, float]:
    pairs: Any = weights.items() if isinstance(weights, Mapping) else [(weights, None)]
    if isinstance(weights, str):
        pairs = [_named_number(each.strip()) for each in weights.split(",")]
    if not all(isinstance(name, str) and weight is not None for name, weight in pairs):
        raise UsageError(
            f"weights cannot be {weights!r:.60}; give stores' names and shares, as in news=0.7,blogs=0.3"
        )
    return {name: _WEIGHT.check(weight) for name, weight in pairs}


def _named_number(text: str) -> tuple[str, float | None]:
    """`news=0.3` is a name and a number. `a=b` is a name alone."""
    name, _, number = text.rpartition("=")
    try:
        return (name, float(number)) if name else (text, None)
    except ValueError:
        return text, None


def _check_holdout(share: Any) -> None:
    if not isinstance(share, float) or not 0 < share < 1:
        raise UsageError(f"holdout cannot be {share!r}; give a fraction between 0 and 1, such as 0.05")


# The declarations are laid out by hand, as a table: what the option is, then its default and limits.
# fmt: off

STORE = Option("store", Path, "PATH", "The store.", default="ngrams.duckdb", setting=True)
MEMORY = Option("memory", str, "SIZE", "The most to use, such as 1GB. Default: follows the machine.",
                validator=parse_size, setting=True)

# Reading text
UNIT = Option("unit", str, "UNIT", "What a record is.",
              default="auto", choices=("auto", "line", "paragraph"), setting=True)
FIELD = Option("field", str, "NAME", "The text's column in a table, by name or number.", setting=True)
COUNT_FIELD = Option("count_field", str, "NAME", "The column that says how many times each row counts.",
                     setting=True)
COUNTS = Option("counts", bool, "", "Whether rows are words or n-grams with their counts, not records.",
                setting=True)
DELIMITER = Option("delimiter", str, "CHAR", "Between cells, such as ';' or tab. Default: detected.",
                   validator=_check_delimiter, setting=True)
HEADER = Option("header", bool, "", "Whether a table starts with its columns' names. Default: detected.",
                setting=True)
STRIP = Option("strip", str, "REGEX", "Cut what matches out of each line first.",
               validator=_check_pattern, setting=True)
ENCODING = Option("encoding", str, "NAME", "Of files with no byte-order mark, such as windows-1252.",
                  default="utf-8", validator=_check_encoding, setting=True)
EXCLUDE = Option("exclude", str, "GLOB", "Files to leave out, such as '*.png'. Repeat for more.",
                 validator=_check_glob, many=True, setting=True)
SAMPLE = Option("sample", float, "RATE", "The share of records to keep.",
                default=1.0, above=0, most=1, setting=True)
SEED = Option("seed", int, "N", "Chooses the sample.", default=0, most=2**63 - 1, setting=True)

# Counting
ORDER = Option("order", int, "N", f"The longest n-gram, up to {MAX_ORDER}.",
               default=4, least=1, most=MAX_ORDER, setting=True)
TOKENS = Option("tokens", str, "KIND", "What a token is.",
                default="word", choices=("word", "char", "whitespace"), setting=True)
MIN_COUNT = Option("min_count", int, "N", "Drop n-grams seen less often. 1,1,2,2 gives each order its own.",
                   default=(1,), least=1, most=MAX_COUNT, many=True, rising=True, setting=True)
SOURCE = Option("source", str, "NAME", "Name the source. Default: the path's stem.", only="ingest")
CLUSTER = Option("cluster", str, "ADDRESS", "Count on Dask: tcp://HOST:PORT, local or off.",
                 default="off", setting=True)
SCRATCH = Option("scratch", Path, "URL",
                 "A folder or URL for working files, open to every worker. Default: by the store.",
                 setting=True)
PARQUET = Option("parquet", Path, "URL", "Write a Parquet data set to this new folder instead of the store.")
DISCARD_EDITS = Option("discard_edits", bool, "", "Recount even over rows that were edited in SQL.",
                       default=False)

# Suggesting
K = Option("k", int, "N", "How many words.", default=5, least=1, most=MAX_K)
METHOD = Option("method", str, "NAME", "The smoothing.", default=KNESER_NEY, choices=METHODS)
FILTER = Option("filter", str, "LEVEL", "Words never offered.",
                default="strict", choices=FILTERS, setting=True)
FILTER_LISTS = Option("filter_lists", Path, "FILE", "Further words never offered.", many=True, setting=True)
PERSONAL = Option("personal", bool, "", "Whether learned text takes part. It does by default.", default=True)
PROFILE = Option("profile", str, "NAME", "Whose learned text.",
                 default="default", most=MAX_PROFILE, validator=_check_profile, setting=True)
PHRASES = Option("phrases", bool, "", "Also offer the phrase that saves most keys, after the k words.",
                 default=False)
WHOLE = Option("whole", bool, "", "Offer the commonest whole records that start as typed, not words.",
               default=False)
MIN_SCORE = Option("min_score", float, "P", "Offer nothing that scores less.", default=0.0, most=1)
CAPITALS = Option("capitals", bool, "",
                  "Whether capitals follow the text, as by default. If not, words have their usual form.",
                  default=True)
DICTIONARY = Option("dictionary", Path, "FILE", "Word lists, outside which nothing is offered.",
                    many=True, setting=True)
SEMANTIC = Option("semantic", bool, "", "Also use the meaning of the whole text.")
SEMANTIC_MODEL = Option("semantic_model", str, "MODEL", "A causal model's name or folder.",
                        default="HuggingFaceTB/SmolLM2-135M", setting=True)

# Mixing
MIX = Option("mix", Path, "STORE[=WEIGHT]", "Mix another store or model in. Repeat for more.",
             many=True, reader=_read_mix, setting=True)
WEIGHTS = Option("weights", dict, "NAME=W,...", "The shares of the mixed stores, by their files' stems.",
                 reader=_read_weights)

# Teaching
ALL = Option("all", bool, "", "Forget every phrase.", default=False)
REFIT_WORDS = Option("words", int, "N", "The most words to read.",
                     default=5000, least=100, most=50_000, only="refit")

# Generating
LENGTH = Option("length", int, "N", "Tokens after the prompt. Default: one sentence.", most=10_000_000)
COUNT = Option("count", int, "N", "How many texts.", least=1, most=1_000_000)
TEMPERATURE = Option("temperature", float, "T", "Below 1 favours likely words; above 1, rare ones.",
                     default=1.0, most=100)
TOP_K = Option("top_k", int, "K", "Draw from the K likeliest words only.", least=1, most=10**9)
TOP_P = Option("top_p", float, "P", "Draw from the likeliest words that add up to P.", above=0, most=1)
CONTAINING = Option("containing", str, "WORD", "Grow the text from this word or phrase.", most=256)
NOVEL = Option("novel", bool, "", "Copy no long run from the corpus.", default=False)
MIN_WORDS = Option("min_words", int, "N", "The fewest words in a text.", most=10_000_000)
MAX_CHARS = Option("max_chars", int, "N", "The most characters in a text.", least=1, most=10**9)
GENERATE_METHOD = replace(METHOD, default=MLE, only="generate")
GENERATE_SEED = replace(SEED, help="The same seed and options give the same text.",
                        default=None, setting=False, only="generate")
GENERATE_ORDER = replace(ORDER, help="2 is a first-order chain. Default: the store's.",
                         default=None, setting=False, only="generate")

# Measuring. A neural model takes far longer over each word, so it is tried on fewer.
WORDS_TRIED, SEMANTIC_WORDS_TRIED = 20_000, 1_000
START = Option("start", bool, "", "Whether a line starts a record. It does by default.", default=True)
END = Option("end", bool, "", "Whether the end of a line is scored. It is by default.", default=True)
EVALUATE_K = replace(K, help="The k of top-k accuracy.", only="evaluate")
EVALUATE_WORDS = Option("words", int, "N",
                        "Words to try for accuracy and keystrokes; 0 for perplexity alone. "
                        f"Default: {WORDS_TRIED}, or {SEMANTIC_WORDS_TRIED} with --semantic.",
                        most=10**8, only="evaluate")
EVALUATE_SEED = replace(SEED, help="Chooses those words.", setting=False, only="evaluate")
ORDERS = replace(ORDER, name="orders", metavar="N,N...", help="The orders to try.",
                 default=(1, 2, 3, 4, 5), many=True, setting=False)
SAMPLES = replace(SAMPLE, name="samples", metavar="RATE,RATE...", help="The rates to try.",
                  default=(0.1, 0.3, 0.6, 1.0), many=True, setting=False)
HOLDOUT = Option("holdout", float, "RATE", "The share of records to test on.",
                 default=0.05, validator=_check_holdout)
CHART = Option("chart", Path, "FILE", "A .png, .svg or .pdf. Default: a new study.png.")
STUDY_WORDS = replace(EVALUATE_WORDS, help="Held-out words to try on each build.",
                      default=WORDS_TRIED, least=1, only="study")
STUDY_ORDER = replace(ORDER, help="The order at which rates and sources are tried.", only="study")
STUDY_SEED = replace(SEED, help="Chooses the split and the samples.", only="study")

# Searching
SEARCH_K = replace(K, help="How many lines, and words that filled a *. 0 only counts.",
                   default=20, least=0, most=100_000, only="search")
SEARCH_SOURCE = Option("source", str, "NAME", "Look in this source alone.", only="search")
SORT = Option("sort", str, "ORDER", "Of the lines: as in the text, or by the words beside the match.",
              default="text", choices=("text", "before", "after"))
CONTEXT = Option("context", int, "N", "Words on each side of a match.", default=8, most=100, only="search")
SEARCH_PUNCTUATION = Option("punctuation", bool, "", "Let a * stand for a punctuation mark too.",
                            default=False, only="search")
TOP_N = Option("n", int, "N", "Words in an n-gram.", default=1, least=1, most=MAX_ORDER, only="top")
TOP_ROWS = replace(K, help="How many rows.", default=20, only="top")
TOP_SOURCE = replace(SEARCH_SOURCE, help="Count this source alone.", only="top")
AGAINST = Option("against", str, "SOURCE", "Rank by how much the rate differs from this source's.")
NEAR = Option("near", str, "WORD", "Rank the words that occur around this word or pattern.")
WINDOW = Option("window", int, "N", "Tokens on each side, for --near.", default=5, least=1, most=50)
PUNCTUATION = Option("punctuation", bool, "", "Count punctuation marks too.", default=False, only="top")
MARKERS = Option("markers", bool, "", "Count the start and the end of a record too.", default=False)
MIN_RUN = Option("min_run", int, "N", "Words in the shortest run that counts as an overlap.",
                 default=13, least=1, most=10**6)

# Querying and exporting
ATTACH = Option("attach", Path, "PATH", "Another store to read, under its file's stem.",
                default=(), many=True)
FORMAT = Option("format", str, "NAME", "What to write, if the file's ending does not say.",
                choices=("arpa", "parquet", "csv", "duckdb", "ngram", "combined"))
SIZE = Option("size", str, "SIZE", "The most that an ngram or combined file may take. Default: 10MB.",
              validator=parse_file_size, only="export")
LOCALE = Option("locale", str, "CODE", "The language of a combined word list, such as de. Default: en_US.",
                validator=_check_locale, only="export")
EXPORT_FILTER = replace(FILTER, only="export",
                        help="What a combined list marks as offensive. off also keeps what you have blocked.")
KEEP_PRIVATE = Option("keep_private", bool, "",
                      "Keep e-mail addresses, long numbers and such in a duckdb, ngram or combined file.",
                      default=False)
EXPORT_MIN_COUNT = replace(MIN_COUNT, help="Leave out n-grams seen less often. "
                           "Default: 2 for duckdb, ngram and combined, or else 1.",
                           default=None, setting=False, only="export")

# fmt: on

_DECLARED = {(each.only, each.name): each for each in list(globals().values()) if isinstance(each, Option)}
_WEIGHT = Option("weight", float, "", "", most=10**9)

#: What the config can give, by name.
SETTINGS = {name: option for (only, name), option in _DECLARED.items() if option.setting and not only}


def find(command: str, name: str) -> Option | None:
    return _DECLARED.get((command, name)) or _DECLARED.get((None, name))


@cache
def of(method: Callable[..., Any]) -> tuple[Option, ...]:
    """The options of a method, such as `Store.predict`, in its order. Its text or paths are not options."""
    found = (find(method.__name__, name) for name in inspect.signature(method).parameters)
    return tuple(option for option in found if option)


def checked(method: Callable[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A call's options, from its `locals()`. None stands for the default; those left unset are left out."""
    values = {}
    for option in of(method):
        if arguments[option.name] is not None:
            values[option.name] = option.check(arguments[option.name])
        elif option.unset is not None:
            values[option.name] = option.unset
    return values
