"""In: token blocks, and then a part's 2-grams. Out: the forms that words take after other forms.

Only the pairs in which a form is unusual are counted here, which are about one in ten. The rest of a
2-gram's count is of two usual forms. The pairs go to the parts that count their 2-grams.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.ingest.sorting import changes, sort_order
from ngramdb.ingest.vocabulary import CountedWords
from ngramdb.kernel import forms as kernel

#: A pair of words, and their forms by number. A usual form has the number 0.
PAIR = np.dtype(
    [(name, np.uint32) for name in ("context", "next_word", "context_form", "form", "count", "deficit")]
)
FORMS_AFTER = pa.schema(dict.fromkeys(("context", "next_word", "context_form", "form"), TEXT))

#: How the word is written elsewhere counts for as much as this many uses after the form.
_PRIOR = 1.5
_MOST_IN_A_PAIR = 2**32 - 1


def unusual_pairs(tokens: Array, numbers: Array, kinds: Array) -> Array:
    """A block's pairs that have an unusual form, as first number << 32 | second number."""
    pairs = np.empty(len(tokens), np.uint64)
    return pairs[: kernel.find_unusual_pairs(tokens.data, numbers.data, kinds.data, pairs.data)].copy()


def counted(pairs: Array, ids: Array, kinds: Array, deficits: Array) -> Array:
    """A PAIR for each distinct one."""
    pairs.sort()
    rows: Array = np.empty((int(np.count_nonzero(changes(pairs))), PAIR.itemsize // 4), np.uint32)
    kernel.count_pairs(pairs.data, ids.data, kinds.data, deficits.data, rows.ravel().data)
    return rows.view(PAIR).ravel()


def weighted_pairs(tokens: Array, times: Array, numbers: Array, kinds: Array) -> tuple[Array, Array]:
    """The `unusual_pairs` of tokens that count several times, and how often each pair does."""
    places = np.arange(len(tokens), dtype=np.int32)
    seconds = unusual_pairs(places, places, kinds[tokens]).astype(np.uint32)
    pairs = word_pairs(numbers[tokens[seconds - 1]], numbers[tokens[seconds]].astype(np.uint32))
    return pairs, times[seconds]


def counted_by_weight(pairs: Array, times: Array, ids: Array, kinds: Array, deficits: Array) -> Array:
    """As `counted`. A count too great for one PAIR is shared among several."""
    order = pairs.argsort()
    sums = np.add.reduceat(times[order], np.flatnonzero(changes(pairs[order])))
    full, rest = np.divmod(sums, _MOST_IN_A_PAIR)
    rows = counted(pairs, ids, kinds, deficits)
    rows["count"] = _MOST_IN_A_PAIR
    rows = rows.repeat(full + 1)
    rows["count"][(full + 1).cumsum() - 1] = rest
    return rows


def word_pairs(firsts: Array, seconds: Array) -> Array:
    keys: Array = firsts.astype(np.uint64) << 32 | seconds
    return keys


def choose(pairs: Array, grams: Array, counts: Array, min_count: int) -> Array:
    """For each context form and word, the PAIR of the likeliest form, if that is not the usual one.

    `grams` has the part's 2-grams in order, as `word_pairs` gives them, and `counts` has their counts.
    """
    order = sort_order([pairs[name] for name in ("context", "next_word", "context_form", "form")])
    rows, chosen = pairs.take(order).view(np.uint32), np.empty(len(pairs), PAIR)
    found = kernel.choose_forms(
        rows.data, grams.data, counts.data, min_count, _PRIOR, chosen.view(np.uint32).data
    )
    return chosen[:found].copy()


def table(vocabulary: CountedWords, chosen: Sequence[Array]) -> pa.Table:
    """The rows of `ngramdb_forms_after`."""
    pairs = np.concatenate([np.empty(0, PAIR), *chosen])
    if vocabulary.forms is None or not len(pairs):
        return FORMS_AFTER.empty_table()
    columns = {name: pairs[name].copy() for name in FORMS_AFTER.names}
    context, usual = vocabulary.words.take(columns["context"]), vocabulary.usual.take(columns["context"])
    spellings = vocabulary.forms.spellings
    context_form = pc.if_else(
        columns["context_form"] > 0,
        spellings.take(columns["context_form"]),
        pc.if_else(pc.equal(usual, ""), context, usual),
    )
    found = [
        context,
        vocabulary.words.take(columns["next_word"]),
        context_form,
        spellings.take(columns["form"]),
    ]
    return pa.table(found, schema=FORMS_AFTER)
