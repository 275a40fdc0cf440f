"""In: what follows the full stops in token blocks. Out: the forms whose full stop ends no sentence.

A sentence goes on after a full stop if a small letter, a digit or a comma comes next, and has ended if a word
takes a capital that it usually lacks. Only records that start with a capital are evidence, and they are
weighed against the corpus's other full stops, since many people never capitalise after one.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import log

import numpy as np
import pyarrow as pa

from ngramdb.arrays import Array
from ngramdb.ingest.vocabulary import ABBREVIATIONS, CountedWords
from ngramdb.kernel import forms as kernel

#: The evidence that makes an abbreviation, in nats: three small letters, where other full stops have few.
_ENOUGH = 8.0
#: The evidence of each distinct name that follows, as after `Prof.`
_NAME = 0.7
#: The share of other full stops that a sentence seems to go on after, until the corpus shows its own.
_USUALLY_GOES_ON = 0.05
#: A sentence goes on after an abbreviation at least this many times as often as one ends.
_ODDS = 2


@dataclass
class Stops:
    """What follows full stops."""

    #: For the forms that often have one: how often each (form, next form) occurs, by their numbers.
    pairs: Counter[tuple[int, int]]
    #: For the other forms: how often the sentence goes on, and how often another opens.
    others: Array

    @classmethod
    def none(cls) -> "Stops":
        return cls(Counter(), np.zeros(2, np.int64))

    def count(self, tokens: Array, times: Array, numbers: Array, kinds: Array) -> None:
        places = np.empty(len(tokens), np.int64)
        found = kernel.find_stops(tokens.data, times.data, kinds.data, places.data, self.others.data)
        places = places[:found]
        pairs = zip(numbers[tokens[places - 1]].tolist(), numbers[tokens[places + 1]].tolist(), strict=True)
        if not len(times):
            self.pairs.update(pairs)
            return
        for pair, count in zip(pairs, times[places].tolist(), strict=True):
            self.pairs[pair] += count

    def add(self, more: "Stops") -> None:
        self.pairs.update(more.pairs)
        self.others += more.others


def table(vocabulary: CountedWords, stops: Stops) -> pa.Table:
    """The rows of `ngramdb_abbreviations`."""
    if vocabulary.forms is None:
        return ABBREVIATIONS.empty_table()
    spellings, kinds = vocabulary.forms.spellings, vocabulary.forms.kinds
    followers: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for (form, follower), count in stops.pairs.items():
        if vocabulary.ids[form] < len(vocabulary.words):
            followers[form][follower] = count
    going_on, opening = stops.others.tolist()
    weight = -log((going_on + _USUALLY_GOES_ON) / (going_on + opening + 1))
    found = np.array(
        [
            form
            for form, after in followers.items()
            if _is_abbreviation(form, after, spellings, kinds, weight)
        ],
        np.int64,
    )
    rows = pa.table(
        [vocabulary.words.take(vocabulary.ids[found]), spellings.take(found)], schema=ABBREVIATIONS
    )
    return rows.sort_by([("word", "ascending"), ("form", "ascending")])


def _is_abbreviation(
    form: int, after: dict[int, int], spellings: pa.Array, kinds: Array, weight: float
) -> bool:
    """`weight` is the evidence of each time that the sentence goes on."""
    is_letter = _is_letter(spellings[form].as_py())
    goes_on = opens = names = distinct_names = 0
    for follower, count in after.items():
        kind = int(kinds[follower])
        if kind & kernel.GOES_ON or (is_letter and _is_letter(spellings[follower].as_py())):  # z. B.
            goes_on += count
        elif kind & kernel.OPENS:
            opens += count
        else:
            names, distinct_names = names + count, distinct_names + 1
    return goes_on + names >= _ODDS * opens and weight * goes_on + _NAME * distinct_names >= _ENOUGH


def _is_letter(form: str) -> bool:
    return len(form) == 1 and form.isalpha() and form != "I"
