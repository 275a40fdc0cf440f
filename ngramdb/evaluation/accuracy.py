"""In: sampled targets. Out: how often they are suggested, and how many keys that saves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ngramdb.arrays import Array
from ngramdb.evaluation.intervals import Ratio, percent, percents
from ngramdb.evaluation.targets import Sample, Target
from ngramdb.model.suggestion import Suggestion
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import CHAR, Tokeniser

#: The suggestions in view while typing, as on a phone's keyboard.
SLOTS = 3

Suggest = Callable[[str, int], Sequence[Suggestion]]


@dataclass(frozen=True)
class Trials:
    """What happened at each of a sample's targets."""

    weight: float  # how many of the text's targets each one stands for
    firsts: Array  # where records start
    ranks: Array  # from 1; infinite for a word that was not suggested
    keys: Array  # that the word and its space take, unaided
    saved: Array

    def ratio(self, above: Array, below: Array | None = None) -> Ratio:
        below = np.ones(len(above)) if below is None else below
        return Ratio.of(self.weight * above, self.weight * below, self.firsts)


def attempt(sample: Sample, k: int, predict: Suggest, complete: Suggest | None, progress: Progress) -> Trials:
    """Predict each target. With `complete`, also type it, key by key, until it is offered."""
    tokeniser = sample.tokeniser
    rows = np.zeros((sample.size, 4))
    done = 0
    for target in sample:
        if not done % 100:
            progress(f"predict {sample.text.name}", done, sample.size)
        word = tokeniser.fold(target.form)
        offered = [tokeniser.fold(each.word) for each in predict(target.typed, max(k, SLOTS))]
        rank = offered.index(word) + 1 if word in offered else np.inf
        # Picking a character takes a key, just as typing it does.
        saved = _saved(target, rank, tokeniser, complete) if complete and tokeniser is not CHAR else 0
        rows[done] = target.record, rank, len(target.form) + len(tokeniser.joiner), saved
        done += 1
    records, ranks, keys, savings = rows[:done].T
    firsts = np.flatnonzero(np.diff(records, prepend=-1))
    return Trials(sample.population / max(done, 1), firsts, ranks, keys, savings)


def _saved(target: Target, rank: float, tokeniser: Tokeniser, complete: Suggest) -> int:
    """A pick takes one key and adds the space, so it saves the letters not yet typed."""
    if rank <= SLOTS:
        return len(target.form)
    word = tokeniser.fold(target.form)
    for letters in range(1, len(target.form)):
        offered = complete(target.typed + target.form[:letters], SLOTS)
        if any(tokeniser.fold(each.word) == word and len(each.replaces) == letters for each in offered):
            return len(target.form) - letters
    return 0


def figures(trials: Sequence[Trials], k: int | None, *, keystrokes: bool) -> dict[str, Any]:
    """Percentages over some texts together, in which each text weighs as its length does."""
    tops = {"top1": 1, "top3": 3} | ({"topk": k} if k else {})
    ratios = {name: [each.ratio(each.ranks <= top) for each in trials] for name, top in tops.items()}
    if keystrokes:
        ratios["keystroke_savings"] = [each.ratio(each.saved, each.keys) for each in trials]
    found: dict[str, Any] = {
        "words": round(sum(each.weight * len(each.ranks) for each in trials)),
        "words_tried": sum(len(each.ranks) for each in trials),
    }
    for name, parts in ratios.items():
        ratio = sum(parts, Ratio())
        found |= {name: percent(ratio.value), f"{name}_interval": percents(ratio.share_interval())}
    return found


def gain(trials: Sequence[Trials], before: Sequence[Trials] | None) -> dict[str, Any]:
    """Points of top-3 accuracy gained over another model. Pairing by target narrows the interval."""
    pairs = zip(trials, before, strict=True) if before else ()
    ratio = sum((new.ratio((new.ranks <= 3) * 1.0 - (old.ranks <= 3)) for new, old in pairs), Ratio())
    return {"top3_gain": percent(ratio.value), "top3_gain_interval": percents(ratio.interval())}
