"""Methods that measure a model."""

from typing import Any

from ngramdb.errors import UsageError, check_choice
from ngramdb.model.smoothing import KNESER_NEY, METHODS
from ngramdb.store.base import Base


class Measuring(Base):
    def score(self, text: str, *, method: str = KNESER_NEY) -> dict[str, Any]:
        """The `log10` probability of each of the `tokens` and of them all, and their `perplexity`."""
        if not isinstance(text, str):
            raise UsageError(f"text must be a str, not {type(text).__name__}")
        check_choice("method", method, METHODS)
        from ngramdb.evaluation.score import score

        return score(self.predictor().index, text, method)
