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
from ngramdb.ingest.vocabulary import CountedWords, FormNumbers, NumberedBlock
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

    def parts_of(self, firsts: Array, seconds: Array) -> Array:
        """The part of each pair of ids."""
        return narrow(self.bounds.searchsorted(capitals.word_pairs(firsts, seconds), "right") - 1)


@dataclass(frozen=True)
class Partitioning:
    """One worker's task: neighbouring blocks, with the ids on either side of them."""

    blocks: list[tuple[str, FormNumbers]]
    before: Array
    after: Array
    has_capitals: bool


@dataclass(frozen=True)
class Run:
    """A file of windows, or of other rows. Part p has the bytes from offsets[p] to offsets[p + 1]."""

    name: str
    offsets: Array
    has_times: bool = False  # two cells after each window say how often it occurs
    is_listed: bool = False  # its windows are those of listed n-grams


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
    weighted: list[Piece]  # from the runs that have times
    pairs: list[Piece]
    has_lists: bool


def plan(
    scratch: Scratch,
    vocabulary: CountedWords,
    blocks: Sequence[NumberedBlock],
    listed: Sequence[Array],
    order: int,
    size: int,
    part_size: int,
) -> tuple[Layout, list[Partitioning]]:
    """`listed` has the sampled pairs of lists, as ids. `size` is all the windows, theirs included."""
    ids, start, end = vocabulary.ids, vocabulary.start, vocabulary.end
    scratch.write(_FORM_IDS, ids)
    if vocabulary.forms:
        scratch.write(_FORM_KINDS, vocabulary.forms.kinds)
        scratch.write(_FORM_DEFICITS, vocabulary.forms.deficits)
    sampled = np.concatenate([ids[:0], *(ids[block.pairs] for block in blocks), *listed]).astype(np.uint64)
    firsts, seconds = sampled[0::2], sampled[1::2]
    firsts[firsts == end] = start  # the BREAK that a window starts on opens a record
    pairs = np.sort(firsts << 32 | seconds)
    parts = -(-size // part_size) if len(pairs) else 1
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
    pairs = FormPairs(scratch) if task.has_capitals else None
    blocks, weights, stops = [], [], Stops.none()
    for name, form_numbers in task.blocks:
        _, tokens, times = tokenise.columns(scratch.get(name))
        numbers, tokens = form_numbers.load(scratch), tokens.astype(np.int32)
        blocks.append(ids[numbers].take(tokens))
        weights.append(times)
        if pairs:
            stops.count(tokens, times, numbers, pairs.add(tokens, times, numbers))
    if any(map(len, weights)):
        weights = [
            own if len(own) else np.ones(len(block), np.int64)
            for own, block in zip(weights, blocks, strict=True)
        ]
    stream, times = np.concatenate([task.before, *blocks, task.after]), np.concatenate(weights)
    del blocks, weights
    name, margin = task.blocks[0][0], 1 + layout.order
    windows = [
        _spill(scratch, layout, f"{name}.windows-{at}", stream[at : at + RUN + margin], times[at : at + RUN])
        for at in range(0, len(stream) - margin, RUN)
    ]
    return Partitioned(windows, pairs.spill(layout, f"{name}.pairs") if pairs else [], stops)


class FormPairs:
    """The pairs with an unusual form, in the blocks of one task."""

    def __init__(self, scratch: Scratch) -> None:
        self._scratch, self._kinds = scratch, np.frombuffer(scratch.read(_FORM_KINDS), np.uint16)
        self._plain: list[Array] = []
        self._weighted: list[tuple[Array, Array]] = []

    def add(self, tokens: Array, times: Array, numbers: Array) -> Array:
        """Returns the kinds of the block's forms."""
        kinds: Array = self._kinds[numbers]
        if len(times):
            self._weighted.append(capitals.weighted_pairs(tokens, times, numbers, kinds))
        elif len(tokens):
            self._plain.append(capitals.unusual_pairs(tokens, numbers, kinds))
        return kinds

    def spill(self, layout: Layout, name: str) -> list[Run]:
        ids = np.frombuffer(self._scratch.read(_FORM_IDS), np.uint32)
        forms = ids, self._kinds, np.frombuffer(self._scratch.read(_FORM_DEFICITS), np.uint8)
        found = [capitals.counted_by_weight(*block, *forms) for block in self._weighted]
        if self._plain:
            found.append(capitals.counted(np.concatenate(self._plain), *forms))
        if not any(map(len, found)):
            return []
        pairs = np.concatenate(found) if len(found) > 1 else found[0]
        parts = layout.parts_of(pairs["context"], pairs["next_word"])
        return [spill_rows(self._scratch, name, pairs, parts, len(layout.bounds))]


def spill_rows(scratch: Scratch, name: str, rows: Array, parts: Array, part_count: int) -> Run:
    """Write some rows, grouped by their parts."""
    parts = narrow(parts)
    scratch.write(name, rows.take(parts.argsort(kind="stable"), axis=0).ravel().view(np.uint32))
    sizes = np.bincount(parts, minlength=part_count)
    return Run(name, np.append(0, sizes.cumsum()) * (rows.nbytes // len(rows)))


def with_times(windows: Array, times: Array) -> Array:
    return np.hstack([windows, np.ascontiguousarray(times, "<i8").view(np.uint32).reshape(-1, 2)])


def _spill(scratch: Scratch, layout: Layout, name: str, stream: Array, times: Array) -> Run:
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
    if not len(times):
        scratch.write(name, cells)
        return Run(name, offsets * cells.itemsize)
    rows = with_times(cells.reshape(-1, layout.width), times[narrow(parts).argsort(kind="stable")])
    scratch.write(name, rows.ravel())
    return Run(name, offsets // layout.width * rows[0].nbytes, has_times=True)


def parts(windows: Sequence[Run], pairs: Sequence[Run], layout: Layout) -> list[Part]:
    plain, weighted = ([run for run in windows if run.has_times == kind] for kind in (False, True))
    listed = [run for run in weighted if run.is_listed]
    found = (
        Part(
            at,
            pieces_of(plain, at),
            pieces_of(weighted, at),
            pieces_of(pairs, at),
            bool(pieces_of(listed, at)),
        )
        for at in range(len(layout.bounds))
    )
    return [part for part in found if part.pieces or part.weighted]


def pieces_of(runs: Sequence[Run], part: int) -> list[Piece]:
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
    times = [np.empty(0, np.int64)]  # of the first windows held
    size, room = 0, 2 * layout.part_size
    for at, piece in enumerate([*part.weighted, *part.pieces]):
        cells = np.frombuffer(scratch.read(*piece), np.uint32)
        if at < len(part.weighted):
            rows = cells.reshape(-1, width + 2)
            cells = rows[:, :width]
            times.append(rows[:, width:].copy().view("<i8").ravel())
        held.append(cells.reshape(-1, width))
        size += len(held[-1])
        if size > room:
            windows, merged = _merged(np.concatenate(held), np.concatenate(times))
            held, times, size, room = [windows], [merged], len(windows), max(room, 2 * len(windows))
    return sorted_windows(np.concatenate(held), np.concatenate(times), layout.field(layout.order)[0])


def _merged(windows: Array, times: Array) -> tuple[Array, Array]:
    windows, times = sorted_windows(windows, times, 32 * windows.shape[1])
    firsts = np.flatnonzero(np.any(list(map(changes, windows.T)), axis=0))
    times = np.add.reduceat(times, firsts) if len(times) else np.diff(firsts, append=len(windows))
    return windows[firsts], times
