"""Corrections of the word being typed: each scores its probability in context, times that of its edits."""

import cython

from ngramdb.index.mixture import Mixture, Model
from ngramdb.kernel.joining import IdMap
from ngramdb.kernel.spelling import EditSearch, Spellings
from ngramdb.model.query import Query

if cython.compiled:
    from cython.cimports.libc.math import exp, log
else:
    from math import exp, log

#: Words of up to so many letters get no correction, one edit, and two. Longer ones get three.
_NONE_UP_TO, _ONE_UP_TO, _TWO_UP_TO = 2, 3, 5
#: The rest are in tenths of a nat. The search goes by how common words are, and allows for a context
#: making one this much likelier. It allows less with each further edit, as the work grows.
_CONTEXT_GAIN, _LESS_EACH_EDIT = 35, 15
#: Text that starts no likely word is probably mistyped, so its edits cost less. That begins where the best
#: match is this rare, and reaches so much, but no more than so much for each letter from the third.
_UNLIKELY, _MOST_RELIEF, _RELIEF_EACH_LETTER = 55, 40, 15
#: No correction is offered that scores less than this share of the best suggestion, or less than _LEAST.
BEAM = 2e-3
_LEAST = 1e-14

CORRECTION = 1


class Corrector(EditSearch):
    """For one thread at a time."""

    def __init__(self, index: Model) -> None:
        EditSearch.__init__(self)
        #: Each store's spellings and, if stores are mixed, its ids. `ids` are those being searched.
        self.stored: list[tuple[Spellings, IdMap | None]] = (
            [(part.index.spellings, part.ids) for part in index.parts]
            if isinstance(index, Mixture)
            else [(index.spellings, None)]
        )
        self.ids: IdMap | None = None
        self.unfinished_cost = self.unfinished
        self.threshold, self.relief, self.gain = 0.0, 0, 0

    def correct(self, query: Query, typed: str) -> None:
        """Add corrections to a query's best words."""
        length = len(typed)
        if length <= _NONE_UP_TO or not self.read(typed, True):
            return
        self.query, self.relief = query, 0
        if query.size and not query.expects_name:
            relief = min(int(-10 * log(query.scores[0])) - _UNLIKELY, _RELIEF_EACH_LETTER * (length - 2))
            self.relief = max(0, min(relief, _MOST_RELIEF))
        self.unfinished = self.unfinished_cost + self.relief
        query.tag = CORRECTION
        for edits in range(2 if length <= _ONE_UP_TO else 3 if length <= _TWO_UP_TO else 4):
            self.threshold, self.gain = 0.0, _CONTEXT_GAIN - _LESS_EACH_EDIT * max(edits - 1, 0)
            self._set_limit()
            for spellings, ids in self.stored:
                self.ids = ids
                self.search(spellings, edits)
            self.ids = None
            if query.personal:
                self.search(query.learned.spellings.spellings, edits)
        query.tag, query.chance = 0, 1.0

    def found(self, word: int, cost: int) -> None:
        self.query.chance = exp((self.relief - cost) / 10)
        self.query.consider(word if self.ids is None else self.ids.joint(word))
        self._set_limit()

    def _set_limit(self) -> None:
        threshold = max(self.query.least, BEAM * self.query.scores[0] if self.query.size else 0.0, _LEAST)
        if threshold != self.threshold:
            self.threshold, self.limit = threshold, int(-10 * log(threshold)) + self.relief + self.gain
