"""Corrections of the word being typed: each scores its probability in context, times that of its edits."""

from math import exp, log

from ngramdb.index.index import Index
from ngramdb.kernel.spelling import EditSearch
from ngramdb.model.query import Query

#: Words of up to so many letters get no correction, one edit, and two. Longer ones get three.
_NONE_UP_TO, _ONE_UP_TO, _TWO_UP_TO = 2, 3, 5
#: The search goes by how common words are. A context is allowed to make one this much likelier,
#: in tenths of a nat.
_CONTEXT_GAIN = 30
#: No correction is offered that scores less than this share of the best suggestion, or less than _LEAST.
_BEAM = 1e-4
_LEAST = 1e-14

CORRECTION = 1


class Corrector(EditSearch):
    """For one thread at a time."""

    def __init__(self, index: Index) -> None:
        EditSearch.__init__(self)
        self.stored, self.threshold = index.spellings, 0.0

    def correct(self, query: Query, typed: str) -> None:
        """Add corrections to a query's best words."""
        length = len(typed)
        if length <= _NONE_UP_TO or not self.read(typed, True):
            return
        self.query, self.threshold = query, 0.0
        self._set_limit()
        query.tag = CORRECTION
        for edits in range(1, 2 if length <= _ONE_UP_TO else 3 if length <= _TWO_UP_TO else 4):
            self.search(self.stored, edits)
            if query.personal:
                self.search(query.learned.spellings.spellings, edits)
        query.tag, query.chance = 0, 1.0

    def found(self, word: int, cost: int) -> None:
        self.query.chance = exp(-cost / 10)
        self.query.consider(word)
        self._set_limit()

    def _set_limit(self) -> None:
        threshold = max(self.query.least, _BEAM * self.query.scores[0] if self.query.size else 0.0, _LEAST)
        if threshold != self.threshold:
            self.threshold, self.limit = threshold, int(-10 * log(threshold)) + _CONTEXT_GAIN
