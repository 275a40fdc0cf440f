"""In: candidate n-grams, and which of them to keep. Out: the trie of the pruned model.

The n-grams that stay keep their counts, and their contexts keep their totals. What is dropped goes to its
context's back-off weight. Kneser-Ney takes a repeated n-gram's repeats away from the shorter one that it ends
with, so dropping it gives them back, as in revised Kneser pruning (Siivola, Hirsimäki and Virpioja, 2007).
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ngramdb.arrays import TEXT, Array
from ngramdb.export import candidates
from ngramdb.export.candidates import Level
from ngramdb.index.index import Index
from ngramdb.index.rows import strings_of, words_of
from ngramdb.ingest.chunks import Chunk, CountedTrie
from ngramdb.jobs.scratch import Scratch

#: The column of leaves is wide enough for this share of them. The others are listed, as contexts are.
_LEAVES_HELD = 0.9


class Cutter:
    """Cuts one set of candidates in many ways."""

    def __init__(self, index: Index, levels: Sequence[Level], scratch: Scratch) -> None:
        self._levels, self._scratch = levels, scratch
        self._words, self._forms = words_of(index).cast(TEXT), strings_of(index, "form").cast(TEXT)
        self._forms_after, self._pairs = _forms_after(index, levels, self._words)
        forms = strings_of(index, "abbreviation").cast(TEXT)
        self._abbreviations, self._abbreviated = pa.table({"form": forms}), _ids(index, forms.to_pylist())

    def trie(self, kept: Sequence[Array], keeps_capitals: Array) -> CountedTrie:
        """`kept` has a flag for each n-gram of each level, and `keeps_capitals` one for each 2-gram."""
        places = [np.flatnonzero(flags) for flags in kept]
        new_ids = kept[1].cumsum() - 1
        chunks: list[list[Chunk]] = []
        below: dict[str, Array] = {}
        leaf_widths = {}
        for n in reversed(range(len(places))):
            below = self._columns(n, places, below) | {"words": new_ids[self._levels[n].words[places[n]]]}
            chunks.insert(0, [Chunk.save(self._scratch, f"level-{n}", below)])
            leaves = below["counts"][below["fanout"] == 0] if "fanout" in below else below["counts"]
            if n and len(leaves):
                leaf_widths[n] = max(1, int(np.quantile(leaves, _LEAVES_HELD) - 1).bit_length())
        return CountedTrie(
            self._words.take(places[1]),
            self._forms.take(places[1]),
            chunks,
            np.empty(0),
            self._forms_after.filter(np.append(keeps_capitals, False)[self._pairs]),
            self._abbreviations.filter(np.append(kept[1], False)[self._abbreviated]),
            leaf_widths,
            has_rankings=False,
        )

    def _columns(self, n: int, places: Sequence[Array], below: dict[str, Array]) -> dict[str, Array]:
        level, own = self._levels[n], places[n]
        counts = level.counts[own]
        if not below:
            return {"counts": counts}
        children, longer = self._levels[n + 1], places[n + 1]

        def summed(owners: Array, values: Array | None = None) -> Array:
            return np.bincount(owners + 1, values, len(level) + 1).take(own + 1).astype(np.int64)

        parents, suffixes = children.parents[longer], children.suffixes[longer]
        fanout = summed(parents)
        # A context with no next word left is never used. With no total, it shares its row with many others.
        lost = (level.totals[own] - summed(parents, below["counts"])) * (fanout > 0)
        repeats = summed(suffixes, (below["counts"] - 1).clip(0))
        weights = np.minimum(counts, np.maximum(counts - repeats, 1))
        return {
            "counts": counts,
            "weights": weights,
            "fanout": fanout,
            "lost_count": lost,
            "lost_weight": lost,
        }


def _ids(index: Index, forms: Sequence[str]) -> Array:
    return np.array([index.vocabulary.id(index.reader.fold(form)) for form in forms], np.int32)


def _forms_after(index: Index, levels: Sequence[Level], words: pa.Array) -> tuple[pa.Table, Array]:
    """The forms that words take after other forms, and the place of each one's 2-gram, or -1."""
    pairs = [pair.partition(" ") for pair in strings_of(index, "pair").to_pylist()]
    seconds, context_forms = np.asarray(index.column("pair_words")), [pair[0] for pair in pairs]
    columns = {
        "next_word": words.take(seconds),
        "context_form": pa.array(context_forms, TEXT),
        "form": pa.array([pair[2] for pair in pairs], TEXT),
    }
    if index.order == 1:
        return pa.table(columns), np.full(len(pairs), -1)
    return pa.table(columns), candidates.find(levels, 2, _ids(index, context_forms), seconds)
