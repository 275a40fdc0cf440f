"""Methods that write text."""

from typing import TypedDict, Unpack, overload

from ngramdb.errors import UsageError, check_str
from ngramdb.model.smoothing import MLE
from ngramdb.store.base import Base

#: The prompt is repeated in every text.
MAX_PROMPTS = 200_000_000


class Choices(TypedDict, total=False):
    length: int | None
    seed: int | None
    order: int | None
    method: str
    temperature: float
    top_k: int | None
    top_p: float | None
    containing: str | None
    novel: bool
    filter: str | None


class Generating(Base):
    @overload
    def generate(self, text: str = "", *, count: None = None, **choices: Unpack[Choices]) -> str: ...
    @overload
    def generate(self, text: str = "", *, count: int, **choices: Unpack[Choices]) -> list[str]: ...

    def generate(
        self,
        text: str = "",
        *,
        length: int | None = None,
        count: int | None = None,
        seed: int | None = None,
        order: int | None = None,
        method: str = MLE,
        temperature: float = 1.0,
        top_k: int | None = None,
        top_p: float | None = None,
        containing: str | None = None,
        novel: bool = False,
        filter: str | None = None,
    ) -> str | list[str]:
        """The prompt and `length` more tokens, or the rest of its sentence. With `count`, a list of such."""
        from ngramdb.generation.options import Options

        check_str("text", text)
        number = 1 if count is None else count
        options = Options(length, number, seed, order, method, temperature, top_k, top_p, containing, novel)
        if len(text) * number > MAX_PROMPTS:
            raise UsageError(
                f"count times the prompt's length is over {MAX_PROMPTS:,}; ask for less at a time"
            )
        level, predictor = self._level(filter), self.predictor()
        from ngramdb.generation.texts import generate

        texts = generate(predictor, text, options, level)
        return texts[0] if count is None else texts
