"""The word list that Android's open keyboards compile into a dictionary: AOSP's "combined" format.

    dictionary=main:en_us,locale=en_US,description=...,date=...,version=...
     word=thank,f=200
      bigram=you,f=252

The compiler stores a next word's `f` as a rise over that word's own, so the two are on one scale.
"""

import re
import time
from dataclasses import dataclass
from math import log

import numpy as np

from ngramdb.arrays import Array
from ngramdb.errors import NgramdbError
from ngramdb.export import candidates
from ngramdb.export.candidates import Level
from ngramdb.export.formats import Request
from ngramdb.export.withheld import withheld
from ngramdb.jobs.budget import Budget
from ngramdb.model.misspellings import Misspellings, Verdicts
from ngramdb.model.predictor import Predictor
from ngramdb.text.filter import key
from ngramdb.text.markers import unescape

#: `f` is 255 for a probability of 1, and so much less for each nat. Stock lists spread words about as far.
_EACH_NAT, _CERTAIN = 15, 255
#: The compiler ignores a word of so many characters.
_TOO_LONG = 48
#: The format has no escapes. A comma ends a field, and some readers split at every `=`.
_SEPARATOR = re.compile(r"[,=\s\x00-\x1f]")
#: Some keyboards refuse a main dictionary whose version is 18 or less.
_VERSION = 54
_MOST_NEXT_WORDS = 10
#: A word's line is worth so many times as much as a next word's that was seen as often.
_WORD_WORTH = 4


@dataclass(frozen=True)
class _Word:
    form: str
    fields: str
    #: Whether it can have next words, and be one.
    is_offered: bool

    @property
    def line(self) -> str:
        return f" word={self.form},{self.fields}\n"


def word_list(predictor: Predictor, request: Request, budget: Budget) -> bytes:
    """The lines that are used most, of those that fit."""
    index, level = predictor.index, request.filter
    if not index.tokeniser.is_spaced:
        raise NgramdbError("a char store has no words to list; ingest the text with --tokens word")
    levels = candidates.load(index, request.min_count.at(1), budget)
    private = withheld(predictor, levels, request)
    header = _header(request.locale)
    room = request.size - len(header)
    words = _words(predictor, levels[1], private[1], level, room)
    entries = [(_WORD_WORTH * levels[1].counts[at], at, word.line) for at, word in words.items()]
    if index.order > 1:
        entries += _next_words(predictor, levels, private[2], words, level)
    entries.sort(key=lambda entry: -entry[0])  # stable, so a word comes before the next words that need it
    fitting = np.cumsum([len(line.encode()) for _, _, line in entries]).searchsorted(room, "right")
    if not fitting:
        raise request.nothing_to_keep()
    blocks: dict[int, list[str]] = {}
    for _, word, line in entries[:fitting]:
        blocks.setdefault(word, []).append(line)
    return (header + "".join(line for block in blocks.values() for line in block)).encode()


def _header(locale: str) -> str:
    locale = locale.replace("-", "_")
    fields = {
        "dictionary": f"main:{locale.lower()}",
        "locale": locale,
        "description": f"{locale} words from ngramdb",
        "date": int(time.time()),
        "version": _VERSION,
    }
    if locale.partition("_")[0] == "de":  # so that `ue` finds `ü`
        fields["REQUIRES_GERMAN_UMLAUT_PROCESSING"] = 1
    return ",".join(f"{name}={value}" for name, value in fields.items()) + "\n"


def _frequency(probability: float) -> int:
    """Never 0, which means a word that is not to be suggested."""
    return min(max(1, round(_CERTAIN + _EACH_NAT * log(probability))), _CERTAIN)


def _words(
    predictor: Predictor, unigrams: Level, is_private: Array, level: str, room: int
) -> dict[int, _Word]:
    """By id, commonest first. A misspelling ranks last, but stays: it may be a true word, which a
    keyboard would then correct."""
    index, allowed = predictor.index, predictor.allowed(level)
    misspellings = Misspellings(index, predictor.learned, Verdicts(index.vocabulary.size))
    judges_spelling = index.tokeniser.is_prose and level != "off" and allowed.dictionary is None
    counts = np.where(is_private, 0, unigrams.counts)
    counts[[index.vocabulary.start, index.vocabulary.end]] = 0
    ids = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    words, total = {}, index.trie.total_count()
    for word, count in zip(ids.tolist(), counts[ids].tolist(), strict=True):
        form = unescape(index.vocabulary.form(word))
        if not _can_be_listed(form) or (
            allowed.dictionary is not None and key(form) not in allowed.dictionary
        ):
            continue
        frequency = _frequency(count / total)
        if allowed.filter.blocks(form):
            words[word] = _Word(form, f"f=0,originalFreq={frequency},possibly_offensive=true", False)
        elif judges_spelling and misspellings.of_word(word):
            words[word] = _Word(form, "f=1", False)
        else:
            words[word] = _Word(form, f"f={frequency}", True)
        if (room := room - len(words[word].line)) < 0:
            break
    return words


def _can_be_listed(form: str) -> bool:
    return any(map(str.isalpha, form)) and len(form) < _TOO_LONG and not _SEPARATOR.search(form)


def _next_words(
    predictor: Predictor, levels: list[Level], is_private: Array, words: dict[int, _Word], level: str
) -> list[tuple[int, int, str]]:
    """Each line with its worth and the word that it follows."""
    unigrams, pairs = levels[1:3]
    blocks_after, total = predictor.allowed(level).filter.blocks_after, predictor.index.trie.total_count()
    is_offered = np.zeros(len(unigrams), bool)
    is_offered[[at for at, word in words.items() if word.is_offered]] = True
    places = np.flatnonzero(
        is_offered[pairs.parents] & is_offered[pairs.words] & ~is_private & (pairs.counts > 0)
    )
    places = places[np.lexsort((-pairs.counts[places], pairs.parents[places]))]
    firsts = pairs.parents[places]
    places = places[np.arange(len(places)) - firsts.searchsorted(firsts) < _MOST_NEXT_WORDS]
    firsts, seconds, counts = pairs.parents[places], pairs.words[places], pairs.counts[places]
    # An edit in SQL can leave a pair commoner than its words.
    worths = np.minimum(counts, np.minimum(unigrams.counts[firsts], unigrams.counts[seconds]))
    chances = np.maximum(counts / unigrams.totals[firsts], unigrams.counts[seconds] / total)
    return [
        (worth, first, f"  bigram={words[second].form},f={_frequency(chance)}\n")
        for worth, first, second, chance in zip(
            *(each.tolist() for each in (worths, firsts, seconds, chances)), strict=True
        )
        if not blocks_after([words[first].form], words[second].form)
    ]
