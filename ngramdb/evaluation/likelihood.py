"""In: a tokenised text. Out: its perplexity and its unknown words, over every token."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from ngramdb.arrays import Array
from ngramdb.evaluation import heldout
from ngramdb.evaluation.intervals import Ratio
from ngramdb.evaluation.score import finite, perplexity
from ngramdb.index.mixture import Model
from ngramdb.ingest.sample import STRETCH
from ngramdb.jobs.workers import Workers

#: Tokens scored at once: few enough for the working arrays to stay in the CPU's cache.
CHUNK = 1 << 16


@dataclass(frozen=True)
class Likelihood:
    every: Ratio = field(default_factory=Ratio)  # log10 probability, by token
    known: Ratio = field(default_factory=Ratio)  # the same, without unknown words
    unknown: Ratio = field(default_factory=Ratio)  # their share of the tokens that are not end markers

    def __add__(self, other: "Likelihood") -> "Likelihood":
        return Likelihood(self.every + other.every, self.known + other.known, self.unknown + other.unknown)

    def figures(self, method: str) -> dict[str, Any]:
        tokens, unknown = round(self.every.below), self.unknown.share_interval()
        figures: dict[str, Any] = {
            "records": tokens - round(self.unknown.below),
            "tokens": tokens,
            "log10": finite(self.every.above),
            "oov": round(self.unknown.above),
            "oov_rate": self.unknown.value,
            "oov_rate_interval": unknown and list(unknown),
        }
        for name, logs in (("perplexity", self.every), ("perplexity_without_oov", self.known)):
            figures[name] = perplexity(logs.above, logs.below, method)
            ends = logs.interval() if figures[name] else None
            figures[f"{name}_interval"] = ends and [perplexity(min(end, 0), 1, method) for end in ends[::-1]]
        return figures


def measure(index: Model, text: heldout.Text, method: str, workers: Workers) -> Likelihood:
    """A block is scored while the next is made ready."""
    total = Likelihood()
    scoring: Iterable[Likelihood] = ()
    reach = max(index.order - 1, 1)
    history = np.empty(0, np.intp)
    for done, block in enumerate(text.blocks):
        workers.progress("score", done, len(text.blocks))
        forms, ids = heldout.tokens(workers.scratch, block)
        # Each marker also ends the record before it, so the first is only context, and a last is added.
        closing = np.full(int(block is text.blocks[-1]), index.vocabulary.end)
        words = np.concatenate([history, _word_ids(index, forms)[ids], closing])
        work = partial(_measure_chunk, index, method, words, reach)
        scored, scoring = scoring, workers.executor.map(work, range(len(history) or 1, len(words), CHUNK))
        total, history = sum(scored, total), words[-reach:]
    return sum(scoring, total)


def _word_ids(index: Model, forms: pa.Array) -> Array:
    """The first form stands between records."""
    words = map(index.reader.fold, forms[1:].to_pylist())
    return np.array([index.vocabulary.end, *map(index.vocabulary.id, words)], np.int64)


def _scores(index: Model, method: str, words: Array) -> tuple[Array, Array]:
    """The log probability and the order of each word. An end marker also starts the next record."""
    starts = np.flatnonzero(words == index.vocabulary.end) + 1
    ids = np.insert(words, starts, index.vocabulary.start)
    logs, orders = np.empty(len(ids)), np.empty(len(ids), np.int64)
    index.scorer(method).score(ids.data, len(ids), 1, logs.data, orders.data)
    scored = ids != index.vocabulary.start
    return logs[scored], orders[scored]


def _measure_chunk(index: Model, method: str, words: Array, reach: int, first: int) -> Likelihood:
    before = min(first, reach)
    words = words[first - before : first + CHUNK]
    logs, orders = (each[before:] for each in _scores(index, method, words))
    is_word = words[before:] != index.vocabulary.end
    unknown = is_word & (orders == 0)
    opens = np.roll(~is_word, 1)
    opens[::STRETCH] = True  # so that a text on one long line still has an interval
    firsts = np.flatnonzero(opens)
    return Likelihood(
        Ratio.of(logs, np.ones(len(logs)), firsts),
        Ratio.of(np.where(unknown, 0, logs), ~unknown, firsts),
        Ratio.of(unknown, is_word, firsts),
    )
