"""The log probability of a text, token by token."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from ngramdb.index.mixture import Model
from ngramdb.kernel.buffers import floats, integers
from ngramdb.options import STUPID_BACKOFF
from ngramdb.text.markers import BREAK, END


def perplexity(log10: float, tokens: float, method: str) -> float | None:
    """None where there is none: a token had probability 0, or the method's scores do not sum to 1."""
    return 10 ** (-log10 / tokens) if tokens and math.isfinite(log10) and method != STUPID_BACKOFF else None


def finite(value: float) -> float | None:
    """JSON has no infinity."""
    return value if math.isfinite(value) else None


def score(index: Model, text: str, method: str, start: bool, end: bool) -> dict[str, Any]:
    """Each line that holds a token is a record. A text with no token is one empty record."""
    tokeniser, vocabulary = index.tokeniser, index.vocabulary
    words: list[str | None] = []  # None stands before each record
    for forms in list(filter(None, map(tokeniser.split, text.replace("\r", BREAK).split(BREAK)))) or [[]]:
        words += (None, *map(tokeniser.fold, forms), *[END] * end)
    ids, logs, orders = integers(len(words)), floats(len(words)), integers(len(words))
    for at, word in enumerate(words):
        ids[at] = vocabulary.id(word) if word is not None else vocabulary.start if start else -1
    index.scorer(method).score(ids, len(ids), 1, logs, orders)
    scored = [
        (word, log, order) for word, log, order in zip(words, logs, orders, strict=True) if word is not None
    ]
    tokens = [
        {"token": word, "log10": finite(log), "order": order, "oov": not order and word != END}
        for word, log, order in scored
    ]
    total = sum((log for _, log, _ in scored), 0.0)
    return {
        "text": text,
        "method": method,
        "tokens": tokens,
        "log10": finite(total),
        "perplexity": perplexity(total, len(tokens), method),
        "oov": sum(token["oov"] is True for token in tokens),
    }


def score_lines(
    index: Model, lines: Iterable[str], method: str, start: bool, end: bool
) -> Iterator[dict[str, Any]]:
    """Each line's totals, as it arrives."""
    scorer = index.scorer(method)
    for line in lines:
        total = scorer.logprob(line, start, end)
        yield {
            "text": line,
            "logprob": finite(total),
            "tokens": scorer.tokens,
            "perplexity": perplexity(total, scorer.tokens, method),
            "oov": scorer.unknown,
        }
