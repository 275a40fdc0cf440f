"""One chain of words, a step at a time, under any options.

A text is a list of ids. The start marker stands wherever a new record begins, and counts as no token.
"""

from functools import cache

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.generation.lexicon import BLOCKED, BOUNDARY, MARK, Lexicon, ends_sentence
from ngramdb.generation.novelty import Novelty
from ngramdb.generation.options import MAX_SENTENCE, Options
from ngramdb.generation.prompt import Prompt
from ngramdb.generation.transitions import Allowed, Transitions
from ngramdb.model.predictor import Predictor

#: `novel` looks for a smooth way out of a run from this many tokens before it must take any way out.
_WARNING = 2


class Chain:
    #: The traits of a token that is no way out of a copied run: the words around it would still be a copy.
    _no_departure = BOUNDARY | MARK

    def __init__(self, predictor: Predictor, lexicon: Lexicon, prompt: Prompt, options: Options) -> None:
        index = predictor.index
        order = int(options.order or index.order)
        if order > index.order:
            raise UsageError(
                f"order cannot be {order}, as this store's is {index.order}; "
                f"ask for less, or ingest again with --order {order}"
            )
        self.index, self.lexicon, self.prompt, self.options = index, lexicon, prompt, options
        self.start, self.end = index.vocabulary.start, index.vocabulary.end
        #: The length of a context.
        self.depth = order - 1
        self.transitions = Transitions(predictor, lexicon, options)
        # A store of order 1 has no runs to copy.
        self.novelty = Novelty(index) if options.novel and index.order > 1 else None
        self.limit = MAX_SENTENCE if options.length is None else int(options.length)
        self.unwanted_first = prompt.unwanted if options.length is None else 0
        self.without = cache(lambda traits: _without(lexicon, traits))

    def walk(self, given: list[int]) -> list[int]:
        """The ids after the prompt: those `given`, and what follows them."""
        ids, made = self.prompt.ids + given, len(given) - given.count(self.start)
        traits, one_sentence = self.lexicon.traits, self.options.length is None
        while made < self.limit:
            if one_sentence and made:
                before = traits(ids[-2]) if len(ids) > len(self.prompt.ids) + 1 else self.prompt.traits
                if ends_sentence(before, traits(ids[-1])):
                    break
            word = self.step(ids, self.without(0 if made else self.unwanted_first))
            if word == self.end and one_sentence and made:
                break
            ids.append(self.start if word == self.end else word)
            made += word != self.end
        return ids[len(self.prompt.ids) :]

    def step(self, ids: list[int], allowed: Allowed) -> int:
        """The word after some ids. A record is never empty, so its end cannot follow its start."""
        context = tuple(ids[-self.depth :]) if self.depth else ()
        wanted = allowed
        if not ids or ids[-1] == self.start:
            wanted = lambda word: word != self.end and allowed(word)  # noqa: E731
        word = self.transitions.draw(context, wanted)
        if word < 0:
            raise NgramdbError(
                "the store has no word to go on with; ingest some text, or loosen --filter or --min-count"
            )
        return self._novel(self.novelty, ids, word, allowed) if self.novelty and word != self.end else word

    def _novel(self, novelty: Novelty, ids: list[int], word: int, allowed: Allowed) -> int:
        """The word drawn, or one that leaves the corpus in its place."""
        room = novelty.longest - novelty.run(ids)

        def departs(other: int) -> object:
            unfit = self.lexicon.traits(other) & self._no_departure
            return not unfit and novelty.departs(ids, other) and allowed(other)

        if room > _WARNING or departs(word) or (room > 0 and self.lexicon.traits(word) & MARK):
            return word
        depth = min(self.depth, self.index.order - 2)
        if room > 0 and not depth:
            return word
        other = self.transitions.draw(tuple(ids[len(ids) - depth :]), departs, depth if room > 0 else 0)
        return other if other >= 0 else word


def _without(lexicon: Lexicon, unwanted: int) -> Allowed:
    traits, mask = lexicon.traits, unwanted | BLOCKED
    return lambda word: not traits(word) & mask
