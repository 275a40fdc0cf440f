"""Matching a pattern with wildcards: its rarest run of words is looked up, and the rest is checked there."""

from typing import Any

import numpy as np

from ngramdb.arrays import Array, slices
from ngramdb.corpus import columns
from ngramdb.corpus.corpus import Corpus
from ngramdb.corpus.patterns import Pattern
from ngramdb.errors import UsageError
from ngramdb.text.markers import unescape

#: The most places at which a pattern is tried.
MAX_CANDIDATES = 20_000_000


def matches(corpus: Corpus, pattern: Pattern, source: int | None, punctuation: bool) -> list[Array]:
    """Where the pattern starts, in each shard."""
    ids = pattern.ids
    if min(ids) < 0:
        return [np.empty(0, np.int32) for _ in corpus.parts]
    first, stop, spans = min(
        ((first, stop, _spans(corpus, pattern, first, stop)) for first, stop in _runs(pattern)),
        key=lambda each: _size(each[2]),
    )
    if _size(spans) > MAX_CANDIDATES:
        raise UsageError(
            f"this pattern would be tried in {_size(spans):,} places, and the most is {MAX_CANDIDATES:,}; "
            "add a rarer word to it"
        )
    # The wildcards rule out the fewest places, so they are checked last.
    others = sorted((at for at in range(len(ids)) if not first <= at < stop), key=pattern.stops.__contains__)
    found = []
    for part, (low, high) in zip(corpus.parts, spans, strict=True):
        start, end = part.extent(source)
        kept = [np.empty(0, np.int32)]
        for each in slices(high - low):
            positions = np.asarray(part.suffixes[low:high])[each] - first
            positions = positions[(start <= positions) & (positions < end)]
            for at in others:
                words = columns.words_at(corpus, part, positions + at)
                if at in pattern.anywhere and not punctuation:
                    positions = positions[columns.word_flags(corpus)[words]]
                else:
                    positions = positions[(ids[at] <= words) & (words < pattern.stops.get(at, ids[at] + 1))]
            kept.append(positions)
        found.append(np.concatenate(kept))
    return found


def _runs(pattern: Pattern) -> list[tuple[int, int]]:
    """The stretches of terms that one lookup finds: whole words, of which the last may have any ending."""
    runs, first = [], 0
    for at in (*pattern.stops, len(pattern.ids)):
        stop = at + (at in pattern.stops and at not in pattern.anywhere)
        if first < stop:
            runs.append((first, stop))
        first = at + 1
    return runs


def _spans(corpus: Corpus, pattern: Pattern, first: int, stop: int) -> list[tuple[int, int]]:
    last_stop = pattern.stops.get(stop - 1, pattern.ids[stop - 1] + 1)
    return [shard.span(pattern.ids[first:stop], last_stop) for shard in corpus.shards]


def _size(spans: list[tuple[int, int]]) -> int:
    return sum(high - low for low, high in spans)


def tally(
    corpus: Corpus, pattern: Pattern, found: list[Array], totals: "memoryview[int]", k: int
) -> list[dict[str, Any]]:
    """Add the matches to their sources' totals. Returns the k commonest words that filled the wildcards."""
    fills = []
    for part, all_positions in zip(corpus.parts, found, strict=True):
        for each in slices(len(all_positions)):
            positions = all_positions[each]
            segments = columns.segments_at(part, positions)
            weights = np.asarray(part.weights)[segments]
            np.add.at(np.asarray(totals), np.asarray(part.sources)[segments], weights)
            if k:
                words = [columns.words_at(corpus, part, positions + at) for at in pattern.stops]
                fills.append(columns.summed([(words, weights)]))
    if not fills:
        return []
    words, counts = columns.summed(fills)
    return [
        {"words": [unescape(corpus.words.get(column[at])) for column in words], "count": int(counts[at])}
        for at in columns.best(counts, k)
    ]
