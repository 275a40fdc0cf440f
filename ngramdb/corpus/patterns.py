"""From a pattern as it is typed to terms, one for each token. docs/searching.md has the rules."""

import re
from dataclasses import dataclass

from ngramdb.corpus.corpus import BREAK_ID, Corpus
from ngramdb.errors import UsageError
from ngramdb.text.markers import END, START, unescape

MAX_PATTERN = 1_000_000
#: The most tokens in a pattern that has a wildcard.
MAX_TERMS = 32

#: Among words, a run of stars is a token, and stands for itself.
_STAR, _CHARACTER_STAR = re.compile(r"(?<![\\*])\*(?!\*)"), re.compile(r"(?<!\\)\*")


@dataclass(slots=True)
class Pattern:
    #: Each term's word, or the first of those that it stands for. An unknown word's is -1.
    ids: list[int]
    #: For each wildcard, by its place, the end of its range of words.
    stops: dict[int, int]
    #: The places of the wildcards that stand for any word.
    anywhere: list[int]


def parse(corpus: Corpus, pattern: str) -> Pattern:
    if len(pattern) > MAX_PATTERN:
        raise UsageError(f"a pattern holds up to {MAX_PATTERN:,} characters; for a whole text, use overlap")
    if "*" in pattern or "s>" in pattern:
        parsed = _with_signs(corpus, pattern)
    else:
        parsed = Pattern(corpus.ids(corpus.split(pattern)), {}, [])
    if not parsed.ids:
        raise UsageError("the pattern is empty; give a word or a phrase, such as: as * as a")
    return parsed


def _with_signs(corpus: Corpus, pattern: str) -> Pattern:
    is_spaced = corpus.tokeniser.is_spaced
    text = pattern.strip() if is_spaced else pattern
    opens = text.startswith(START)
    text = text.removeprefix(START)
    closes = text.endswith(END) and not text.endswith(f"\\{END}")
    text = text.removesuffix(END) if closes else text

    parsed = Pattern([BREAK_ID] * opens, {}, [])
    pieces = (_STAR if is_spaced else _CHARACTER_STAR).split(text)
    for at, piece in enumerate(pieces):
        if is_spaced and at and piece[:1].isalnum():
            raise UsageError(r"a * stands for a whole word or for its ending; for a star itself, write \*")
        piece = unescape(piece).replace("\\*", "*")
        is_last = at == len(pieces) - 1
        stem, typed = ("", "") if is_last else corpus.reader.unfinished(piece)
        parsed.ids += corpus.ids(corpus.split(piece.removesuffix(typed)))
        if not is_last:
            first, stop = corpus.words.starting(corpus.reader.fold(stem)) if stem else (1, corpus.words.size)
            parsed.anywhere += [] if stem else [len(parsed.ids)]
            parsed.stops[len(parsed.ids)] = stop
            parsed.ids.append(first if first < stop else -1)
            if len(parsed.ids) > MAX_TERMS:
                break
    parsed.ids += [BREAK_ID] * closes
    if parsed.stops and len(parsed.ids) > MAX_TERMS:
        raise UsageError(f"a pattern with a * holds up to {MAX_TERMS} tokens; shorten this one")
    if parsed.anywhere and len(parsed.anywhere) == len(parsed.ids):
        raise UsageError(r"stars alone match everything; use top to list n-grams, or \* for a star itself")
    return parsed
