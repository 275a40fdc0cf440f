"""Which words a partly typed word could be, as ranges of word ids."""

from ngramdb.index.vocabulary import SortedStrings, Vocabulary
from ngramdb.text.prose import plain


def matches(vocabulary: Vocabulary, prefix: str) -> list[range]:
    """The words that start with the prefix, or would if its apostrophes and accents had been typed."""
    exact = vocabulary.words.starting(prefix)
    spans = [exact] if exact else []
    bare = plain(prefix)
    others = vocabulary.plain.starting(bare) if bare else ()
    if others:
        ids = vocabulary.plain_ids[others[0] : others[-1] + 1]
        if len(ids) > 200:
            import numpy as np

            ids = np.asarray(ids)
            ids = ids[(ids < exact.start) | (ids >= exact.stop)].tolist()
        for word in sorted(word for word in ids if word not in exact):
            if bare == prefix or could_be(vocabulary.words[word], prefix):
                first = spans.pop().start if spans and spans[-1].stop == word else word
                spans.append(range(first, word + 1))
    return spans


def could_be(word: str, prefix: str) -> bool:
    """Whether a word starts with the prefix, allowing for marks left out, but not for marks added."""
    typed = iter(prefix)
    wanted = next(typed, None)
    for char in word:
        if wanted is None:
            break
        if char == wanted or plain(char) == wanted:
            wanted = next(typed, None)
        elif plain(char):
            return False
    return wanted is None


def slips(words: SortedStrings, typed: str) -> dict[str, range]:
    """The prefixes one slip away that start some word: a letter missed, added, mistaken, or two swapped."""
    found: dict[str, range] = {}
    alphabet = ord(typed[0]) >> 8  # a first letter from another block of Unicode is no slip away
    for at in range(len(typed)):
        stem, rest = typed[:at], typed[at:]
        if not (span := words.starting(stem)):
            break
        tries = [(stem + rest[1:], span), (stem + rest[1:2] + rest[0] + rest[2:], span)]
        for start, within in words.branches(stem):
            if (start[-1].isalpha() or start[-1] in "'-") and (at or ord(start) >> 8 == alphabet):
                tries += (start + rest, within), (start + rest[1:], within)
        for each, within in tries:
            if matching := words.starting(each, within):
                found[each] = matching
    found.pop(typed, None)
    return found
