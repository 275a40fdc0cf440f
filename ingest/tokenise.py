"""In: a block of records. Out: its sampled tokens, as ids into the block's own list of forms.

The store keeps these blocks, so their format is permanent: a zstd Arrow IPC stream of one dictionary
column. A BREAK comes before each record, and a long record runs on into the source's next block.
Records that have counts add a column, `count`, with the count for each token. Since format 0002, prose adds
`tight`, which is true where no space came before a token. `ngrams` has the format of a list.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array, narrow, spans
from ngramdb.ingest import ngrams, pieces, sample
from ngramdb.ingest.read import Block
from ngramdb.jobs.scratch import Scratch, pack
from ngramdb.text.markers import BREAK
from ngramdb.text.tokenisers import CHAR, Tokeniser


@dataclass(frozen=True)
class Tokenising:
    """One worker's task."""

    block: Block
    rate: float
    seed: int
    first_record: int  # the number, within its source, of the record on the block's first line
    first_token: int  # how many tokens of that record came in earlier blocks


@dataclass(frozen=True)
class Tokenised:
    name: str
    records: int
    tokens: int


def split(records: pa.Array, tokeniser: Tokeniser) -> tuple[pa.Array, Array, Array]:
    """The distinct forms with BREAK first, every token as an id into them, and each record's length."""
    return _split_with_spacing(records, tokeniser)[:3]


def _split_with_spacing(
    records: pa.Array, tokeniser: Tokeniser
) -> tuple[pa.Array, Array, Array, Array | None]:
    """As `split`, and for prose, which tokens are tight."""
    if tokeniser is CHAR:
        points = np.frombuffer("".join(records.to_pylist()).encode("utf-32-le"), np.uint32)
        used = np.zeros(points.max(initial=0) + 1, np.int32)
        used[points] = 1
        forms = pa.array([BREAK, *map(chr, used.nonzero()[0].tolist())], TEXT)
        return forms, narrow(used.cumsum())[points], pc.utf8_length(records).to_numpy(), None

    forms, tokens, is_tight = pieces.split(records, tokeniser)
    ids = tokens.items.astype(np.min_scalar_type(len(forms) - 1))
    return forms, ids, np.diff(tokens.offsets).astype(np.int64), is_tight if tokeniser.is_prose else None


def last_length(scratch: Scratch, tokeniser: Tokeniser, block: Block) -> int:
    """The tokens on a block's last line."""
    return int(split(scratch.get(block.name)["record"].combine_chunks()[-1:], tokeniser)[2][0])


def tasks(blocks: Sequence[Block], rate: float, seed: int, last_lengths: dict[str, int]) -> list[Tokenising]:
    """Place each of a source's blocks among its records, given the lengths of the lines left open."""
    placed = []
    record = carried = counted_row = 0
    for block in blocks:
        if block.has_counts:  # numbered apart, as their place among the other blocks depends on the tasks
            placed.append(Tokenising(block, rate, seed, counted_row, 0))
            counted_row += block.records
            continue
        carried *= block.continues
        placed.append(Tokenising(block, rate, seed, record - block.continues, carried))
        carried = carried * (block.records == 0) + last_lengths.get(block.name, 0)
        record += block.records
    return placed


def tokenise(scratch: Scratch, tokeniser: Tokeniser, task: Tokenising) -> Tokenised:
    if task.block.has_counts:
        return _tokenise_counted(scratch, tokeniser, task)
    records = scratch.get(task.block.name)["record"].combine_chunks()
    if task.rate < 1:
        forms, ids, opens, is_tight = _sampled(records, tokeniser, task)
    else:
        forms, ids, lengths, is_tight = _split_with_spacing(records, tokeniser)
        opens = openings(task.block, lengths)
    name = f"{task.block.name}.tokens"
    scratch.write(name, pack(as_table(forms, ids, opens, is_tight), "zstd"))
    return Tokenised(name, len(opens), len(ids))


