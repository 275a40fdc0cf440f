"""In: every token block. Out: the words in string order, with their counts and their usual forms."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.ingest import tokenise
from ngramdb.jobs.workers import Scratch
from ngramdb.text import prose
from ngramdb.text.markers import BREAK, END, START
from ngramdb.text.tokenisers import WORD, Tokeniser

#: The distance between the pairs of tokens that are sampled to balance the parts.
STRIDE = 1021

_NO_FORMS = pa.table({"form": pa.array([BREAK], TEXT), "count": [0], "inside": [0]})


@dataclass(frozen=True)
class BlockStats:
    """What the later stages need to know of a block without reading it."""

    name: str
    size: int
    head: pa.Array  # its first forms
    last: pa.Array  # its last form
    pairs: pa.Array  # sampled pairs of neighbouring forms, end to end
    forms: pa.Table  # form, count, and how often it stands inside a sentence


@dataclass(frozen=True)
class Vocabulary:
    """Ids below `len(words)` are the words that pruning keeps. The pruned ones are numbered after them."""

    ids: pa.Table  # form, id. BREAK has the id of END
    counts: Array  # by id
    words: pa.Array
    usual: pa.Array  # each word's usual form, or '' where that is the word itself
    start: int
    end: int


def ids_of(forms: pa.Array, ids: pa.Table) -> Array:
    found: Array = ids["id"].to_numpy()[pc.index_in(forms, ids["form"]).to_numpy()]
    return found


def survey(scratch: Scratch, order: int, name: str) -> BlockStats:
    forms, ids = tokenise.load(scratch, name)
    ids = ids.astype(np.intp)
    counts = np.bincount(ids, minlength=len(forms))
    inside = counts - np.bincount(ids[_may_open_sentence(forms, ids)], minlength=len(forms))
    sampled = np.arange(0, len(ids) - 1, STRIDE)
    return BlockStats(
        name,
        len(ids),
        head=forms.take(ids[:order]),
        last=forms.take(ids[-1:]),
        pairs=forms.take(np.column_stack([ids[sampled], ids[sampled + 1]]).ravel()),
        forms=pa.table({"form": forms, "count": counts, "inside": inside}),
    )


def _may_open_sentence(forms: pa.Array, ids: Array) -> Array:
    """Where a capital says nothing about the word: after most marks, but not after `Dr.`."""
    marks = pc.invert(pc.match_substring_regex(forms, r"^[\pL\pN,;]")).to_numpy(zero_copy_only=False)
    places = np.flatnonzero(marks[ids[:-1]])
    after_stop = ids[places] == pc.index(forms, ".").as_py()
    before = ids[places - 1]
    candidates = np.unique(before[after_stop])
    shortened = np.zeros(len(forms), bool)
    shortened[candidates] = list(map(prose.is_abbreviation, forms.take(candidates).to_pylist()))
    opens: Array = places[~(after_stop & shortened[before])] + 1
    return opens


def merge(
    surveys: Iterable[BlockStats], tokeniser: Tokeniser, min_count: int
) -> tuple[Vocabulary, list[BlockStats]]:
    """The vocabulary, and the surveys without the lists of forms that went into it."""
    tables, seen = [_NO_FORMS], []
    for each in surveys:
        tables.append(each.forms)
        seen.append(replace(each, forms=None))
        if sum(map(len, tables[1:])) > max(len(tables[0]), 500_000):
            tables = [_summed(tables)]
    return _numbered(_summed(tables), tokeniser, min_count), seen


def _summed(tables: list[pa.Table]) -> pa.Table:
    joined = pa.concat_tables(tables)
    forms = joined["form"].combine_chunks().dictionary_encode()
    codes = forms.indices.to_numpy()
    sums = {
        name: np.bincount(codes, joined[name].to_numpy()).astype(np.int64) for name in ("count", "inside")
    }
    return pa.table({"form": forms.dictionary, **sums})


def _numbered(table: pa.Table, tokeniser: Tokeniser, min_count: int) -> Vocabulary:
    """Row 0 of the table is BREAK, which stands for END. START joins it, with no count."""
    forms = table["form"].combine_chunks()
    folded = pa.array([END, *map(tokeniser.fold, forms[1:].to_pylist()), START], TEXT).dictionary_encode()
    codes, words = folded.indices.to_numpy(), folded.dictionary
    count, inside = table["count"].to_numpy(), table["inside"].to_numpy()
    counts = np.bincount(codes[:-1], count, len(words)).astype(np.int64)
    kept = counts >= min_count
    kept[codes[[0, -1]]] = True
    ranked = pc.sort_indices(words).to_numpy()
    ranked = np.concatenate([ranked[kept[ranked]], ranked[~kept[ranked]]])
    numbers = np.empty(len(words), np.uint32)
    numbers[ranked] = np.arange(len(words))
    ids, words = numbers[codes], words.take(ranked[: kept.sum()])
    usual = _usual_forms(forms, ids[:-1], count, inside, words) if tokeniser is WORD else [""] * len(words)
    table = pa.table({"form": forms, "id": ids[:-1]})
    return Vocabulary(
        table, counts[ranked], words, pa.array(usual, TEXT), start=int(ids[-1]), end=int(ids[0])
    )


def _usual_forms(forms: pa.Array, ids: Array, count: Array, inside: Array, words: pa.Array) -> list[str]:
    """A word's commonest form inside sentences. Lower case wins a tie, as it sorts last."""
    votes = pa.table({"id": ids, "inside": inside, "count": count, "form": forms})
    ranked = pc.sort_indices(
        votes, [("id", "ascending"), *((name, "descending") for name in votes.column_names[1:])]
    )
    ranked = ranked.to_numpy()
    best = ranked[np.diff(ids[ranked], prepend=-1) != 0]
    best = best[(ids[best] < len(words)) & (best != 0)]
    best = best[pc.not_equal(forms.take(best), words.take(ids[best])).to_numpy(zero_copy_only=False)]
    usual = [""] * len(words)
    for word, form, seen in zip(
        ids[best].tolist(), forms.take(best).to_pylist(), inside[best].tolist(), strict=True
    ):
        if seen or prose.owns_its_capitals(form):
            usual[word] = form
    return usual
