"""The log probability of a text, token by token."""

import math
from typing import Any

import numpy as np

from ngramdb.arrays import Array
from ngramdb.index.index import Index
from ngramdb.model import batch
from ngramdb.options import STUPID_BACKOFF
from ngramdb.text.markers import BREAK, END


def perplexity(log10: float, tokens: float, method: str) -> float | None:
    """None where there is none: a token had probability 0, or the method's scores do not sum to 1."""
    return 10 ** (-log10 / tokens) if tokens and math.isfinite(log10) and method != STUPID_BACKOFF else None


def finite(value: float) -> float | None:
    """JSON has no infinity."""
    return value if math.isfinite(value) else None


def logarithms(probabilities: Array) -> Array:
    with np.errstate(divide="ignore"):
        logs: Array = np.log10(probabilities)
    return logs


def score(index: Index, text: str, method: str) -> dict[str, Any]:
    """Each line that holds a token is a record. A text with no token is one empty record."""
    tokeniser, vocabulary = index.tokeniser, index.vocabulary
    lines = text.replace("\r\n", BREAK).replace("\r", BREAK).split(BREAK)
    records = list(filter(None, map(tokeniser.split, lines))) or [[]]
    words = [word for forms in records for word in (*map(tokeniser.fold, forms), END)]
    ids = np.array([vocabulary.end, *map(vocabulary.id, words)])
    probabilities, orders = (each[1:] for each in batch.running_scores(index, ids, method))
    logs = logarithms(probabilities)
    tokens = [
        {"token": word, "log10": finite(log), "order": order, "oov": not order and word != END}
        for word, log, order in zip(words, logs.tolist(), orders.tolist(), strict=True)
    ]
    total = float(logs.sum())
    return {
        "text": text,
        "method": method,
        "tokens": tokens,
        "log10": finite(total),
        "perplexity": perplexity(total, len(tokens), method),
        "oov": sum(token["oov"] is True for token in tokens),
    }