def _tokenise_counted(scratch: Scratch, tokeniser: Tokeniser, task: Tokenising) -> Tokenised:
    rows, name = scratch.get(task.block.name), f"{task.block.name}.tokens"
    numbers = task.first_record + np.arange(len(rows))
    counts = sample.thinned(task.rate, task.seed, numbers, rows["count"].to_numpy())
    rows, counts = rows.drop_columns("count").filter(counts > 0), counts[counts > 0]
    if not len(rows):
        return Tokenised(name, 0, 0)
    # The totals are summed as floats, which are exact within a store's limit and cannot overflow past it.
    if task.block.has_ngrams:
        table = ngrams.as_table(
            rows.append_column("count", [counts]), tokeniser, partial(split, tokeniser=tokeniser)
        )
        done = Tokenised(name, len(table), int(table["count"].to_numpy().sum(dtype=float)))
    else:
        forms, ids, lengths, is_tight = _split_with_spacing(rows["record"].combine_chunks(), tokeniser)
        table = as_table(forms, ids, openings(task.block, lengths), is_tight)
        counts, lengths = counts[lengths > 0], lengths[lengths > 0]
        table = table.append_column("count", pa.array(narrow(counts).repeat(lengths + 1)))
        done = Tokenised(name, int(counts.sum(dtype=float)), int((counts * lengths.astype(float)).sum()))
    scratch.write(name, pack(table, "zstd"))
    return done


def openings(block: Block, lengths: Array) -> Array:
    """Where among a block's tokens its records open. A line with no token is no record."""
    opens: Array = (lengths.cumsum() - lengths)[block.continues :][lengths[block.continues :] > 0]
    return opens


def as_table(forms: pa.Array, ids: Array, opens: Array, is_tight: Array | None = None) -> pa.Table:
    table = pa.table({"token": pa.DictionaryArray.from_arrays(np.insert(ids, opens, 0), forms)})
    return table if is_tight is None else table.append_column("tight", [np.insert(is_tight, opens, False)])


def _sampled(
    records: pa.Array, tokeniser: Tokeniser, task: Tokenising
) -> tuple[pa.Array, Array, Array, Array | None]:
    """The sample's forms and tokens, where its records open, and which tokens are tight."""
    numbers = task.first_record + np.arange(len(records))
    earlier = np.zeros(len(records), np.int64)
    earlier[0] = task.first_token
    # A record with too few bytes for a second stretch is dropped before the cost of tokenising it.
    long = earlier + pc.binary_length(records).to_numpy() > sample.STRETCH
    wanted = long | sample.keeps(task.rate, task.seed, numbers, np.zeros_like(numbers))
    forms, ids, lengths, is_tight = _split_with_spacing(records.filter(wanted), tokeniser)
    numbers, earlier = numbers[wanted], earlier[wanted]

    first = earlier // sample.STRETCH
    counts = np.where(lengths > 0, (earlier + lengths - 1) // sample.STRETCH - first + 1, 0)
    owners, stretches = np.repeat(np.arange(len(counts)), counts), spans(first, counts)
    starts = stretches * sample.STRETCH - earlier[owners]
    sizes = np.minimum(starts + sample.STRETCH, lengths[owners]) - starts.clip(0)
    kept = sample.keeps(task.rate, task.seed, numbers[owners], stretches)
    chosen = np.repeat(kept, sizes)
    ids, is_tight = ids[chosen], None if is_tight is None else is_tight[chosen]
    opens = (sizes[kept].cumsum() - sizes[kept])[starts[kept] >= 0]

    used = np.zeros(len(forms), bool)  # words outside the sample must not reach the store
    used[0] = used[ids] = True
    return forms.filter(used), narrow(used.cumsum() - 1)[ids], opens, is_tight


def load(scratch: Scratch, name: str) -> tuple[pa.Array, Array]:
    """A token block's forms and ids."""
    return columns(scratch.get(name))[:2]


def columns(block: pa.Table) -> tuple[pa.Array, Array, Array]:
    """A token block's forms and ids, and how often each token counts: empty for once each."""
    column = block["token"].chunk(0)
    times = block["count"].to_numpy() if "count" in block.column_names else np.empty(0)
    return column.dictionary, column.indices.to_numpy(), times.astype(np.int64)
