"""In: tokenised texts. Out: an even sample of their words, each with the raw text typed before it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ngramdb.arrays import Array
from ngramdb.evaluation import heldout
from ngramdb.ingest.sample import STRETCH
from ngramdb.jobs.scratch import Scratch
from ngramdb.text.tokenisers import CHAR, Tokeniser

#: The most characters of a record that a prediction is shown.
LOOK_BACK = 4096

_PIECE = re.compile(r"[^\s\x00-\x1f]+")


class Target(NamedTuple):
    typed: str
    form: str
    record: int  # equal for the targets of one record, or of one stretch of a long one


@dataclass(frozen=True)
class Sample:
    """`size` of a text's `population` targets: one, drawn at random, from each of that many equal runs.

    A fixed stride could fall in step with text whose lines are alike.
    """

    text: heldout.Text
    tokeniser: Tokeniser
    scratch: Scratch
    population: int
    size: int
    seed: int

    def __iter__(self) -> Iterator[Target]:
        """In reading order."""
        if not self.size:
            return
        bounds = np.linspace(0, self.population, self.size + 1).round().astype(np.int64)
        picks = np.random.default_rng(self.seed).integers(bounds[:-1], bounds[1:])
        passed, unfinished = 0, ""
        for block in self.text.blocks:
            records = heldout.records(self.scratch, block)
            starts: Array = passed + np.append(0, heldout.target_counts(self.scratch, block).cumsum())
            passed = int(starts[-1])
            own = picks[slice(*picks.searchsorted(starts[[0, -1]]))]
            owners = starts.searchsorted(own, "right") - 1
            unfinished *= block.continues
            for row, pairs in groupby(zip(owners.tolist(), own.tolist(), strict=True), lambda pair: pair[0]):
                first = int(starts[row])
                places = [pick - first for _, pick in pairs]
                for place, typed, form in _walk(records[row].as_py(), places, self.tokeniser):
                    typed = (unfinished * (row == 0) + typed)[-LOOK_BACK:]
                    yield Target(typed, form, first + place - place % STRETCH)
            unfinished = (unfinished * (len(records) == 1) + records[-1].as_py())[-LOOK_BACK:]


def _walk(record: str, places: Sequence[int], tokeniser: Tokeniser) -> Iterator[tuple[int, str, str]]:
    """Some of a record's targets, by their places among them all, each with the text before it."""
    if tokeniser is CHAR:
        yield from ((at, record[max(at - LOOK_BACK, 0) : at], record[at]) for at in places)
        return
    wanted, place = set(places), 0
    for piece in _PIECE.finditer(record):
        forms = tokeniser.split(piece[0])
        for at, form in enumerate(forms):
            if heldout.is_target(tokeniser, form):
                if place in wanted:
                    before = record[max(piece.start() - LOOK_BACK, 0) : piece.start()]
                    yield place, before + "".join(forms[max(at - LOOK_BACK, 0) : at]), form
                if place == places[-1]:
                    return
                place += 1


def samples(
    texts: Sequence[heldout.Text], tokeniser: Tokeniser, scratch: Scratch, words: int, seed: int
) -> list[Sample]:
    """About `words` targets in all, shared equally. What a short text cannot use goes to the longer ones."""
    populations = [
        sum(int(heldout.target_counts(scratch, block).sum()) for block in text.blocks) if words else 0
        for text in texts
    ]
    sizes = [0] * len(texts)
    for served, at in enumerate(sorted(range(len(texts)), key=populations.__getitem__)):
        sizes[at] = min(populations[at], max(words // (len(texts) - served), 1))
        words -= sizes[at]
    return [
        Sample(text, tokeniser, scratch, population, size, seed)
        for text, population, size in zip(texts, populations, sizes, strict=True)
    ]
