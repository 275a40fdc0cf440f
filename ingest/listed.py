"""The windows of listed n-grams, and the counting of a part that holds some beside those of text.

A window of text counts at every order, but a listed n-gram counts only at its own. It has two windows,
which are told from text's by START, as that never follows a token nor stands before one in a window:

    its own       the n-gram, padded with START, and with START as the token before
    its ending's  all but its first word, padded with START, and with that word as the token before

The second adds to no count. It is what the ending's Kneser-Ney weight is worked out from.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ngramdb.arrays import Array
from ngramdb.ingest import ngrams, partition
from ngramdb.ingest.abbreviations import Stops
from ngramdb.ingest.implied import Summed
from ngramdb.ingest.partition import Layout, Part, Partitioned
from ngramdb.ingest.sorting import changes, sort_order
from ngramdb.ingest.vocabulary import CountedWords, Folded, NumberedBlock
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.workers import Workers
from ngramdb.min_count import MinCount

_IDS = "code-ids"


def numbered(
    scratch: Scratch, folded: Folded, vocabulary: CountedWords, lists: Sequence[Summed]
) -> list[Array]:
    """Leave each code's id in scratch space. Returns the lists' sampled pairs, as ids."""
    if not lists:
        return []
    ids = np.empty(len(folded.words), np.uint32)
    ids[folded.codes] = np.append(vocabulary.ids, np.uint32(vocabulary.start))
    scratch.write(_IDS, ids)
    return [ids[each.pairs] for each in lists]


def windows_in(lists: Sequence[Summed]) -> int:
    return sum(each.size * (1 + (each.n > 2)) for each in lists)


def partitioned(
    workers: Workers, layout: Layout, lists: Sequence[Summed], blocks: Sequence[NumberedBlock]
) -> Iterator[Partitioned]:
    """The windows of the summed n-grams, and the pairs of forms in these list blocks."""
    scratch = workers.scratch
    if lists:
        yield from workers.map("partition the lists", partial(_spill_windows, scratch, layout), lists)
        yield from workers.executor.map(partial(_spill_pairs, scratch, layout), blocks)
        scratch.discard(each.name for each in lists)


def _spill_windows(scratch: Scratch, layout: Layout, summed: Summed) -> Partitioned:
    codes, counts = summed.load(scratch)
    grams, n = np.frombuffer(scratch.read(_IDS), np.uint32)[codes], summed.n
    own, ending = fields = np.full((2, len(grams), layout.order + 1), layout.start, np.uint32)
    own[:, :n] = grams
    ending[:, : n - 1] = grams[:, 1:]
    ending[:, -1] = np.where(grams[:, 0] == layout.start, layout.end, grams[:, 0])  # as in text
    # The weights of single words come from the 2-grams themselves.
    rows, times = (np.concatenate(fields), np.tile(counts, 2)) if n > 2 else (own, counts)
    parts = layout.parts_of(rows[:, 0], rows[:, 1])
    rows[:, 0] -= (layout.bounds[parts] >> 32).astype(np.uint32)
    windows = partition.with_times(_packed(layout, rows), times)
    run = partition.spill_rows(scratch, f"{summed.name}.windows", windows, parts, len(layout.bounds))
    return Partitioned([replace(run, has_times=True, is_listed=True)], [], Stops.none())


def _spill_pairs(scratch: Scratch, layout: Layout, block: NumberedBlock) -> Partitioned:
    """Each 2-gram is read as a record of two tokens."""
    _, tokens, lengths, counts = ngrams.columns(scratch.get(block.name))
    records = np.pad(tokens[(lengths == 2).repeat(lengths)].reshape(-1, 2), ((0, 0), (1, 0))).ravel()
    pairs = partition.FormPairs(scratch)
    pairs.add(records, counts[lengths == 2].repeat(3), block.numbers.load(scratch))
    return Partitioned([], pairs.spill(layout, f"{block.name}.pairs"), Stops.none())


def _packed(layout: Layout, rows: Array) -> Array:
    windows = np.zeros((len(rows), layout.width), np.uint32)
    for place, ids in enumerate(rows.T):
        first, stop = layout.field(place)
        shifted = ids.astype(np.uint64) << (-stop & 31)
        windows[:, first >> 5] |= (shifted >> 32).astype(np.uint32)
        windows[:, (stop - 1) >> 5] |= shifted.astype(np.uint32)
    return windows


def _field(layout: Layout, windows: Array, place: int) -> Array:
    first, stop = layout.field(place)
    cells = windows[:, first >> 5].astype(np.uint64) << 32 | windows[:, (stop - 1) >> 5]
    ids: Array = (cells >> (-stop & 31) & (1 << stop - first) - 1).astype(np.uint32)
    return ids


def levels(
    cutoffs: Mapping[int, int], layout: Layout, min_count: MinCount, part: Part, windows: Array, times: Array
) -> Iterator[tuple[dict[str, Array], dict[str, Array]]]:
    """For each order, the columns of its contexts and of its n-grams, unpruned, as for a part of text alone.

    Lists that stop at a count of a million say nothing of what follows a context less often. So for each
    listed next word, a context is taken to have lost one more, just under the cutoff (as Witten and Bell
    estimate the unseen). Otherwise almost no probability would be left for other words.
    """
    lowest = int(layout.bounds[part.number]) >> 32
    words, before = _field(layout, windows, 0) + lowest, _field(layout, windows, layout.order)
    is_own, is_padded = before == layout.start, _field(layout, windows, layout.order - 1) == layout.start
    is_text = ~is_own & ~is_padded
    # The windows that reach the order being counted, and the number of each one's context.
    rows, contexts, context_count = np.arange(len(windows)), np.zeros(len(windows), np.int64), 1
    for n in range(1, layout.order + 1):
        is_new = changes(contexts) | changes(words)
        firsts, grams = np.flatnonzero(is_new), is_new.cumsum() - 1
        following = _field(layout, windows, n)[rows] if n < layout.order else np.full(len(rows), layout.start)
        applies = is_text[rows] | (following == layout.start)
        counts = np.add.reduceat(times[rows] * (applies & (is_text | is_own)[rows]), firsts)
        level = {"words": words[firsts], "counts": counts}
        if 1 < n < layout.order:
            # No token comes before START.
            extended = np.flatnonzero(applies & ~is_own[rows] & (lowest != layout.start))
            endings, longer = _longer(grams[extended], before[rows[extended]], times[rows[extended]])
            level["weights"] = counts - _sums(endings, longer - 1, len(counts))
            level["lost_repeats"] = _sums(endings, (longer - 1) * (longer < min_count.at(n + 1)), len(counts))
        below = {"fanout": np.bincount(contexts[firsts], minlength=context_count).astype(np.uint32)}
        if cutoffs.get(n, 1) > 1:
            is_listed = np.logical_or.reduceat(applies & is_own[rows], firsts)
            unlisted = (level.get("weights", counts).clip(1, cutoffs[n]) - 1) * is_listed
            below["lost_weight"] = _sums(contexts[firsts], unlisted, context_count)
        yield below, level
        goes_on = (following != layout.start) & (words != layout.end)
        rows, contexts, words, context_count = rows[goes_on], grams[goes_on], following[goes_on], len(firsts)


def _longer(grams: Array, before: Array, times: Array) -> tuple[Array, Array]:
    """For each distinct n-gram with a token before it, the n-gram, and the count of the two together."""
    order = sort_order([grams, before])
    firsts = np.flatnonzero(changes(grams[order]) | changes(before[order]))
    return grams[order[firsts]], np.add.reduceat(times[order], firsts)


def _sums(places: Array, values: Array, size: int) -> Array:
    return np.bincount(places, values, size).astype(np.int64)
