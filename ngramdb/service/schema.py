"""What each route takes and returns. The OpenAPI description is made from these.

A request's options are those of the `Store` method that it calls, as `ngramdb.options` declares them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema, create_model, model_validator

from ngramdb import options
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import Option
from ngramdb.store import Store
from ngramdb.text.editing import Edit

#: The options whose upper limit is lower over HTTP than in Python.
LIMITS = {"k": 100, "length": 10_000, "count": 100, "min_words": 10_000}
MAX_TEXT = 10_000
MAX_BATCH = 1_000
MAX_SEMANTIC_BATCH = 20
MAX_PAGE = 1_000

Text = Annotated[str, Field(max_length=MAX_TEXT, examples=["i want to"])]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    #: Each field's name, by every spelling of it.
    names: ClassVar[dict[str, str]] = {}

    @classmethod
    def __pydantic_init_subclass__(cls, **_: Any) -> None:
        cls.names = {
            spelling: name for name in cls.model_fields for spelling in (name, name.replace("_", "-"))
        }

    @model_validator(mode="before")
    @classmethod
    def _known_names(cls, given: Any) -> Any:
        """Stops at the first unknown name. Pydantic would describe each, and a body can hold thousands."""
        if not isinstance(given, dict):
            return given
        try:
            return {cls.names[name]: value for name, value in given.items()}
        except KeyError as error:
            name = ascii(error.args[0])[:40]
            raise ValueError(f"there is no such option as {name}; /openapi.json lists them") from None


class OneText(Options):
    text: Text


class Prompt(Options):
    text: Text = ""


class OptionalText(Options):
    text: Text | None = None


class OnePattern(Options):
    pattern: str = Field(max_length=MAX_TEXT, examples=["as * as a"])


class AtCaret(Options):
    text: Text = Field(description="What stands before the caret.")
    after: Text = Field("", description="What stands after it.")
    typed: int = Field(0, ge=0, description="Characters typed since the caret was put there.")
    picked: bool = Field(False, description="Whether a pick came last, so that its word is finished.")


class OneOrMany(Options):
    model_config = ConfigDict(json_schema_extra={"oneOf": [{"required": ["text"]}, {"required": ["texts"]}]})

    text: Text = ""
    texts: list[Text] = Field([], max_length=MAX_BATCH, fail_fast=True, description="A batch, for `text`.")

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if ("text" in self.model_fields_set) == ("texts" in self.model_fields_set):
            raise ValueError("give either text or texts")
        return self


def _field(option: Option, json: bool) -> tuple[Any, Any]:
    """The option's type and limits, as Pydantic takes them."""
    kind: Any = Literal[option.choices] if option.choices else option.type
    most = LIMITS.get(option.name, option.most)
    limits: dict[str, Any] = {}
    if option.type is dict:
        text = Annotated[str, Field(max_length=MAX_TEXT, examples=["news=0.7,blogs=0.3"])]
        by_name = Annotated[dict[str, float], Field(max_length=options.MAX_MIXED + 1)]
        kind = by_name | text if json else text
    elif option.type is str:
        limits = {"max_length": most or MAX_TEXT}
    elif option.type in (int, float):
        limits = {"ge": option.least, "gt": option.above, "le": most}
    description = f"{option.help} Default: the service's." if option.setting else option.help
    field = Field(option.unset, description=description, **limits)
    return kind | None if option.unset is None else kind, field


def _request(method: Callable[..., Any], texts: type[Options], *, json: bool, name: str = "") -> Any:
    """The model of a request for `method`. An option that names a file, or memory, is never offered.

    A query string holds only strings. JSON has types, so there a wrong one is refused.
    """
    offered = (each for each in options.of(method) if each.type is not Path and each is not options.MEMORY)
    fields: dict[str, Any] = {each.name: _field(each, json) for each in offered}
    name = (name or method.__name__.title()) + ("Body" if json else "Query")
    return create_model(name, __base__=texts, __cls_kwargs__={"strict": json}, **fields)


