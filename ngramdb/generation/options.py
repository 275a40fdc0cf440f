"""The options of one call of `Store.generate`, checked before anything heavy is loaded."""

from dataclasses import make_dataclass
from typing import Any, TypedDict

from ngramdb.errors import UsageError
from ngramdb.model.shares import Weights
from ngramdb.options import find

MAX_TOKENS = 50_000_000
#: The prompt is repeated in every text.
MAX_PROMPTS = 200_000_000
#: Some text has no sentence ends, and a greedy chain can circle for ever.
MAX_SENTENCE = 1_000


class Keywords(TypedDict, total=False):
    """The keywords of `Store.generate` but `count`, by which its overloads differ."""

    length: int | None
    seed: int | None
    order: int | None
    method: str
    temperature: float
    top_k: int | None
    top_p: float | None
    containing: str | None
    novel: bool
    min_words: int | None
    max_chars: int | None
    filter: str | None
    weights: Weights | None


#: The declaration of each keyword.
DECLARED = {
    name: option for name in ("count", *Keywords.__annotations__) if (option := find("generate", name))
}

_Fields: Any = make_dataclass(
    "_Fields", [(name, Any, 1 if name == "count" else option.unset) for name, option in DECLARED.items()]
)


class Options(_Fields):  # type: ignore[misc]
    """Each keyword of `Store.generate` is an attribute, and `count` is a number. Calls can share one."""

    def check_size(self, prompt: str) -> None:
        if self.count * max(self.length or 0, self.min_words or 0) > MAX_TOKENS:
            raise UsageError(f"count times length is over {MAX_TOKENS:,} tokens; ask for less at a time")
        if self.count * len(prompt) > MAX_PROMPTS:
            raise UsageError(
                f"count times the prompt's length is over {MAX_PROMPTS:,}; ask for less at a time"
            )
        if self.max_chars and len(prompt) > self.max_chars:
            raise UsageError(
                f"max-chars cannot be {self.max_chars}, as the prompt counts too; give over {len(prompt)}"
            )
