"""In: token blocks. Out: a window for each token, grouped into parts by the window's first two words.

A window is the token before, the token itself and those after it. Parts are ranges of pairs, cut at
quantiles of a sample, so they stay even although a few words start most n-grams. Each can be counted
alone, and their counts, end to end, are in order.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.lib.stride_tricks import sliding_window_view

from ngramdb.arrays import TEXT, Array
from ngramdb.ingest import tokenise
from ngramdb.ingest.sorting import changes, run_lengths, sort_order
from ngramdb.ingest.vocabulary import BlockStats, Vocabulary, ids_of
from ngramdb.jobs.workers import Scratch

_RUN_BITS = 21


@dataclass(frozen=True)
class Layout:
    order: int
    size: int  # of the vocabulary, with its pruned words
    start: int
    end: int
    part_size: int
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
    scratch: Scratch, vocabulary: Vocabulary, surveys: Sequence[BlockStats], order: int, part_size: int
) -> tuple[Layout, list[Partitioning]]:
    scratch.put("ids", vocabulary.ids)
    probes = [forms for each in surveys for forms in (each.head, each.last, each.pairs)]
    ids = ids_of(pa.chunked_array(probes, TEXT), vocabulary.ids)
    found = np.split(ids, np.cumsum([len(forms) for forms in probes]))
    heads, lasts, pairs = found[0::3], found[1::3], np.concatenate([ids[:0], *found[2::3]])

    whole = Layout(order, len(vocabulary.counts), vocabulary.start, vocabulary.end, part_size, np.empty(0))
    keys = np.sort(whole.keys(pairs[0::2], pairs[1::2]))
    parts = -(-sum(each.size for each in surveys) // part_size) if len(keys) else 1
    bounds = np.unique(keys[np.arange(1, parts) * len(keys) // parts])

    tasks = []
    after = ending = np.full(order, vocabulary.end, np.uint32)
    for at in reversed(range(len(surveys))):
        tasks.append(Partitioning(surveys[at].name, lasts[at - 1] if at else ending[:1], after))
        after = np.concatenate([heads[at], after])[:order]
    return replace(whole, bounds=bounds), tasks[::-1]


def partition(scratch: Scratch, layout: Layout, task: Partitioning) -> list[Run]:
    forms, codes = tokenise.load(scratch, task.name)
    ids = ids_of(forms, scratch.get("ids")).astype(layout.dtype)[codes]
    stream = np.concatenate([task.before, ids, task.after], dtype=layout.dtype, casting="unsafe")
    width = layout.order + 1
    # Each window as one item, which is far quicker to gather than a row of a matrix.
    windows = sliding_window_view(stream, width).view(f"V{width * stream.itemsize}")[:, 0]
    runs: list[Run] = []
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
        pieces = ((run.name, int(run.offsets[number]), int(run.offsets[number + 1])) for run in runs)
        found.append(Part(number, [(name, first, stop) for name, first, stop in pieces if first < stop]))
    return [part for part in found if part.pieces]


def gather(scratch: Scratch, layout: Layout, part: Part) -> tuple[list[Array], Array | None]:
    """A part's windows as columns, the token before and then the n-gram's words, and how often each occurs.

    That is None for once each. Only a part far over its size, which a single common pair makes, has its
    equal windows merged: characters and repeated text, which have the commonest pairs, have few windows.
    """
    width = layout.order + 1
    row = width * layout.dtype.itemsize
    held: list[Array] = []
    times = None
    size, room = 0, 2 * layout.part_size
    for name, first, stop in part.pieces:
        held.append(
            np.frombuffer(scratch.read(name, first * row, stop * row), layout.dtype).reshape(-1, width)
        )
        size += stop - first
        if size > room:
            rows, times = _merged(np.concatenate(held), times)
            held, size, room = [rows], len(rows), max(room, 2 * len(rows))
    columns = np.empty((width, size), layout.dtype)
    np.concatenate(held, out=columns.T)
    columns[1][columns[1] == layout.end] = layout.start  # the BREAK that a window starts on opens a record
    return list(columns), None if times is None else _padded(times, size)


def _merged(rows: Array, times: Array | None) -> tuple[Array, Array]:
    order = sort_order(list(rows.T))
    rows = rows[order]
    firsts = np.flatnonzero(np.any(list(map(changes, rows.T)), axis=0))
    return rows[firsts], run_lengths(
        firsts, len(rows), None if times is None else _padded(times, len(rows))[order]
    )


def _padded(times: Array, size: int) -> Array:
    """The windows read since the last merge occur once each."""
    return np.pad(times, (0, size - len(times)), constant_values=1)