PredictQuery: Any = _request(Store.predict, OneText, json=False)
PredictBody: Any = _request(Store.predict, OneOrMany, json=True)
CompleteQuery: Any = _request(Store.complete, OneText, json=False)
CompleteBody: Any = _request(Store.complete, OneOrMany, json=True)
EditsBody: Any = _request(Store.complete, AtCaret, json=True, name="Edits")
GenerateQuery: Any = _request(Store.generate, Prompt, json=False)
GenerateBody: Any = _request(Store.generate, Prompt, json=True)
ScoreQuery: Any = _request(Store.score, OneText, json=False)
ScoreBody: Any = _request(Store.score, OneText, json=True)
SearchQuery: Any = _request(Store.search, OnePattern, json=False)
SearchBody: Any = _request(Store.search, OnePattern, json=True)
TopQuery: Any = _request(Store.top, Options, json=False)
TopBody: Any = _request(Store.top, Options, json=True)
LearnBody: Any = _request(Store.learn, OneText, json=True)
ForgetBody: Any = _request(Store.forget, OptionalText, json=True)


class LearnedQuery(_request(Store.learned, Options, json=False)):  # type: ignore[misc]
    offset: int = Field(0, ge=0, description="Phrases to skip.")
    limit: int = Field(100, ge=1, le=MAX_PAGE, description="The most phrases to return.")


class Suggested(BaseModel):
    text: str
    suggestions: list[Suggestion]


@dataclass(kw_only=True)
class SuggestedEdit(Suggestion):
    edit: Edit


class Edits(BaseModel):
    suggestions: list[SuggestedEdit]


class Batch(BaseModel):
    results: list[Suggested]


class Generated(BaseModel):
    text: str = Field(description="The first text, with its prompt.")
    texts: list[str]


class Line(BaseModel):
    before: str
    match: str
    after: str
    source: str
    count: int = Field(description="How many times its record counts.")


class Fill(BaseModel):
    words: list[str] = Field(description="One for each `*`.")
    count: int


class Matches(BaseModel):
    count: int
    sources: dict[str, int]
    fills: list[Fill]
    lines: list[Line]
    unsearched: list[str] = Field(description="The sources whose lists of n-grams were left out.")


class Row(BaseModel):
    ngram: str
    count: int
    per_million: float
    log_likelihood: float | None = Field(None, description="With `against` or `near`.")
    against_count: int | None = None
    against_per_million: float | None = None
    overused: bool | None = Field(None, description="Whether it is commoner here than in `against`.")
    total: int | None = Field(None, description="With `near`, its count anywhere.")


class Ranking(BaseModel):
    words: int = Field(description="How many the rates are taken over.")
    against_words: int | None = None
    rows: list[Row]
    unsearched: list[str]


class Learned(BaseModel):
    learned: int = Field(description="Phrases added.")


class LearnedPage(BaseModel):
    phrases: list[str]
    total: int = Field(description="Phrases on all pages.")


class Forgotten(BaseModel):
    forgotten: int = Field(description="Phrases changed.")


class PublicSource(BaseModel):
    files: int
    records: int
    tokens: int
    unit: str
    sample: float
    seed: int
    ingested_at: Annotated[
        datetime, WithJsonSchema({"type": "string", "description": "UTC, with no offset."})
    ]


class Source(PublicSource):
    name: str
    path: str


class PublicInfo(BaseModel):
    format: str
    order: int
    tokens: str
    min_count: int | list[int]
    holds_text: bool
    sources: Sequence[PublicSource]
    rows: dict[str, int]
    bytes: dict[str, int]


class Info(PublicInfo):
    store: str
    sources: list[Source]


class Health(BaseModel):
    status: Literal["ok"]
    index: Literal["current", "rebuilding", "stale"]
    order: int
    tokens: str
    filter: str = Field(description="The level for requests that name none.")
    semantic: bool = Field(description="Whether `semantic` may be asked for.")
    shares: dict[str, float] = Field(description="Of the mixed stores, by the names that `weights` takes.")
    trusted: bool = Field(
        description="Whether this caller may search, and teach, erase and see learned text."
    )


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy, on one line.")


class ScoredToken(BaseModel):
    token: str
    log10: float | None = Field(description="Null for a probability of 0.")
    order: int = Field(description="Of the longest n-gram that the store has for it.")
    oov: bool


class Scored(BaseModel):
    text: str
    method: str
    tokens: list[ScoredToken]
    log10: float | None
    perplexity: float | None
    oov: int
