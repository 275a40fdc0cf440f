"""In: candidate n-grams. Out: those that must not leave the store, however much they would add.

They are under their order's --min-count, or hold a private string, or what the user has blocked.
"""

from collections.abc import Sequence

import numpy as np

from ngramdb.arrays import Array
from ngramdb.export import candidates, private
from ngramdb.export.blocked import OwnBlocks
from ngramdb.export.candidates import Level
from ngramdb.export.formats import Request
from ngramdb.index.index import Index
from ngramdb.index.rows import words_of
from ngramdb.model.predictor import Predictor
from ngramdb.text.filter import key
from ngramdb.text.private import is_part_of_number


def withheld(predictor: Predictor, levels: Sequence[Level], request: Request) -> list[Array]:
    """A flag for each n-gram of each level. With the filter off, nothing counts as blocked.

    The levels hold all that reach the lowest --min-count, as rare long n-grams show which pairs are private.
    """
    index = predictor.index
    flags = [np.zeros(len(level), bool) for level in levels]
    for n, level in enumerate(levels[2:], 2):
        flags[n] |= (level.counts > 0) & (level.counts < request.min_count.at(n))
    if not index.tokeniser.is_spaced:
        return flags
    ids = np.flatnonzero(_are_used(levels))
    words = dict(zip(ids.tolist(), words_of(index).take(ids).to_pylist(), strict=True))
    for marker in (index.vocabulary.start, index.vocabulary.end):
        words.pop(marker, None)
    if not request.keep_private:
        _flag_private(index, levels, words, flags)
    _flag_blocked(OwnBlocks(predictor.allowed(request.filter).filter), levels, words, flags)
    for n, each in enumerate(levels[2:], 2):
        flags[n] |= flags[1][each.words] | flags[n - 1][each.parents]
        flags[n] |= np.append(flags[n - 1], False)[each.suffixes]
    return flags


def _are_used(levels: Sequence[Level]) -> Array:
    used: Array = levels[1].counts > 0
    for n, level in enumerate(levels[2:], 2):
        used[level.words] = True
        if n == 2:
            used[level.parents] = True
    return used


def _flag_private(index: Index, levels: Sequence[Level], words: dict[int, str], flags: list[Array]) -> None:
    ids = {word: at for at, word in words.items() if not word.isalpha()}
    counts = {word: index.trie.count([at]) for word, at in ids.items()}
    is_part = np.zeros(len(levels[1]), bool)
    is_part[[at for word, at in ids.items() if is_part_of_number(word)]] = True
    numeric, is_numeric = {}, is_part
    for n, level in enumerate(levels[2:], 2):
        is_numeric = is_numeric[level.parents] & is_part[level.words]
        places = np.flatnonzero(is_numeric)
        for gram, count in zip(candidates.grams(levels, n, places), level.counts[places], strict=True):
            numeric[tuple(words[at] for at in gram)] = int(count)
    private_words, pairs = private.words_and_pairs(counts, numeric, index.order)
    flags[1][[ids[word] for word in private_words]] = True
    keys = [ids[first] << 32 | ids[second] for first, second in pairs]
    for n, level in enumerate(levels[2:], 2):
        places = np.flatnonzero(is_part[level.words])
        before = levels[n - 1].words[level.parents[places]]
        flags[n][places] |= np.isin(candidates.keys(before, level.words[places]), keys)


def _flag_blocked(own: OwnBlocks, levels: Sequence[Level], words: dict[int, str], flags: list[Array]) -> None:
    flags[1][[at for at, word in words.items() if own.blocks(word)]] = True
    last_words = {phrase[-1] for phrase in own.phrases}
    ends_phrase = np.zeros(len(levels[1]), bool)
    ends_phrase[[at for at, word in words.items() if last_words and key(word) in last_words]] = True
    for n, level in enumerate(levels[2:], 2):
        places = np.flatnonzero(ends_phrase[level.words])
        for place, gram in zip(places, candidates.grams(levels, n, places), strict=True):
            flags[n][place] |= tuple(key(words.get(at, "")) for at in gram) in own.phrases
