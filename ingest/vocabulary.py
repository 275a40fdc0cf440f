"""In: every token block. Out: the words in string order, with their counts and their usual forms.

A form has a place in each block that holds it, a number in the whole corpus, and the id of its word.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.ingest import ngrams, tokenise
from ngramdb.ingest.forms import Forms, are_marks, describe, has_dotless_i
from ngramdb.ingest.pieces import joined_lines, split_lines
from ngramdb.jobs.scratch import Scratch
from ngramdb.kernel.forms import count_forms
from ngramdb.text import prose
from ngramdb.text.markers import BREAK, END, START
from ngramdb.text.tokenisers import Tokeniser

#: The distance between the pairs of tokens that are sampled to balance the parts.
STRIDE = 1021
#: The fewest forms of blocks that are added to the corpus's forms at a time.
BATCH = 500_000
#: How often a form occurs: in all, inside a sentence, and before a full stop.
_COUNTS = ("count", "inside", "stopped")
ABBREVIATIONS = pa.schema({"word": TEXT, "form": TEXT})


@dataclass(frozen=True)
class BlockStats:
    """What the later stages need to know of a block without reading it. Tokens are places in `forms`."""

    name: str
    size: int
    head: Array  # its first tokens
    last: Array  # its last token
    pairs: Array  # sampled pairs of neighbouring tokens, end to end
    forms: pa.Table  # each form, with its _COUNTS
    is_list: bool = False  # its size is then in n-grams, and it has no head, last token or pairs


@dataclass(frozen=True)
class FormNumbers:
    """Where in scratch space the numbers of a block's forms are."""

    name: str
    first: int
    stop: int

    def load(self, scratch: Scratch) -> Array:
        return np.frombuffer(scratch.read(self.name, 4 * self.first, 4 * self.stop), np.int32)


@dataclass(frozen=True)
class NumberedBlock:
    """As BlockStats, but tokens are the numbers of their forms."""

    name: str
    size: int
    head: Array
    last: Array
    pairs: Array
    numbers: FormNumbers
    is_list: bool


@dataclass(frozen=True)
class Folded:
    """The words in the order that they were met. A word's place here is its code."""

    forms: pa.Table  # each form, with its _COUNTS. The first is BREAK, which stands for END
    codes: Array  # of each form's word, and then of START
    words: pa.Array
    counts: Array


@dataclass(frozen=True)
class CountedWords:
    """Ids below `len(words)` are the words that pruning keeps. The pruned ones are numbered after them."""

    ids: Array  # by the number of a form. BREAK has the id of END
    counts: Array  # by id
    words: pa.Array
    usual: pa.Array  # each word's usual form, or '' where that is the word itself
    start: int
    end: int
    forms: Forms | None  # where the tokeniser folds capitals
    #: They are found later, as the blocks are partitioned.
    abbreviations: pa.Table = field(default_factory=ABBREVIATIONS.empty_table)


def block_stats(scratch: Scratch, order: int, name: str) -> BlockStats:
    block = scratch.get(name)
    if ngrams.is_list(block):
        return _list_stats(name, block)
    forms, tokens, times = tokenise.columns(block)
    tokens = tokens.astype(np.int32)
    sampled = np.arange(0, len(tokens) - 1, STRIDE)
    return BlockStats(
        name,
        len(tokens),
        head=tokens[:order].copy(),
        last=tokens[-1:].copy(),
        pairs=np.column_stack([tokens[sampled], tokens[sampled + 1]]).ravel(),
        forms=pa.table(
            {"form": forms, **dict(zip(_COUNTS, _count_forms(forms, tokens, times), strict=True))}
        ),
    )


def _list_stats(name: str, block: pa.Table) -> BlockStats:
    """A list shows only how words are written here. Their counts come from all the lists together."""
    forms, tokens, lengths, counts = ngrams.columns(block)
    zeros = np.zeros(len(forms), np.int64)
    inside = zeros
    if not forms.equals(pc.utf8_lower(forms)):  # a list in lower case says nothing of capitals
        # A word is put before each n-gram, since one without START is no opening of a sentence.
        starts = lengths.cumsum() - lengths
        stream = np.insert(tokens.astype(np.int32), starts, len(forms))
        padded = pa.concat_arrays([forms, pa.array(["word"], TEXT)])
        inside = _count_forms(padded, stream, counts.repeat(lengths + 1))[1][:-1]
    table = pa.table({"form": forms, **dict(zip(_COUNTS, (zeros, inside, zeros), strict=True))})
    return BlockStats(name, len(block), zeros[:0], zeros[:0], zeros[:0], table, is_list=True)


