"""In: token blocks. Out: a window for each token, grouped into parts by the window's first two words.

A window is the token before, the token itself and those after it. Parts are ranges of pairs, cut at
quantiles of a sample, so they stay even although a few words start most n-grams. Each can be counted
alone, and their counts, end to end, are in order.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view

from ngramdb.index.arrays import TEXT, Array
from ngramdb.ingest import tokenise
from ngramdb.ingest.vocabulary import Survey, Vocabulary, ids_of
from ngramdb.ingest.workers import Scratch

_RUN_BITS = 21


@dataclass(frozen=True)
class Layout:
    order: int
    size: int  # of the vocabulary, with its pruned words
    start: int
    end: int
    bounds: Array  # the first key of each part but the first

    @property
    def dtype(self) -> np.dtype[np.unsignedinteger]:
        return np.min_scalar_type(self.size)

    def keys(self, firsts: Array, seconds: Array) -> Array:
        """Pairs as numbers in the same order, short enough to leave _RUN_BITS free."""
        bits = self.size.bit_length()
        keys = np.where(firsts == self.end, self.start, firsts).astype(np.uint64)
        keys <<= bits
        keys |= seconds
        keys >>= max(0, 2 * bits + _RUN_BITS - 64)
        return keys


@dataclass(frozen=True)
class Partitioning:
    """One worker's task: a block, with the ids on either side of it."""

    name: str
    before: Array
    after: Array


@dataclass(frozen=True)
class Run:
    """A file of windows. Part p has the rows from offsets[p] to offsets[p + 1]."""

    name: str
    offsets: Array


def plan(
    scratch: Scratch, vocabulary: Vocabulary, surveys: Sequence[Survey], order: int, part_size: int
) -> tuple[Layout, list[Partitioning]]:
    scratch.put("ids", vocabulary.ids)
    probes = [forms for each in surveys for forms in (each.head, each.last, each.pairs)]
    ids = ids_of(pa.chunked_array(probes, TEXT), vocabulary.ids)
    found = np.split(ids, np.cumsum([len(forms) for forms in probes]))
    heads, lasts, pairs = found[0::3], found[1::3], np.concatenate([ids[:0], *found[2::3]])

    whole = Layout(order, len(vocabulary.counts), vocabulary.start, vocabulary.end, np.empty(0, np.uint64))
    keys = np.sort(whole.keys(pairs[0::2], pairs[1::2]))
    parts = -(-sum(each.size for each in surveys) // part_size) if len(keys) else 1
    bounds = np.unique(keys[np.arange(1, parts) * len(keys) // parts])

    tasks = []
    after = ending = np.full(order, vocabulary.end, np.uint32)
    for at in reversed(range(len(surveys))):
        tasks.append(Partitioning(surveys[at].name, lasts[at - 1] if at else ending[:1], after))
        after = np.concatenate([heads[at], after])[:order]
    return Layout(order, whole.size, whole.start, whole.end, bounds), tasks[::-1]


def partition(scratch: Scratch, layout: Layout, task: Partitioning) -> list[Run]:
    forms, codes = tokenise.load(scratch, task.name)
    ids = ids_of(forms, scratch.get("ids")).astype(layout.dtype)[codes]
    stream = np.concatenate([task.before, ids, task.after], dtype=layout.dtype, casting="unsafe")
    width = layout.order + 1
    # Each window as one item, which is far quicker to gather than a row of a matrix.
    windows = sliding_window_view(stream, width).view(f"V{width * stream.itemsize}")[:, 0]
    runs = []
    for first in range(0, len(ids), 1 << _RUN_BITS):
        stop = min(first + (1 << _RUN_BITS), len(ids))
        keys = layout.keys(stream[first + 1 : stop + 1], stream[first + 2 : stop + 2])
        keys <<= _RUN_BITS
        keys |= np.arange(len(keys), dtype=np.uint64)
        keys.sort()
        offsets = np.concatenate([[0], keys.searchsorted(layout.bounds << _RUN_BITS), [len(keys)]])
        keys &= (1 << _RUN_BITS) - 1
        runs.append(Run(f"{task.name}.windows-{len(runs)}", offsets))
        scratch.write(runs[-1].name, windows[first:][keys.view(np.int64)].view(np.uint8))
    return runs


@dataclass(frozen=True)
class Part:
    number: int
    pieces: list[tuple[str, int, int]]  # a run, and a range of its rows


def parts(runs: Sequence[Run], layout: Layout) -> list[Part]:
    found = []
    for number in range(len(layout.bounds) + 1):
        pieces = ((run.name, *run.offsets[number : number + 2].tolist()) for run in runs)
        found.append(Part(number, [(name, first, stop) for name, first, stop in pieces if first < stop]))
    return [part for part in found if part.pieces]


def gather(scratch: Scratch, layout: Layout, part: Part) -> list[Array]:
    """A part's windows, as columns: the token before, then the n-gram's words."""
    width = layout.order + 1
    row = width * layout.dtype.itemsize
    columns = np.empty((width, sum(stop - first for _, first, stop in part.pieces)), layout.dtype)
    at = 0
    for name, first, stop in part.pieces:
        rows = np.frombuffer(scratch.read(name, first * row, stop * row), layout.dtype).reshape(-1, width)
        columns[:, at : at + len(rows)] = rows.T
        at += len(rows)
    columns[1][columns[1] == layout.end] = layout.start  # the BREAK that a window starts on opens a record
    return list(columns)
