"""In: the rows of a list of n-grams, or of an export. Out: a list block, as the store keeps it.

Its format is permanent: a zstd Arrow IPC stream with a row for each n-gram. `ngram` lists its forms, from a
dictionary whose first entry is BREAK, and `count` is its count. BREAK stands for END as an n-gram's last
token, and for START before that.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array, narrow, spans
from ngramdb.errors import NgramdbError
from ngramdb.ingest.pieces import joined_lines, split_lines
from ngramdb.ingest.scan import split_contexts
from ngramdb.options import MAX_ORDER
from ngramdb.text.markers import BREAK, END, START, unescape
from ngramdb.text.tokenisers import Tokeniser

#: Gives the distinct forms of some texts with BREAK first, their tokens, and each text's length.
Split = Callable[[pa.Array], tuple[pa.Array, Array, Array]]

_UNKNOWN = "<unk>"


class Ngrams(NamedTuple):
    forms: pa.Array
    tokens: Array  # of every n-gram, end to end
    lengths: Array
    counts: Array


def is_list(block: pa.Table) -> bool:
    return "ngram" in block.column_names


def columns(block: pa.Table) -> Ngrams:
    lists = block["ngram"].chunk(0)
    tokens, lengths = lists.flatten(), np.diff(lists.offsets.to_numpy())
    counts = block["count"].to_numpy().astype(np.int64)
    return Ngrams(tokens.dictionary, tokens.indices.to_numpy(), lengths, counts)


def as_table(rows: pa.Table, tokeniser: Tokeniser, split: Split) -> pa.Table:
    """Forms that no n-gram is left with do not reach the store."""
    forms, tokens, lengths, counts = (
        _from_list(rows, tokeniser, split) if "ngram" in rows.column_names else _from_export(rows, tokeniser)
    )
    used = np.zeros(len(forms), bool)
    used[0] = used[tokens] = True
    spelt = pa.DictionaryArray.from_arrays(narrow(used.cumsum() - 1)[tokens], forms.filter(used))
    lists = pa.ListArray.from_arrays(np.append(0, lengths.cumsum()).astype(np.int32), spelt)
    return pa.table({"ngram": lists, "count": narrow(counts)})


def _from_list(rows: pa.Table, tokeniser: Tokeniser, split: Split) -> Ngrams:
    """A list's word may be several tokens, as `Mr.` is. So a row stands for each n-gram that starts in its
    first word and ends in its last, which gives the counts of the text that the list was made from."""
    texts, counts = pc.utf8_trim_whitespace(rows["ngram"].combine_chunks()), rows["count"].to_numpy()
    lists = pc.utf8_split_whitespace(texts) if tokeniser.is_spaced else pc.split_pattern(texts, BREAK)
    words, lengths = lists.flatten().dictionary_encode(), np.diff(lists.offsets.to_numpy())
    distinct, numbers = words.dictionary, words.indices.to_numpy()
    is_start, is_end, is_unknown = (_is(pc.ascii_lower(distinct), each) for each in (START, END, _UNKNOWN))
    is_marker = is_start | is_end
    forms, ids, sizes = split(pc.if_else(is_marker, "", distinct))
    ids, sizes = np.insert(ids, sizes.cumsum()[is_marker], 0), sizes + is_marker
    tokens = ids[spans((sizes.cumsum() - sizes)[numbers], sizes[numbers])]

    # The tokens of word i of all the rows run from edges[i] to edges[i + 1].
    edges, stops = np.append(0, sizes[numbers].cumsum()), lengths.cumsum()
    is_kept = _are_possible(lengths, is_start[numbers], is_end[numbers], is_unknown[numbers])
    firsts, stops, counts = (stops - lengths)[is_kept], stops[is_kept], counts[is_kept]
    choices = edges[firsts + 1] - edges[firsts]
    starts, stops, counts = spans(edges[firsts], choices), stops.repeat(choices), counts.repeat(choices)
    shortest = (edges[stops - 1] + 1 - starts).clip(1)
    choices = ((edges[stops] - starts).clip(max=MAX_ORDER) + 1 - shortest).clip(0)
    lengths = spans(shortest, choices)
    return Ngrams(forms, tokens[spans(starts.repeat(choices), lengths)], lengths, counts.repeat(choices))


def _from_export(rows: pa.Table, tokeniser: Tokeniser) -> Ngrams:
    """An export's tokens are taken as they are."""
    contexts = rows["context"].combine_chunks()
    lengths = split_contexts(contexts, tokeniser, 1)[0].to_numpy().astype(np.int64) + 1
    if lengths.max(initial=0) > MAX_ORDER or pc.any(pc.not_equal(rows["n"], lengths)).as_py():
        raise _other_tokens(tokeniser)
    spelt, places, stops = [rows["next_word"].combine_chunks()], [lengths.cumsum() - 1], lengths.cumsum()
    for n in np.unique(lengths).tolist():
        chosen = lengths == n
        spelt.append(split_contexts(contexts.filter(chosen), tokeniser, n - 1)[1])
        places.append(spans(stops[chosen] - n, lengths[chosen] - 1))
    words = pa.concat_arrays([pa.array([END, START], TEXT), *spelt]).dictionary_encode()
    numbers = np.empty(len(words) - 2, np.int32)
    numbers[np.concatenate(places)] = words.indices.to_numpy()[2:]
    is_kept = _are_possible(lengths, numbers == 1, numbers == 0, np.zeros(len(numbers), bool))
    tokens = (numbers[is_kept.repeat(lengths)] - 1).clip(0)
    forms = pa.concat_arrays([pa.array([BREAK], TEXT), _forms_of(words.dictionary[2:], tokeniser)])
    return Ngrams(forms, tokens, lengths[is_kept], rows["count"].to_numpy()[is_kept])


def _forms_of(words: pa.Array, tokeniser: Tokeniser) -> pa.Array:
    """The forms that fold into a table's words."""
    if not len(words):
        return words
    text = joined_lines(words)
    forms = unescape(text)
    misfit = r"^$|[ \n]" if tokeniser.is_spaced else r"(?s)^$|\n|.."
    if tokeniser.fold(forms) != text or pc.any(pc.match_substring_regex(words, misfit)).as_py():
        raise _other_tokens(tokeniser)
    return split_lines(forms)


def _other_tokens(tokeniser: Tokeniser) -> NgramdbError:
    return NgramdbError(
        f"the exported counts are not of {tokeniser.name} tokens; "
        "ingest them into a new store, with the --tokens of the store that they came from"
    )


def _is(words: pa.Array, word: str) -> Array:
    found: Array = pc.equal(words, word).to_numpy(zero_copy_only=False)
    return found


def _are_possible(lengths: Array, is_start: Array, is_end: Array, is_unknown: Array) -> Array:
    """Whether each row could be an n-gram of a record: START only opens one, and END only closes one."""
    stops, is_wrong = lengths.cumsum(), is_start | is_end | is_unknown
    is_wrong[stops - lengths] &= ~is_start[stops - lengths]
    is_wrong[stops - 1] = (is_start | is_unknown)[stops - 1]
    possible: Array = np.diff(np.append(0, is_wrong.cumsum())[np.append(0, stops)]) == 0
    return possible
