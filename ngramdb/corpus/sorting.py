"""In: a shard's words. Out: its suffixes in order.

libdivsufsort sorts bytes, so each word is spelt by a code of 1 to 4 of them, and common words get short ones.
Codes sort as their words do, and none starts another. So the suffixes that start at a code sort by words.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydivsufsort import divsufsort

from ngramdb.arrays import Array, slices

#: The most tokens in a shard, so that the places of its bytes fit 31 bits.
MOST_TOKENS = 2**29 - 2
#: Four bytes of code at most, each with its suffix and a bit or two.
BYTES_EACH_TOKEN = 21
#: For each length, which of four bytes a code has.
_KEPT = np.tri(5, 4, -1, bool).view(np.uint32).ravel()


def suffix_array(text: Path, first: int, size: int, form_words: Array) -> tuple[Array, Array]:
    """The suffixes of `size` tokens in a file of forms' numbers, and the place of the first for each word."""

    def pieces() -> Iterator[Array]:
        for each in slices(size):
            yield np.fromfile(text, np.int32, each.stop - each.start, offset=4 * (first + each.start))

    counts = np.zeros(form_words[-1] + 1, np.int64)
    for forms in pieces():
        np.add.at(counts, form_words.take(forms), 1)
    buckets = np.append(0, counts.cumsum())
    codes, lengths = alphabetic_code(buckets)

    spelt = np.empty(counts @ lengths, np.uint8)
    is_start, done = np.zeros(len(spelt) // 32 * 32 + 32, bool), 0
    codes, lengths = codes[form_words], lengths[form_words]
    for forms in pieces():
        own = lengths.take(forms)
        coded = codes.take(forms).view(np.uint8).compress(_KEPT.take(own).view(bool))
        spelt[done : done + len(coded)] = coded
        is_start[done + own.cumsum() - own] = True
        done += len(coded)
    starts = np.packbits(is_start, bitorder="little").view("<u4")
    del is_start
    return _of_tokens(divsufsort(spelt), starts), buckets.astype(np.int32)


def alphabetic_code(sums: Array) -> tuple[Array, Array]:
    """Each word's code, from the left of four bytes, and its length. `sums` has the count before each word.

    The words share out the range from 0 to 1 by their counts. A code is the shortest fraction, in base 256,
    that stays within its word's share whatever digits follow (after Gilbert and Moore).
    """
    low, high, total = sums[:-1], sums[1:], sums[-1]
    codes, lengths = np.zeros(len(low), ">u4"), np.zeros(len(low), np.uint8)
    for length in (4, 3, 2, 1):
        code = -((-low << 8 * length) // total)
        fits = (code + 1) * total <= high << 8 * length
        codes[fits], lengths[fits] = code[fits] << 32 - 8 * length, length
    return codes, lengths


def _of_tokens(suffixes: Array, starts: Array) -> Array:
    """The suffixes that start at a code, as the numbers of their tokens. `starts` has a bit a byte."""
    counts = np.bitwise_count(starts)
    before, done = (counts.cumsum() - counts).astype(np.int32), 0
    for each in slices(len(suffixes)):
        cells = suffixes[each] >> 5
        upto = starts.take(cells) << (~suffixes[each] & 31).view(np.uint32)  # its own bit is now the highest
        kept = np.flatnonzero(upto.view(np.int32) < 0)
        suffixes[done : done + len(kept)] = before.take(cells[kept]) + np.bitwise_count(upto[kept]) - 1
        done += len(kept)
    return suffixes[:done].view(np.int32)  # Python's memoryview cannot read the type that ctypes gave it
