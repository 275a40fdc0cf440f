"""In: every token block. Out: the words in string order, with their counts and their usual forms.

A form has a place in each block that holds it, a number in the whole corpus, and the id of its word.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.ingest import tokenise
from ngramdb.ingest.pieces import joined_lines, split_lines
from ngramdb.ingest.sorting import changes
from ngramdb.jobs.scratch import Scratch
from ngramdb.kernel.forms import count_forms
from ngramdb.text import prose
from ngramdb.text.markers import BREAK, END, START
from ngramdb.text.tokenisers import WORD, Tokeniser

#: The distance between the pairs of tokens that are sampled to balance the parts.
STRIDE = 1021
#: The fewest forms of blocks that are added to the corpus's forms at a time.
BATCH = 500_000


@dataclass(frozen=True)
class BlockStats:
    """What the later stages need to know of a block without reading it. Tokens are places in `forms`."""

    name: str
    size: int
    head: Array  # its first tokens
    last: Array  # its last token
    pairs: Array  # sampled pairs of neighbouring tokens, end to end
    forms: pa.Table  # form, count, and how often it stands inside a sentence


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


@dataclass(frozen=True)
class Vocabulary:
    """Ids below `len(words)` are the words that pruning keeps. The pruned ones are numbered after them."""

    ids: Array  # by the number of a form. BREAK has the id of END
    counts: Array  # by id
    words: pa.Array
    usual: pa.Array  # each word's usual form, or '' where that is the word itself
    start: int
    end: int


def block_stats(scratch: Scratch, order: int, name: str) -> BlockStats:
    forms, tokens = tokenise.load(scratch, name)
    tokens = tokens.astype(np.int32)
    counts, inside = _count_forms(forms, tokens)
    sampled = np.arange(0, len(tokens) - 1, STRIDE)
    return BlockStats(
        name,
        len(tokens),
        head=tokens[:order].copy(),
        last=tokens[-1:].copy(),
        pairs=np.column_stack([tokens[sampled], tokens[sampled + 1]]).ravel(),
        forms=pa.table({"form": forms, "count": counts, "inside": inside}),
    )


def _count_forms(forms: pa.Array, tokens: Array) -> tuple[Array, Array]:
    """How often each form occurs, and how often inside a sentence."""
    is_mark = ~pc.ascii_is_alnum(forms).to_numpy(zero_copy_only=False)  # spares most forms the pattern
    is_mark[is_mark] = pc.invert(pc.match_substring_regex(forms.filter(is_mark), r"^[\pL\pN,;]"))
    stop = pc.index(forms, ".").as_py()
    is_abbreviation = np.zeros(len(forms), bool)
    is_abbreviation[tokens[np.flatnonzero(tokens[1:] == stop)]] = True
    is_abbreviation[is_abbreviation] = list(
        map(prose.is_abbreviation, forms.filter(is_abbreviation).to_pylist())
    )
    counts, inside = np.zeros((2, len(forms)), np.int32)
    marks, abbreviations = is_mark.view(np.uint8), is_abbreviation.view(np.uint8)
    count_forms(tokens.data, marks.data, stop, abbreviations.data, counts.data, inside.data)
    return counts, inside


def merge(
    scratch: Scratch, stats: Iterable[BlockStats], tokeniser: Tokeniser, min_count: int
) -> tuple[Vocabulary, list[NumberedBlock]]:
    """Number every block's forms, and make the vocabulary of them."""
    totals = pa.table({"form": pa.array([BREAK], TEXT), "count": [0], "inside": [0]})
    blocks: list[NumberedBlock] = []
    pending = iter(stats)
    while batch := _take(pending, max(len(totals), BATCH)):
        totals, numbers = _added(totals, batch)
        name, first = f"form-numbers-{len(blocks)}", 0
        scratch.write(name, numbers)
        for each in batch:
            own, stop = numbers[first:], first + len(each.forms)
            tokens = own[each.head], own[each.last], own[each.pairs]
            blocks.append(NumberedBlock(each.name, each.size, *tokens, FormNumbers(name, first, stop)))
            first = stop
    return _vocabulary(totals, tokeniser, min_count), blocks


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
    sums = {name: np.bincount(rows, joined[name].to_numpy()).astype(np.int64) for name in ("count", "inside")}
    return pa.table({"form": forms.dictionary, **sums}), rows[len(totals) :]


def _vocabulary(totals: pa.Table, tokeniser: Tokeniser, min_count: int) -> Vocabulary:
    """Row 0 of the totals is BREAK, which stands for END. START joins it, with no count."""
    forms = totals["form"].combine_chunks()
    folded = [
        split_lines(tokeniser.fold(joined_lines(forms[first : first + BATCH])))
        for first in range(1, len(forms), BATCH)
    ]
    encoded = pa.concat_arrays([pa.array([END], TEXT), *folded, pa.array([START], TEXT)]).dictionary_encode()
    codes, words = encoded.indices.to_numpy(), encoded.dictionary
    counts = np.bincount(codes[:-1], totals["count"].to_numpy(), len(words)).astype(np.int64)
    kept = counts >= min_count
    kept[codes[[0, -1]]] = True
    ranked = np.flatnonzero(kept)[pc.sort_indices(words.filter(kept)).to_numpy()]
    words, ranked = words.take(ranked), np.append(ranked, np.flatnonzero(~kept))
    ranks = np.empty(len(ranked), np.uint32)
    ranks[ranked] = np.arange(len(ranked))
    ids = ranks[codes]
    usual = (
        _usual_forms(totals, ids[:-1], words)
        if tokeniser is WORD
        else pa.repeat(pa.scalar("", TEXT), len(words))
    )
    return Vocabulary(ids[:-1], counts[ranked], words, usual, start=int(ids[-1]), end=int(ids[0]))


def _usual_forms(totals: pa.Table, ids: Array, words: pa.Array) -> pa.Array:
    """A word's commonest form inside sentences, or else anywhere. Lower case wins a tie, as it sorts last."""
    forms, inside = totals["form"].combine_chunks(), totals["inside"].to_numpy()
    best = np.flatnonzero(ids < len(words))[1:]
    for votes in (inside, totals["count"].to_numpy()):
        most = np.zeros(len(words), np.int64)
        np.maximum.at(most, ids[best], votes[best])
        best = best[votes[best] == most[ids[best]]]
    tied = pa.table({"id": ids[best], "form": forms.take(best)})
    best = best[pc.sort_indices(tied, [("id", "ascending"), ("form", "descending")]).to_numpy()]
    best = best[changes(ids[best])]
    best = best[pc.not_equal(forms.take(best), words.take(ids[best])).to_numpy(zero_copy_only=False)]
    is_usual = inside[best] > 0
    is_usual[~is_usual] = list(map(prose.owns_its_capitals, forms.take(best[~is_usual]).to_pylist()))
    rows = np.full(len(words), -1)
    rows[ids[best[is_usual]]] = best[is_usual]
    return forms.take(pa.array(rows, mask=rows < 0)).fill_null("")
