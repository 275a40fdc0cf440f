"""In: every form, with its counts and its word. Out: each word's usual form, and the kind of each form."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.ingest.sorting import changes
from ngramdb.kernel import forms as kernel
from ngramdb.text import prose

#: Turkish has over half as many words with ı as with i. A few names in another language do not come close.
_DOTLESS_SHARE = 1 / 6
#: An abbreviation is no longer than this, and has a full stop after it so often, and in such a share of uses.
_LONGEST_ABBREVIATION = 7
_FEWEST_STOPS = 3
_STOPPED_SHARE = 0.25


@dataclass(frozen=True)
class Forms:
    """Columns by the number of a form."""

    spellings: pa.Array
    kinds: Array  # the bits of `kernel.forms`
    #: In percent of its word's uses inside sentences, how far it is behind the usual form.
    deficits: Array


def _holds(test: pa.Array) -> Array:
    found: Array = test.to_numpy(zero_copy_only=False)
    return found


def are_marks(forms: pa.Array) -> Array:
    """Whether a sentence may open after each form."""
    is_mark = ~_holds(pc.ascii_is_alnum(forms))  # spares most forms the pattern
    is_mark[is_mark] = pc.invert(pc.match_substring_regex(forms.filter(is_mark), r"^[\pL\pN,;]"))
    return is_mark


def has_dotless_i(words: pa.Array, counts: Array) -> bool:
    """Whether a corpus is in a language where the capital of i is İ, and that of ı is I."""
    dotless = counts[_holds(pc.match_substring(words, "ı"))].sum()
    return bool(dotless and dotless >= _DOTLESS_SHARE * counts[_holds(pc.match_substring(words, "i"))].sum())


def describe(totals: pa.Table, ids: Array, words: pa.Array, is_turkic: bool) -> tuple[pa.Array, Forms]:
    """Each word's usual form, or '' where that is the word itself, and what is known of each form."""
    forms, inside = totals["form"].combine_chunks(), totals["inside"].to_numpy()
    initials = pc.utf8_slice_codeunits(forms, 0, 1)
    is_upper, is_lower = _holds(pc.utf8_is_upper(initials)), _holds(pc.utf8_is_lower(initials))
    is_plain = _holds(pc.equal(forms, words.take(ids)))
    rows = _usual_rows(totals, ids, len(words), is_plain, is_turkic)
    usual_rows = rows[ids]
    is_unusual = np.where(usual_rows < 0, ~is_plain, usual_rows != np.arange(len(ids)))
    is_unusual[0] = False

    uses = np.bincount(ids, inside, len(words))[ids]
    usual_uses = np.bincount(ids, inside * ~is_unusual, len(words))[ids]
    kinds = np.zeros(len(ids), np.uint16)
    for kind, holds in (
        (kernel.MARK, are_marks(forms)),
        (kernel.UNUSUAL, is_unusual),
        (kernel.VARIES, usual_uses < uses),
        (kernel.UPPER, is_upper),
        (kernel.LOWER, is_lower),
        (kernel.GOES_ON, is_lower | _holds(pc.utf8_is_digit(initials)) | _holds(pc.equal(forms, ","))),
        (kernel.OPENS, is_upper & ((usual_rows < 0) | ~is_upper[usual_rows] | _is_pronoun(forms))),
        (kernel.STOP, _holds(pc.equal(forms, "."))),
        (kernel.OFTEN_STOPPED, _are_often_stopped(totals)),
    ):
        kinds |= holds * np.uint16(kind)
    deficits = (100 * (usual_uses - inside) / uses.clip(1)).clip(0).astype(np.uint8)
    return forms.take(pa.array(rows, mask=rows < 0)).fill_null(""), Forms(forms, kinds, deficits)


def _is_pronoun(forms: pa.Array) -> Array:
    """`I` always has a capital, but it is no name."""
    return _holds(pc.or_(pc.equal(forms, "I"), pc.starts_with(forms, "I'")))


def _usual_rows(totals: pa.Table, ids: Array, size: int, is_plain: Array, is_turkic: bool) -> Array:
    """The row of each word's commonest form inside sentences, or else anywhere; -1 for the word itself.

    Lower case wins a tie, as it sorts last.
    """
    forms, inside = totals["form"].combine_chunks(), totals["inside"].to_numpy()
    best = np.arange(1, len(ids))
    for votes in (inside, totals["count"].to_numpy()):
        most = np.zeros(size, np.int64)
        np.maximum.at(most, ids[best], votes[best])
        best = best[votes[best] == most[ids[best]]]
    is_tied = np.bincount(ids[best])[ids[best]] > 1
    tied = best[is_tied]
    table = pa.table({"id": ids[tied], "form": forms.take(tied)})
    tied = tied[pc.sort_indices(table, [("id", "ascending"), ("form", "descending")]).to_numpy()]
    best = np.append(best[~is_tied], tied[changes(ids[tied])])
    best = best[~is_plain[best]]
    is_usual = inside[best] > 0
    # `Irmak` is counted as `irmak`, which would be misspelt in lower case and with a capital alike.
    is_usual[~is_usual] = [
        prose.owns_its_capitals(form) or (is_turkic and form[0] == "I")
        for form in forms.take(best[~is_usual]).to_pylist()
    ]
    rows = np.full(size, -1)
    rows[ids[best[is_usual]]] = best[is_usual]
    return rows


def _are_often_stopped(totals: pa.Table) -> Array:
    """The forms that could be abbreviations, or ordinal numbers as German writes them."""
    stops = totals["stopped"].to_numpy()
    rows = np.flatnonzero(stops >= _FEWEST_STOPS)
    forms = totals["form"].take(rows).cast(TEXT)
    is_short = _holds(pc.match_substring_regex(forms, rf"^\pL[\pL\pM.]{{0,{_LONGEST_ABBREVIATION - 1}}}$"))
    is_often = stops[rows] >= _STOPPED_SHARE * totals["count"].to_numpy()[rows]
    found = np.zeros(len(stops), bool)
    found[rows] = (is_short & is_often) | _holds(pc.match_substring_regex(forms, r"^\d\d?$"))
    return found
