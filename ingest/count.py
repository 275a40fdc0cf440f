"""In: a part's windows. Out: its chunk of each level of the trie, pruned.

One sort puts equal n-grams of every order next to each other; a pass for each order then counts them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from ngramdb.arrays import Array, narrow
from ngramdb.ingest import capitals, listed
from ngramdb.ingest.chunks import Chunk, CountedTrie, count_of_counts
from ngramdb.ingest.partition import Layout, Part, gather, gather_pairs
from ngramdb.ingest.sorting import changes, sort_order
from ngramdb.ingest.vocabulary import CountedWords
from ngramdb.jobs.scratch import Scratch
from ngramdb.kernel import windows as kernel
from ngramdb.min_count import MinCount

Columns = dict[str, Array]


@dataclass(frozen=True)
class Counted:
    chunks: list[Chunk]  # of the orders from 2 up
    pruned_count_of_counts: Array  # likewise
    # A word's n-grams can lie in many parts, so each part gives its share of the word's columns:
    firsts: Columns  # for the first words of its 2-grams
    seconds: Columns  # for their second words
    forms_after: Array  # as `capitals.choose` gives them


def count(
    scratch: Scratch, layout: Layout, min_count: MinCount, cutoffs: Mapping[int, int], part: Part
) -> Counted:
    counter = partial(listed.levels, cutoffs) if part.has_lists else _levels
    levels = counter(layout, min_count, part, *gather(scratch, layout, part))
    contexts: Columns = {"words": next(levels)[1]["words"].copy()}
    contexts_kept: Array | slice = slice(None)
    finished, pruned_count_of_counts = [], np.zeros((layout.order - 1, 4), np.int64)
    for n, (below, level) in enumerate(levels, 2):
        fanouts, counts = below["fanout"], level["counts"]
        weights, least = level.get("weights", counts), min_count.at(n)
        if n == 2:
            seconds = _repeats(level["words"], counts, least)
            grams = capitals.word_pairs(np.repeat(contexts["words"], fanouts), level["words"])
            forms_after = capitals.choose(gather_pairs(scratch, part), grams, counts, least)
        kept: Array | slice = slice(None)
        if least > 1:
            lost_count, lost_weight = np.empty((2, len(fanouts)), np.int64)
            kernel.prune(counts.data, weights.data, least, fanouts.data, lost_count.data, lost_weight.data)
            lost_weight += below.get("lost_weight", 0)
            below |= {"lost_count": lost_count, "lost_weight": lost_weight}
            pruned_count_of_counts[n - 2] = count_of_counts(weights * (counts < least))
            kept = np.flatnonzero(counts >= least)
        finished.append(contexts | _selected(below, contexts_kept))
        if n > 2 and least > min_count.at(n - 1) == 1:
            _forget_single_losses(finished[-1])
        contexts, contexts_kept = _selected(level, kept), kept

    firsts, *longer = *finished, contexts
    chunks = [Chunk.save(scratch, f"part-{part.number}.{n}", level) for n, level in enumerate(longer, 2)]
    return Counted(chunks, pruned_count_of_counts, firsts, seconds, forms_after)


def _forget_single_losses(contexts: Columns) -> None:
    """A context seen once, whose one next word is pruned, backs off wholly. It needs no row that says so."""
    for key in ("lost_count", "lost_weight"):
        contexts[key] *= contexts["counts"] != 1


def _selected(columns: Columns, kept: Array | slice) -> Columns:
    """A narrow copy of some rows."""
    views = {key: values[kept] for key, values in columns.items()}
    return {key: values.astype(np.min_scalar_type(values.max(initial=0))) for key, values in views.items()}


def _levels(
    layout: Layout, min_count: MinCount, part: Part, windows: Array, times: Array
) -> Iterator[tuple[Columns, Columns]]:
    """For each order, the columns of its contexts and of its n-grams, unpruned. The next overwrites them."""
    size, cells = len(windows), windows.ravel()
    lowest = int(layout.bounds[part.number]) >> 32
    previous = np.empty(size, np.uint32)
    last_rows = np.zeros(layout.size, np.uint32)
    kernel.link_tokens_before(
        cells.data, layout.width, *layout.field(layout.order), last_rows.data, previous.data
    )

    states, words = np.zeros(size, np.uint8), np.empty(size, np.uint32)
    counts, weights = np.empty(size, np.int64), np.empty(size, np.int64)
    found = states[0] = 1
    for n in range(1, layout.order + 1):
        fanouts = np.zeros(found, np.uint32)
        end = layout.end if n > 1 else layout.size  # no window starts with END
        columns = (each.data for each in (times, previous, states, fanouts, words, counts, weights))
        found = kernel.count_level(cells.data, layout.width, *layout.field(n - 1), end, *columns)
        level: Columns = {"words": words[:found], "counts": counts[:found]}
        if n == 1:
            level["words"] += lowest
        elif n < layout.order and lowest == layout.start:
            level["weights"] = counts[:found]  # no token comes before START
        elif n < layout.order:
            level["weights"] = weights[:found]
            if (least := min_count.at(n + 1)) > 2:  # below that, what is pruned never repeats
                lost = level["lost_repeats"] = np.empty(found, np.int64)
                rows = states.data, level["counts"].data, times.data, previous.data
                kernel.count_lost_repeats(*rows, least, np.empty(size, np.int64).data, lost.data)
        yield {"fanout": fanouts}, level


def _repeats(words: Array, counts: Array, min_count: int) -> Columns:
    """For each word, the sum of count - 1 over the 2-grams that end with it, and over the pruned ones."""
    repeated = np.flatnonzero(counts > 1)
    repeated = repeated[sort_order([words[repeated]])]
    words, counts = words[repeated], counts[repeated]
    firsts = np.flatnonzero(changes(words))
    return {
        "words": words[firsts],
        "repeats": narrow(np.add.reduceat(counts - 1, firsts)),
        "lost_repeats": narrow(np.add.reduceat((counts - 1) * (counts < min_count), firsts)),
    }


def join(
    scratch: Scratch, vocabulary: CountedWords, order: int, min_count: int, parts: Iterable[Counted]
) -> CountedTrie:
    """Put the parts end to end, under the level of words and the root. `min_count` is that of words."""
    counts = vocabulary.counts
    words = {
        key: np.zeros_like(counts)
        for key in ("fanout", "repeats", "lost_count", "lost_weight", "lost_repeats")
    }
    levels: list[list[Chunk]] = [[] for _ in range(order + 1)]
    pruned_count_of_counts = np.zeros((order, 4), np.int64)
    forms_after = []
    for part in parts:
        forms_after.append(part.forms_after)
        for level, chunk in zip(levels[2:], part.chunks, strict=True):
            if chunk.size:
                level.append(chunk)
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
    _forget_single_losses(words)
    levels[1] = [Chunk.save(scratch, "words", {key: values[:size] for key, values in words.items()})]
    root = {
        "counts": 0,
        "fanout": size,
        "lost_count": counts[~kept].sum(),
        "lost_weight": weights[~kept].sum(),
    }
    levels[0] = [Chunk.save(scratch, "root", {key: np.array([value]) for key, value in root.items()})]
    tables = capitals.table(vocabulary, forms_after), vocabulary.abbreviations
    return CountedTrie(vocabulary.words, vocabulary.usual, levels, pruned_count_of_counts, *tables)
