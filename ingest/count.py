"""In: a part's windows. Out: its chunk of each level of the trie, pruned.

One sort puts equal n-grams of every order next to each other; the rest is finding where runs start.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ngramdb.arrays import Array, narrow
from ngramdb.ingest.chunks import Chunk, Trie, count_of_counts
from ngramdb.ingest.partition import Layout, Part, gather
from ngramdb.ingest.sorting import changes, run_lengths, sort_order
from ngramdb.ingest.vocabulary import Vocabulary
from ngramdb.jobs.workers import Scratch


@dataclass(frozen=True)
class Counted:
    chunks: list[Chunk]  # of the orders from 2 up
    pruned_count_of_counts: Array  # likewise
    # A word's n-grams can lie in many parts, so each part gives its share of the word's columns:
    firsts: dict[str, Array]  # for the first words of its 2-grams
    seconds: dict[str, Array]  # for their second words


def _sums(groups: Array, values: Array, size: int) -> Array:
    return np.bincount(groups, values, size).astype(np.int64)


def count(scratch: Scratch, layout: Layout, min_count: int, part: Part) -> Counted:
    (before, *columns), times = gather(scratch, layout, part)
    order = sort_order(columns)
    before, times = before[order], None if times is None else times[order]
    leading = columns[0][order]
    size = len(order)

    new = changes(leading)
    above = {"words": leading[new]}
    above_real = above_kept = np.ones(len(above["words"]), bool)
    levels, pruned_count_of_counts = [], []
    for n, column in enumerate(columns[1:], 2):
        column, new_above = column[order], new
        new = new_above | changes(column)
        firsts = np.flatnonzero(new)
        parents = new_above[firsts].cumsum() - 1
        counts = run_lengths(firsts, size, times)
        level = {"words": column[firsts], "counts": counts}
        if n < layout.order:
            level |= _left_extensions(new, before, times, min_count)
            opens_record = leading[firsts] == layout.start
            level["weights"][opens_record] = counts[opens_record]
            level.get("lost_repeats", np.zeros_like(counts))[opens_record] = 0
        weights = level.get("weights", counts)

        real = (above_real & (above["words"] != layout.end))[parents]  # windows run on past a record's end
        kept = real & (counts >= min_count)
        pruned = np.flatnonzero(real ^ kept)
        above["fanout"] = np.bincount(parents[kept], minlength=len(above_real))
        if min_count > 1:
            above["lost_count"] = _sums(parents[pruned], counts[pruned], len(above_real))
            above["lost_weight"] = _sums(parents[pruned], weights[pruned], len(above_real))
        if n == 2:
            words, groups = np.unique(level["words"], return_inverse=True)
            repeats = _sums(groups, counts - 1, len(words))
            lost = _sums(groups[pruned], counts[pruned] - 1, len(words))
            seconds = {"words": words, "repeats": narrow(repeats), "lost_repeats": narrow(lost)}
        pruned_count_of_counts.append(count_of_counts(weights[pruned]))
        levels.append({key: narrow(values)[above_kept] for key, values in above.items()})
        above, above_real, above_kept = level, real, kept
    levels.append({key: narrow(values)[above_kept] for key, values in above.items()})

    chunks = [Chunk.save(scratch, f"part-{part.number}.{n}", level) for n, level in enumerate(levels[1:], 2)]
    return Counted(chunks, np.array(pruned_count_of_counts), levels[0], seconds)


def _left_extensions(new: Array, before: Array, times: Array | None, min_count: int) -> dict[str, Array]:
    """Each n-gram's weight is the number of distinct tokens seen before it (Chen and Goodman, 1998, §3)."""
    keys = new.cumsum(dtype=np.uint64)
    keys <<= 32
    keys |= before
    times = times[keys.argsort()] if times is not None and min_count > 2 else None
    keys.sort()
    groups = np.flatnonzero(changes(keys))
    opens = np.flatnonzero(new[groups])
    columns = {"weights": run_lengths(opens, len(groups))}
    if min_count > 2:
        sizes = run_lengths(groups, len(keys), times)
        columns["lost_repeats"] = np.add.reduceat((sizes - 1) * (sizes < min_count), opens)
    return columns


def join(
    scratch: Scratch, vocabulary: Vocabulary, order: int, min_count: int, parts: Iterable[Counted]
) -> Trie:
    """Put the parts end to end, under the level of words and the root."""
    counts = vocabulary.counts
    words = {
        key: np.zeros_like(counts)
        for key in ("fanout", "repeats", "lost_count", "lost_weight", "lost_repeats")
    }
    levels: list[list[Chunk]] = [[] for _ in range(order + 1)]
    pruned_count_of_counts = np.zeros((order, 4), np.int64)
    for part in parts:
        for level, chunk in zip(levels[2:], part.chunks, strict=True):
            level += [chunk] * bool(chunk.size)
        pruned_count_of_counts[1:] += part.pruned_count_of_counts
        for share in (part.firsts, part.seconds):
            for key in share.keys() - {"words"}:
                words[key][share["words"]] += share[key].astype(np.int64)

    size = len(vocabulary.words)
    weights = counts - words.pop("repeats")
    kept = counts >= min_count
    pruned_count_of_counts[0] = count_of_counts(weights[~kept])
    words["lost_repeats"] *= kept
    words |= {"words": np.arange(size), "counts": counts * kept, "weights": weights * kept}
    levels[1] = [Chunk.save(scratch, "words", {key: values[:size] for key, values in words.items()})]
    root = {
        "counts": 0,
        "fanout": size,
        "lost_count": counts[~kept].sum(),
        "lost_weight": weights[~kept].sum(),
    }
    levels[0] = [Chunk.save(scratch, "root", {key: np.array([value]) for key, value in root.items()})]
    return Trie(vocabulary.words, vocabulary.usual, levels, pruned_count_of_counts)
