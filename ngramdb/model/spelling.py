"""Which words a partly typed word could be, as ranges of word ids."""

from collections.abc import Iterator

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
    for at in range(len(typed)):
        stem, rest = typed[:at], typed[at:]
        span = words.starting(stem)
        if not span:
            break
        tries = {stem + rest[1:], stem + rest[1:2] + rest[0] + rest[2:]}
        for start, within in _branches(words, stem, span if at else _alphabet(words, typed[0])):
            if len(within) > 1:
                tries |= {start + rest, start + rest[1:]}
            else:  # most branches are a single word, and looking at it is quicker than searching
                word = words[within.start]
                tries |= {each for each in (start + rest, start + rest[1:]) if word.startswith(each)}
        for each in tries:
            if (first := words.rank(each)) < len(words) and words[first].startswith(each):
                found[each] = words.starting(each)
    found.pop(typed, None)
    return found


def _alphabet(words: SortedStrings, letter: str) -> range:
    """The words that start in a letter's own block of Unicode. Those of other scripts are no slip away."""
    block = ord(letter) & ~0xFF
    return range(words.rank(chr(block)), words.rank(chr(block + 0xFF)))


def _branches(words: SortedStrings, stem: str, span: range) -> Iterator[tuple[str, range]]:
    """The stem with each letter that follows it in some word, and the words that start so."""
    at = span.start + bool(span and words[span.start] == stem)
    while at < span.stop:
        start = words[at][: len(stem) + 1]
        within = range(at, max(at + 1, words.rank(start + "\U0010ffff")))
        if start[-1].isalpha() or start[-1] in "'-":
            yield start, within
        at = within.stop
