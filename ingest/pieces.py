"""Tokenising many records at once, while the tokeniser sees as little of them as possible.

No token spans white space, so each distinct piece between spaces is dealt with once. Most pieces are
plain words with marks around them. Those are cut apart, and only the distinct runs of marks, and the
pieces that are anything else, go through the tokeniser.
"""

from functools import cache
from string import ascii_letters
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb import arrays
from ngramdb.arrays import TEXT, Array
from ngramdb.kernel import pieces as kernel
from ngramdb.text.markers import BREAK
from ngramdb.text.tokenisers import MAX_TOKEN, Tokeniser

#: Marks that a tokeniser must treat alike beside any letters. `_kinds` asks it how it treats them.
MARKS = ",;!?\"()[]*'-_“”—"
#: Likewise, but only at the end of a piece: inside one, they may belong to an address or to initials.
STOPS = ".:"

#: The first hash table that is tried has room for the distinct pieces of a usual block.
_FIRST_TABLE_BITS = 18


class Lists(NamedTuple):
    """List i has the items from offsets[i] to offsets[i + 1]."""

    items: Array
    offsets: Array

    def expanded(self, inner: "Lists") -> "Lists":
        """These lists, with each item replaced by the items of the inner list that has its number."""
        offsets = np.empty_like(self.offsets)
        kernel.expanded_offsets(self.items.data, self.offsets.data, inner.offsets.data, offsets.data)
        items = np.empty(offsets[-1], np.int32)
        kernel.expand(self.items.data, inner.items.data, inner.offsets.data, items.data)
        return Lists(items, offsets)


def split(records: pa.Array, tokeniser: Tokeniser) -> tuple[pa.Array, Lists, Array]:
    """The distinct forms with BREAK first, each record's tokens as ids into them, and whether each token is
    *tight*: in one piece with the token before it."""
    text, lines = _bytes(records)
    edges, offsets = np.empty(len(text) + len(lines), np.int32), np.empty(len(lines), np.int32)
    kernel.cut_at_spaces(text.data, lines.data, edges.data, offsets.data)
    pieces = edges[: 2 * offsets[-1]].reshape(-1, 2)
    numbers, firsts = _numbered(text, pieces)
    forms, tokens = _split_pieces(text, pieces[firsts], tokeniser)
    flagged = tokens.items << 1 | 1  # the flag rides in the lowest bit
    flagged[tokens.offsets[:-1][np.diff(tokens.offsets) > 0]] -= 1
    items, offsets = Lists(numbers, offsets).expanded(Lists(flagged, tokens.offsets))
    is_tight = (items.astype(np.uint8) & 1).view(bool)
    items >>= 1
    return forms, Lists(items, offsets), is_tight


def split_lines(text: str) -> pa.Array:
    return pc.split_pattern(pa.array([text], TEXT), BREAK).flatten()


def joined_lines(lines: pa.Array) -> str:
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    text: str = pc.binary_join(whole, pa.scalar(BREAK, TEXT))[0].as_py()
    return text


def _bytes(records: pa.Array) -> tuple[Array, Array]:
    """The records' text, padded as the kernel needs it, and their offsets in it."""
    _, offsets, data = records.cast(TEXT).buffers()
    lines = np.frombuffer(offsets, np.int64)[records.offset :][: len(records) + 1]
    size = lines[-1] - lines[0]
    padding = np.zeros(16 - size % 8, np.uint8)
    return np.concatenate([np.frombuffer(data, np.uint8)[lines[0] : lines[-1]], padding]), lines - lines[0]


def _numbered(text: Array, spans: Array) -> tuple[Array, Array]:
    """A number for each span, the same for equal ones, and the first span that has each number."""
    eights = text.view("<u8").astype(np.uint64, copy=False)
    numbers, batch = np.empty(len(spans), np.int32), np.empty(3 * 256, np.uint64)
    bits = min(len(spans).bit_length() + 1, _FIRST_TABLE_BITS)
    while True:
        slots, firsts = np.zeros(2 << bits, np.uint64), np.empty(1 << bits - 1, np.int32)
        found = kernel.number_spans(
            eights.data, spans.ravel().data, bits, slots.data, batch.data, numbers.data, firsts.data
        )
        if found >= 0:
            return numbers, firsts[:found]
        bits += 2


def _split_pieces(text: Array, pieces: Array, tokeniser: Tokeniser) -> tuple[pa.Array, Lists]:
    """The distinct forms, and each piece's tokens."""
    most = int(np.minimum(pieces[:, 1] - pieces[:, 0], MAX_TOKEN).sum())
    spans, is_word = np.empty((most, 2), np.int32), np.empty(most, np.uint8)
    offsets = np.empty(len(pieces) + 1, np.int32)
    kinds = _kinds(tokeniser)
    kernel.cut_at_marks(
        text.data, pieces.ravel().data, kinds.data, MAX_TOKEN, spans.ravel().data, is_word.data, offsets.data
    )
    numbers, firsts = _numbered(text, spans[: offsets[-1]])
    forms, tokens = _split_spans(text, spans[firsts], is_word[firsts].view(bool), tokeniser)
    return forms, Lists(numbers, offsets).expanded(tokens)


def _split_spans(text: Array, spans: Array, is_word: Array, tokeniser: Tokeniser) -> tuple[pa.Array, Lists]:
    """The distinct forms, and each span's tokens. A word is its own one token."""
    words, others = _strings(text, spans[is_word]), _strings(text, spans[~is_word])
    parted = pa.array(tokeniser.split(f"{BREAK}{joined_lines(others)}{BREAK}"), TEXT)
    forms = pa.concat_arrays([parted, words]).dictionary_encode()
    ids = forms.indices.to_numpy()
    breaks = np.flatnonzero(ids == 0)

    starts, sizes = np.empty(len(spans), np.int64), np.ones(len(spans), np.int64)
    starts[is_word] = np.arange(len(parted), len(ids))
    starts[~is_word], sizes[~is_word] = breaks[: len(others)] + 1, np.diff(breaks)[: len(others)] - 1
    offsets = np.append(0, sizes.cumsum()).astype(np.int32)
    return forms.dictionary, Lists(ids[arrays.spans(starts, sizes)], offsets)


def _strings(text: Array, spans: Array) -> pa.Array:
    """The text of spans that are in order."""
    edges = np.append(np.int64(0), spans)
    with_gaps = pa.Array.from_buffers(TEXT, spans.size, [None, pa.py_buffer(edges), pa.py_buffer(text)])
    return with_gaps.take(np.arange(1, spans.size, 2))


@cache
def _kinds(tokeniser: Tokeniser) -> Array:
    """Each code point's kind, as the tokeniser shows it by example."""
    kinds = np.full(kernel.CODE_POINTS, kernel.OTHER, np.uint8)
    for char in ascii_letters + MARKS + STOPS:
        around, between = f"{char}ab{char}{char}cd{char}", f"ab{char}cd"
        one, two = tokeniser.split(char), tokeniser.split(2 * char)
        if tokeniser.split(around) == [around]:
            kinds[ord(char)] = kernel.LETTER
        elif tokeniser.split(around) != [*one, "ab", *two, "cd", *one]:
            continue
        elif char in STOPS:
            kinds[ord(char)] = kernel.STOP
        elif tokeniser.split(between) == [between]:
            kinds[ord(char)] = kernel.JOINER
        elif tokeniser.split(between) == ["ab", *one, "cd"]:
            kinds[ord(char)] = kernel.SEPARATOR
    return kinds
