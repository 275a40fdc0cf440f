"""What each route takes and returns, with the limits. The OpenAPI description is made from these."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from ngramdb.config import FILTERS, MAX_ORDER
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import KNESER_NEY, METHODS, MLE

MAX_BODY = 1_000_000
MAX_TEXT = 10_000
MAX_K = 100
MAX_BATCH = 1_000
MAX_SEMANTIC_BATCH = 20
MAX_LENGTH = 10_000
MAX_COUNT = 100

Text = Annotated[str, Field(max_length=MAX_TEXT, examples=["i want to"])]

if TYPE_CHECKING:  # a type checker cannot read a Literal made from a tuple
    Method = str
    Level = str
else:
    Method, Level = Literal[METHODS], Literal[FILTERS]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Json(BaseModel):
    """A query string holds only strings. JSON has types, so a wrong one is refused."""

    model_config = ConfigDict(strict=True)


class Suggesting(Options):
    k: int = Field(5, ge=1, le=MAX_K, description="How many words.")
    method: Method = KNESER_NEY
    filter: Level | None = Field(None, description="Words never offered. Default: the service's level.")
    personal: bool = Field(True, description="Use learned text, if this caller may see it.")
    semantic: bool = Field(False, description="Also use the meaning of the text. Needs `serve --semantic`.")


class Completing(Suggesting):
    phrases: bool = Field(False, description="Also offer nearly certain phrases, after the k words.")


class OneOrMany(Json):
    model_config = ConfigDict(json_schema_extra={"oneOf": [{"required": ["text"]}, {"required": ["texts"]}]})

    text: Text = ""
    texts: list[Text] = Field([], max_length=MAX_BATCH, description="A batch, in place of `text`.")

    @model_validator(mode="after")
    def _one_of_them(self) -> Self:
        if ("text" in self.model_fields_set) == ("texts" in self.model_fields_set):
            raise ValueError("give either text or texts")
        return self


class PredictQuery(Suggesting):
    text: Text


class CompleteQuery(Completing):
    text: Text


class PredictBody(Suggesting, OneOrMany):
    """One text, or a batch."""


class CompleteBody(Completing, OneOrMany):
    """One text, or a batch."""


class GenerateQuery(Options):
    text: Text = ""
    length: int | None = Field(None, ge=1, le=MAX_LENGTH, description="Tokens to add.")
    count: int | None = Field(None, ge=1, le=MAX_COUNT, description="How many texts.")
    seed: int | None = Field(None, ge=0, lt=2**63)
    order: int | None = Field(None, ge=1, le=MAX_ORDER, description="At most the store's own.")
    method: Method = MLE
    temperature: float = Field(1.0, ge=0, le=100)
    top_k: int | None = Field(None, ge=1, le=1_000_000, description="Also spelled `top-k`.")
    top_p: float | None = Field(None, gt=0, le=1, description="Also spelled `top-p`.")
    containing: str | None = Field(None, max_length=256, description="A word that each text must hold.")
    novel: bool = Field(False, description="Avoid copying the corpus.")
    filter: Level | None = None

    @model_validator(mode="before")
    @classmethod
    def _command_line_names(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {name.replace("top-", "top_"): value for name, value in given.items()}
        return given


class GenerateBody(GenerateQuery, Json):
    """A prompt, which may be empty, and how to continue it."""


class ScoreQuery(Options):
    text: Text
    method: Method = KNESER_NEY


class ScoreBody(ScoreQuery, Json):
    """A text to score."""


class LearnBody(Options, Json):
    """Each line of the text is a phrase."""

    text: Text


class ForgetBody(Options, Json):
    """A word or phrase, or `all`."""

    text: Text | None = None
    all: bool = False


class Suggested(BaseModel):
    text: str
    suggestions: list[Suggestion]


class Batch(BaseModel):
    results: list[Suggested]


class Generated(BaseModel):
    text: str = Field(description="The first text, with its prompt.")
    texts: list[str]


class Learned(BaseModel):
    learned: int = Field(description="Phrases added.")


class Forgotten(BaseModel):
    forgotten: int = Field(description="Phrases changed.")


class Source(BaseModel):
    name: str
    path: str = Field("", description="Only for a trusted caller.")
    files: int
    records: int
    tokens: int
    unit: str
    sample: float
    seed: int
    ingested_at: str = Field(description="UTC.")


class Info(BaseModel):
    store: str = Field("", description="Only for a trusted caller.")
    format: str
    order: int
    tokens: str
    min_count: int
    holds_text: bool
    sources: list[Source]
    rows: dict[str, int]
    bytes: dict[str, int]


class Health(BaseModel):
    status: Literal["ok"]
    index: Literal["current", "rebuilding", "stale"]
    order: int
    tokens: str
    filter: Level = Field(description="The level for requests that name none.")
    semantic: bool = Field(description="Whether `semantic` may be asked for.")
    trusted: bool = Field(description="Whether this caller may teach, erase and see learned text.")


class Problem(BaseModel):
    detail: str = Field(description="The cause and the remedy, on one line.")


class ScoredToken(BaseModel):
    token: str
    log10: float | None = Field(description="Null for a probability of 0.")
    order: int = Field(description="Of the longest n-gram that the store has for it.")
    oov: bool


class Scored(BaseModel):
    text: str
    method: Method
    tokens: list[ScoredToken]
    log10: float | None
    perplexity: float | None
    oov: int
