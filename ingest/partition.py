"""In: token blocks. Out: a window for each token, grouped into parts by the window's first two words.

A window is the token itself, those after it, and the one before. Parts are ranges of pairs, cut at
quantiles of a sample, so they stay even although a few words start most n-grams. Each can be counted
alone, and their counts, end to end, are in order. `kernel.windows` says how a window is packed.

The same reading of the blocks finds the pairs of forms, and the full stops, that show how capitals are used.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ngramdb.arrays import Array, narrow
from ngramdb.ingest import capitals, tokenise
from ngramdb.ingest.abbreviations import Stops
from ngramdb.ingest.sorting import changes, sorted_windows
from ngramdb.ingest.vocabulary import FormNumbers, NumberedBlock, Vocabulary
from ngramdb.jobs.scratch import Scratch
from ngramdb.kernel import windows as kernel

#: The most windows in a run, which a worker holds in memory.
RUN = 1 << 21

_FEWEST_TASKS = 16
_FORM_IDS, _FORM_KINDS, _FORM_DEFICITS = "form-ids", "form-kinds", "form-deficits"


@dataclass(frozen=True)
class Layout:
    """How windows are packed, and which part each belongs to."""

    order: int
    size: int  # of the vocabulary, with its pruned words
    start: int
    end: int
    part_size: int
    bounds: Array  # each part's lowest pair, as first id << 32 | second id

    @property
    def bits(self) -> int:
        return self.size.bit_length()

    @cached_property
    def first_bits(self) -> int:
        return int(np.diff(self.bounds >> 32, append=np.uint64(self.size)).max()).bit_length()

    @property
    def width(self) -> int:
        """The cells in a window."""
        return -(-self.field(self.order)[1] // 32)

    def field(self, place: int) -> tuple[int, int]:
        """The range of bits that hold a window's id at this place. The token before has the last place."""
        stop = self.first_bits + place * self.bits
        return stop - self.bits if place else 0, stop


@dataclass(frozen=True)
class Partitioning:
    """One worker's task: neighbouring blocks, with the ids on either side of them."""

    blocks: list[tuple[str, FormNumbers]]
    before: Array
    after: Array
    has_capitals: bool


@dataclass(frozen=True)
class Run:
    """A file of windows, or of pairs of forms. Part p has the bytes from offsets[p] to offsets[p + 1]."""

    name: str
    offsets: Array


@dataclass(frozen=True)
class Partitioned:
    windows: list[Run]
    pairs: list[Run]
    stops: Stops


#: A run, and a range of its bytes.
Piece = tuple[str, int, int]


@dataclass(frozen=True)
class Part:
    number: int
    pieces: list[Piece]
    pairs: list[Piece]


