"""The columns that only speed up the finding of words. An index stores them. A model file does not, since
they would outweigh its words, so they are made when it is opened."""

from collections.abc import Iterable
from math import log

from ngramdb.kernel.buffers import small_integers
from ngramdb.kernel.capitals import fill_pair_slots
from ngramdb.kernel.spelling import SpellingsBuilder
from ngramdb.kernel.vocabulary import Strings, fill_slots

#: So many of the commonest words can be offered as corrections.
_CORRECTIONS = 100_000


def word_slots(words: Strings) -> "memoryview[int]":
    slots = _empty_slots(words.size)
    fill_slots(words, slots)
    return slots


def pair_slots(pairs: Strings, words: "memoryview[int]") -> "memoryview[int]":
    slots = _empty_slots(pairs.size)
    fill_pair_slots(list(map(pairs.get, range(pairs.size))), words, slots)
    return slots


def _empty_slots(entries: int) -> "memoryview[int]":
    return small_integers(1 << (3 * entries // 2).bit_length())


def spellings(words: Strings, commonest: Iterable[tuple[int, int]], total: int) -> "memoryview[int]":
    """`commonest` has each word's id and count, greatest count first. `total` is the count of all tokens."""
    builder, added = SpellingsBuilder(), 0
    for word, count in commonest:
        if not count or added == _CORRECTIONS:
            break
        spelling = words.get(word)
        if spelling[:1].isalpha():
            builder.add(spelling, word, int(10 * log(max(total / count, 1))))
            added += 1
    return builder.compacted()
