"""In: the blocks of every list. Out: their distinct n-grams, with the counts that longer ones imply.

An n-gram occurs at least as often as the longer ones that start with it, and as those that end with it.
Where the lists say less, or nothing, its count is raised to that. So a list of 3-grams alone gives a whole
model, one with every order stays as it is, and pruning never leaves an n-gram without its context.

Lists of an order that sum to under half of the longer ones come from another corpus, or scale. Their counts
are added to the implied ones instead, so that they still rank the words that no longer n-gram offers.

Each order is summed from the longest down, in buckets that bound the memory.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, groupby

import numpy as np

from ngramdb.arrays import Array
from ngramdb.ingest import ngrams
from ngramdb.ingest.partition import Piece, Run, pieces_of, spill_rows
from ngramdb.ingest.sorting import changes, sort_order
from ngramdb.ingest.vocabulary import STRIDE, Folded, NumberedBlock
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.workers import Workers
from ngramdb.options import MAX_ORDER

#: A fact is an n-gram's codes, and then what its count is by each of these.
_LISTED, _AS_START, _AS_END = _SUMS = range(3)
_CODES = "form-codes"


@dataclass(frozen=True)
class Summed:
    """A file of distinct n-grams of one order: a row of codes for each, and then its count."""

    name: str
    n: int
    size: int
    pairs: Array  # the first two codes of sampled rows, end to end
    total: float  # of the counts
    least: int

    def load(self, scratch: Scratch) -> tuple[Array, Array]:
        rows = np.frombuffer(scratch.read(self.name), np.int64).reshape(-1, self.n + 1)
        return rows[:, :-1], rows[:, -1]


def completed(
    workers: Workers, folded: Folded, blocks: Sequence[NumberedBlock], order: int
) -> tuple[Folded, list[Summed], dict[int, int]]:
    """The words with the lists' counts added, the lists' n-grams from 2 up to the order, and each order's
    cutoff: its least count. Lists that are whole, with a 2-gram for every use of a word, have none."""
    if not blocks:
        return folded, [], {}
    scratch, size = workers.scratch, 2 * sum(block.size for block in blocks)
    bucket_size = workers.budget.part_size(size, order)
    buckets = -(-size // bucket_size)
    scratch.write(_CODES, folded.codes.astype(np.int64))
    facts: dict[int, list[Run]] = {n: [] for n in range(1, MAX_ORDER + 1)}
    work = partial(_listed_facts, scratch, buckets)
    listed, totals = defaultdict[int, float](float), defaultdict[int, float](float)
    for n, total, run in chain(*workers.map("sort the lists", work, _batches(blocks, bucket_size))):
        facts[n].append(run)
        listed[n] += total

    counts, found = folded.counts.copy(), []
    for n in range(max(n for n in facts if facts[n]), 0, -1):
        tasks = [(at, pieces) for at in range(buckets) if (pieces := pieces_of(facts[n], at))]
        summing = partial(_sum, scratch, buckets, n, 2 * listed[n] < totals[n + 1])
        for summed, shorter in workers.map(f"sum {n}-grams", summing, tasks):
            totals[n] += summed.total
            if shorter:
                facts[n - 1].append(shorter)
            else:
                codes, own = summed.load(scratch)
                counts[codes[:, 0]] += own
            if 1 < n <= order:
                found.append(summed)
            else:
                scratch.discard([summed.name])
        scratch.discard(run.name for run in facts[n])
    counts[folded.codes[-1]] = 0  # START is no next word
    cutoffs = {n: min(each.least for each in own) for n, own in groupby(found, lambda each: each.n)}
    is_whole = (counts - folded.counts).sum(dtype=float) == totals[2] and listed[1] > 0
    return replace(folded, counts=counts), found, {} if is_whole else cutoffs


def _batches(blocks: Sequence[NumberedBlock], most: int) -> Iterator[list[NumberedBlock]]:
    batch, size = [], 0
    for block in blocks:
        batch.append(block)
        if (size := size + 2 * block.size) >= most:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _listed_facts(
    scratch: Scratch, buckets: int, blocks: list[NumberedBlock]
) -> list[tuple[int, float, Run]]:
    """Each order in the blocks, the sum of its counts, and its facts."""
    codes = np.frombuffer(scratch.read(_CODES), np.int64)
    facts, totals = defaultdict[int, list[Array]](list), defaultdict[int, float](float)
    for block in blocks:
        _, tokens, lengths, counts = ngrams.columns(scratch.get(block.name))
        words, starts = codes[block.numbers.load(scratch)][tokens], lengths.cumsum() - lengths
        words[starts[(tokens[starts] == 0) & (lengths > 1)]] = codes[-1]
        for n in np.unique(lengths).tolist():
            chosen = lengths == n
            grams = words[starts[chosen, None] + np.arange(n)]
            facts[n].append(_facts(grams, counts[chosen], _LISTED))
            totals[n] += counts[chosen].sum(dtype=float)
    return [(n, totals[n], _spill(scratch, f"{blocks[0].name}.facts-{n}", buckets, facts[n])) for n in facts]


def _sum(
    scratch: Scratch, buckets: int, n: int, is_added: bool, task: tuple[int, list[Piece]]
) -> tuple[Summed, Run | None]:
    """A bucket's n-grams, and what they say of the order below."""
    name, data = f"listed-{n}-{task[0]}", b"".join(scratch.read(*piece) for piece in task[1])
    facts = _merged(np.frombuffer(data, np.int64).reshape(-1, n + len(_SUMS)))
    grams, listed, implied = facts[:, :n], facts[:, n + _LISTED], facts[:, n + _AS_START :].max(axis=1)
    counts = listed + implied if is_added else np.maximum(listed, implied)
    scratch.write(name, np.column_stack([grams, counts]).ravel())
    summed = Summed(
        name, n, len(grams), grams[::STRIDE, :2].flatten(), counts.sum(dtype=float), int(counts.min())
    )
    if n == 1:
        return summed, None
    shorter = [_facts(grams[:, :-1], counts, _AS_START), _facts(grams[:, 1:], counts, _AS_END)]
    return summed, _spill(scratch, f"{name}.facts", buckets, shorter)


def _facts(grams: Array, counts: Array, kind: int) -> Array:
    facts = np.zeros((len(grams), grams.shape[1] + len(_SUMS)), np.int64)
    facts[:, : -len(_SUMS)], facts[:, kind - len(_SUMS)] = grams, counts
    return facts


def _merged(facts: Array) -> Array:
    """One fact for each distinct n-gram."""
    n = facts.shape[1] - len(_SUMS)
    facts = facts.take(sort_order(list(facts.T[:n])), axis=0)
    firsts = np.flatnonzero(np.any(list(map(changes, facts.T[:n])), axis=0))
    return np.hstack([facts[firsts, :n], np.add.reduceat(facts[:, n:], firsts)])


def _spill(scratch: Scratch, name: str, buckets: int, found: list[Array]) -> Run:
    """They are merged first, so that a common n-gram does not swell its bucket."""
    facts = _merged(np.concatenate(found))
    hashes = np.zeros(len(facts), np.uint64)
    for column in facts.T[: -len(_SUMS)]:
        hashes = (hashes + column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    return spill_rows(scratch, name, facts, (hashes >> 32) % buckets, buckets)