def _count_forms(forms: pa.Array, tokens: Array, times: Array) -> tuple[Array, Array, Array]:
    stop = pc.index(forms, ".").as_py()
    places = np.flatnonzero(tokens[1:] == stop)
    stopped = np.bincount(tokens[places], times[places] if len(times) else None, len(forms)).astype(np.int64)
    is_abbreviation = stopped > 0
    is_abbreviation[is_abbreviation] = list(
        map(prose.is_abbreviation, forms.filter(is_abbreviation).to_pylist())
    )
    counts, inside = np.zeros((2, len(forms)), np.int64)
    marks, abbreviations = are_marks(forms).view(np.uint8), is_abbreviation.view(np.uint8)
    count_forms(tokens.data, times.data, marks.data, stop, abbreviations.data, counts.data, inside.data)
    return counts, inside, stopped


def merge(
    scratch: Scratch, stats: Iterable[BlockStats], tokeniser: Tokeniser
) -> tuple[Folded, list[NumberedBlock]]:
    """Number every block's forms, and fold them into words."""
    totals = pa.table({"form": pa.array([BREAK], TEXT), **{name: [0] for name in _COUNTS}})
    blocks: list[NumberedBlock] = []
    pending = iter(stats)
    while batch := _take(pending, max(len(totals), BATCH)):
        totals, numbers = _added(totals, batch)
        name, first = f"form-numbers-{len(blocks)}", 0
        scratch.write(name, numbers)
        for each in batch:
            own, stop = numbers[first:], first + len(each.forms)
            tokens = own[each.head], own[each.last], own[each.pairs]
            place = FormNumbers(name, first, stop)
            blocks.append(NumberedBlock(each.name, each.size, *tokens, place, each.is_list))
            first = stop
    return _folded(totals, tokeniser), blocks


def _take(stats: Iterator[BlockStats], forms: int) -> list[BlockStats]:
    """The next blocks, until they have this many forms among them."""
    batch = []
    for each in stats:
        batch.append(each)
        forms -= len(each.forms)
        if forms <= 0:
            break
    return batch


def _added(totals: pa.Table, batch: list[BlockStats]) -> tuple[pa.Table, Array]:
    """The new totals, in which old forms keep their rows, and the row of each of the batch's forms."""
    joined = pa.concat_tables([totals, *(each.forms.cast(totals.schema) for each in batch)])
    forms = joined["form"].combine_chunks().dictionary_encode()
    rows = forms.indices.to_numpy()
    sums = {name: np.bincount(rows, joined[name].to_numpy()).astype(np.int64) for name in _COUNTS}
    return pa.table({"form": forms.dictionary, **sums}), rows[len(totals) :]


def _folded(totals: pa.Table, tokeniser: Tokeniser) -> Folded:
    forms = totals["form"].combine_chunks()
    folded = [
        split_lines(tokeniser.fold(joined_lines(forms[first : first + BATCH])))
        for first in range(1, len(forms), BATCH)
    ]
    encoded = pa.concat_arrays([pa.array([END], TEXT), *folded, pa.array([START], TEXT)]).dictionary_encode()
    codes, words = encoded.indices.to_numpy(), encoded.dictionary
    counts = np.bincount(codes[:-1], totals["count"].to_numpy(), len(words)).astype(np.int64)
    return Folded(totals, codes, words, counts)


def numbered(folded: Folded, tokeniser: Tokeniser, min_count: int) -> CountedWords:
    totals, codes, words, counts = folded.forms, folded.codes, folded.words, folded.counts
    kept = counts >= min_count
    kept[codes[[0, -1]]] = True
    ranked = np.flatnonzero(kept)[pc.sort_indices(words.filter(kept)).to_numpy()]
    size, ranked = len(ranked), np.append(ranked, np.flatnonzero(~kept))
    words, counts = words.take(ranked), counts[ranked]
    ranks = np.empty(len(ranked), np.uint32)
    ranks[ranked] = np.arange(len(ranked))
    ids = ranks[codes]
    usual, described = pa.repeat(pa.scalar("", TEXT), size), None
    if tokeniser.is_prose:
        usual, described = describe(totals, ids[:-1], words, has_dotless_i(words[:size], counts[:size]))
    return CountedWords(ids[:-1], counts, words[:size], usual[:size], int(ids[-1]), int(ids[0]), described)