def plan(
    scratch: Scratch, vocabulary: Vocabulary, blocks: Sequence[NumberedBlock], order: int, part_size: int
) -> tuple[Layout, list[Partitioning]]:
    ids, start, end = vocabulary.ids, vocabulary.start, vocabulary.end
    scratch.write(_FORM_IDS, ids)
    if vocabulary.forms:
        scratch.write(_FORM_KINDS, vocabulary.forms.kinds)
        scratch.write(_FORM_DEFICITS, vocabulary.forms.deficits)
    sampled = np.concatenate([ids[:0], *(ids[block.pairs] for block in blocks)]).astype(np.uint64)
    firsts, seconds = sampled[0::2], sampled[1::2]
    firsts[firsts == end] = start  # the BREAK that a window starts on opens a record
    pairs = np.sort(firsts << 32 | seconds)
    parts = -(-sum(block.size for block in blocks) // part_size) if len(pairs) else 1
    fixed = np.array([0, start, start + 1], np.uint64) << 32  # START's weights differ, so it shares no part
    bounds = np.union1d(fixed, pairs[np.arange(1, parts) * len(pairs) // parts])

    tasks = []
    after = ending = np.full(order, end, np.uint32)
    for first, stop in reversed(list(_batches(blocks))):
        before = ids[blocks[first - 1].last] if first else ending[:1]
        own = [(each.name, each.numbers) for each in blocks[first:stop]]
        tasks.append(Partitioning(own, before, after, vocabulary.forms is not None))
        after = np.concatenate([*(ids[block.head] for block in blocks[first:stop]), after])[:order]
    return Layout(order, len(vocabulary.counts), start, end, part_size, bounds), tasks[::-1]


def _batches(blocks: Sequence[NumberedBlock]) -> Iterator[tuple[int, int]]:
    """Ranges of blocks that fill a run, as each part is read from every run, yet leave work for all."""
    most = min(RUN, sum(block.size for block in blocks) // _FEWEST_TASKS)
    first = size = 0
    for at, block in enumerate(blocks):
        if size and size + block.size > most:
            yield first, at
            first, size = at, 0
        size += block.size
    if size:
        yield first, len(blocks)


def partition(scratch: Scratch, layout: Layout, task: Partitioning) -> Partitioned:
    ids = np.frombuffer(scratch.read(_FORM_IDS), np.uint32)
    kinds = np.frombuffer(scratch.read(_FORM_KINDS), np.uint16) if task.has_capitals else None
    blocks, pairs, stops = [], [], Stops.none()
    for name, form_numbers in task.blocks:
        numbers, tokens = form_numbers.load(scratch), tokenise.load(scratch, name)[1].astype(np.int32)
        blocks.append(ids[numbers].take(tokens))
        if kinds is not None:
            own_kinds = kinds[numbers]
            pairs.append(capitals.unusual_pairs(tokens, numbers, own_kinds))
            stops.count(tokens, numbers, own_kinds)
    stream = np.concatenate([task.before, *blocks, task.after])
    del blocks
    name, margin = task.blocks[0][0], 1 + layout.order
    windows = [
        _spill(scratch, layout, f"{name}.windows-{first}", stream[first : first + RUN + margin])
        for first in range(0, len(stream) - margin, RUN)
    ]
    if kinds is None or not any(map(len, pairs)):
        return Partitioned(windows, [], stops)
    deficits = np.frombuffer(scratch.read(_FORM_DEFICITS), np.uint8)
    counted = capitals.counted(np.concatenate(pairs), ids, kinds, deficits)
    return Partitioned(windows, [_spill_pairs(scratch, layout, f"{name}.pairs", counted)], stops)


def _spill_pairs(scratch: Scratch, layout: Layout, name: str, pairs: Array) -> Run:
    words = capitals.word_pairs(pairs["context"], pairs["next_word"])
    parts = narrow(layout.bounds.searchsorted(words, "right") - 1)
    scratch.write(name, pairs.take(parts.argsort(kind="stable")).view(np.uint32))
    return Run(name, np.append(0, np.bincount(parts, minlength=len(layout.bounds)).cumsum()) * pairs.itemsize)


def _spill(scratch: Scratch, layout: Layout, name: str, stream: Array) -> Run:
    """Write the windows of a stream that has one token before the first, and `order` after the last."""
    bounds = np.full(1 << (len(layout.bounds) - 1).bit_length(), 2**64 - 1, np.uint64)
    bounds[: len(layout.bounds)] = layout.bounds
    parts = np.empty(len(stream) - 1 - layout.order, np.uint32)
    sizes = np.zeros(len(layout.bounds), np.int64)
    dealing = stream.data, layout.start, layout.end, bounds.data, parts.data
    kernel.find_parts(*dealing, sizes.data)
    offsets = np.append(0, sizes.cumsum()) * layout.width
    cells = np.empty(offsets[-1], np.uint32)
    kernel.pack(*dealing, layout.order, layout.first_bits, layout.bits, offsets.copy().data, cells.data)
    scratch.write(name, cells)
    return Run(name, offsets * cells.itemsize)


def parts(windows: Sequence[Run], pairs: Sequence[Run], layout: Layout) -> list[Part]:
    found = (Part(at, _pieces(windows, at), _pieces(pairs, at)) for at in range(len(layout.bounds)))
    return [part for part in found if part.pieces]


def _pieces(runs: Sequence[Run], part: int) -> list[Piece]:
    pieces = ((run.name, int(run.offsets[part]), int(run.offsets[part + 1])) for run in runs)
    return [(name, first, stop) for name, first, stop in pieces if first < stop]


def gather_pairs(scratch: Scratch, part: Part) -> Array:
    return np.frombuffer(b"".join(scratch.read(*piece) for piece in part.pairs), capitals.PAIR)


def gather(scratch: Scratch, layout: Layout, part: Part) -> tuple[Array, Array]:
    """A part's windows in the order of their n-grams, and how often each occurs: empty for once each.

    Only a part far over its size, which a single common pair makes, has its equal windows merged:
    characters and repeated text, which have the commonest pairs, have few distinct windows.
    """
    width = layout.width
    held: list[Array] = []
    times = np.empty(0, np.int64)
    size, room = 0, 2 * layout.part_size
    for piece in part.pieces:
        held.append(np.frombuffer(scratch.read(*piece), np.uint32).reshape(-1, width))
        size += len(held[-1])
        if size > room:
            windows, times = _merged(np.concatenate(held), times)
            held, size, room = [windows], len(windows), max(room, 2 * len(windows))
    return sorted_windows(np.concatenate(held), times, layout.field(layout.order)[0])


def _merged(windows: Array, times: Array) -> tuple[Array, Array]:
    windows, times = sorted_windows(windows, times, 32 * windows.shape[1])
    firsts = np.flatnonzero(np.any(list(map(changes, windows.T)), axis=0))
    times = np.add.reduceat(times, firsts) if len(times) else np.diff(firsts, append=len(windows))
    return windows[firsts], times
