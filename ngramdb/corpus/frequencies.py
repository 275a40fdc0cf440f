"""Counting a corpus's words and n-grams, on two sides of a comparison."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ngramdb.arrays import Array, slices
from ngramdb.corpus import columns
from ngramdb.corpus.corpus import BREAK_ID, Corpus, Part

#: A column of word ids for each place in an n-gram, and a row of counts for each n-gram: one for each side.
Grams = tuple[list[Array], Array]


def word_counts(corpus: Corpus, sources: Sequence[int]) -> Array:
    """Each word's count in some sources. The break's is the number of records."""
    counts = np.zeros(corpus.forms.size, np.int64)
    for part in corpus.parts:
        for first, stop in map(part.extent, sources):
            for each in slices(stop - first):
                _add(counts, part, first + each.start, first + each.stop)
    return _by_word(corpus, counts)


def _add(counts: Array, part: Part, first: int, stop: int) -> None:
    low, high = part.shard.segments.of(first), part.shard.segments.of(stop - 1) + 1
    lengths = np.diff(np.asarray(part.starts[low : high + 1]).clip(first, stop))
    weights = np.asarray(part.weights[low:high])
    np.add.at(counts, np.asarray(part.text[first:stop]), weights.repeat(lengths))


def _by_word(corpus: Corpus, form_counts: Array) -> Array:
    return columns.summed_runs([np.asarray(corpus.form_words)], form_counts)[1]


def ngram_counts(
    corpus: Corpus, n: int, sides: Sequence[Sequence[int]], wanted: Array, markers: bool
) -> Iterator[Grams]:
    """The n-grams of `wanted` words in order, a range of first words at a time. Each side is some sources.

    With `markers`, a break may open or close an n-gram.
    """
    on_side = np.array([[number in side for side in sides] for number in range(len(corpus.sources))])
    at_ends = wanted.copy()
    at_ends[BREAK_ID] = markers
    places = sum(np.asarray(part.buckets, np.int64) for part in corpus.parts) + np.zeros(len(wanted) + 1, int)
    cuts = np.unique([0, *places.searchsorted([each.start for each in slices(places[-1])]), len(wanted)])
    for low, high in pairwise(cuts.tolist()):
        found = []
        for part in corpus.parts:
            suffixes = np.asarray(part.suffixes[part.buckets[low] : part.buckets[high]])
            for each in slices(len(suffixes)):
                found.append(_counted(corpus, part, suffixes[each], n, on_side, wanted, at_ends))
        if found:
            yield found[0] if len(found) == 1 else columns.summed(found)


def _counted(
    corpus: Corpus, part: Part, positions: Array, n: int, on_side: Array, wanted: Array, at_ends: Array
) -> Grams:
    """The n-grams at some positions, which are in the order of their suffixes."""
    counted = np.flatnonzero(on_side.any(axis=1))
    positions = positions[(part.bounds[counted[0]] <= positions) & (positions < part.bounds[counted[-1] + 1])]
    grams, kept = [], np.ones(len(positions), bool)
    for at in range(n):
        grams.append(columns.words_at(corpus, part, positions + at))
        kept &= (at_ends if at in (0, n - 1) else wanted)[grams[-1]]
    segments = columns.segments_at(part, positions[kept])
    counts = np.asarray(part.weights)[segments, None] * on_side[np.asarray(part.sources)[segments]]
    return columns.summed_runs([column[kept] for column in grams], counts)


def counts_near(corpus: Corpus, matches: Sequence[Array], length: int, window: int) -> tuple[Array, Array]:
    """Each word's count within a window of some matches, and in the matches themselves.

    A window stops at the ends of its record, and a token in several windows counts once.
    """
    near, inside = np.zeros((2, corpus.words.size), np.int64)
    for part, all_starts in zip(corpus.parts, matches, strict=True):
        marks = np.zeros(len(part.text), np.uint8)
        for each in slices(len(all_starts)):
            starts = all_starts[each]
            for step, positions in ((-1, starts), (1, starts + length - 1)):
                positions = positions[columns.words_at(corpus, part, positions) != BREAK_ID]
                for _ in range(window):
                    positions = positions + step
                    positions = positions[columns.words_at(corpus, part, positions) != BREAK_ID]
                    marks[positions] = 1
        for at in range(length):
            marks[all_starts + at] = 2
        for each in slices(len(marks)):
            for counts, mark in ((near, 1), (inside, 2)):
                positions = np.flatnonzero(marks[each] == mark) + each.start
                np.add.at(
                    counts, columns.words_at(corpus, part, positions), columns.weights_at(part, positions)
                )
    return near, inside
