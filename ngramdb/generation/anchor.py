"""Growing a text's beginning backwards from a word that it must contain.

The chain run backwards takes x before the words s with probability C(x·s)/C(s).
"""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from ngramdb.arrays import Array
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.generation.chain import Chain
from ngramdb.generation.characters import spells_blocked
from ngramdb.generation.lexicon import BLOCKED, BOUNDARY, ENDING, MARK, ends_sentence, piece_ends_sentence
from ngramdb.generation.novelty import Novelty
from ngramdb.index.index import Index
from ngramdb.model import batch
from ngramdb.text.tokenisers import CHAR

#: Tokens that a prompt may go on for, in search of a place to meet the grown beginning.
_BRIDGE = 30
#: Characters looked at for the word that they spell.
_PIECE = 80


def _before(index: Index, shorter: Callable[[tuple[int, ...]], Array], gram: tuple[int, ...]) -> Array:
    """Two rows: the words seen before an n-gram, and the nodes of the longer n-grams that they make."""
    level = index.levels[len(gram)]
    if len(gram) == 1:  # The trie leads forwards only, so this takes a scan.
        nodes = np.flatnonzero(np.asarray(level.words) == gram[0])
        starts = np.asarray(level.starts)
        return np.array([starts.searchsorted(nodes.astype(starts.dtype), "right") - 1, nodes])
    words, contexts = shorter(gram[:-1])
    nodes = batch.children(index, len(gram), contexts, np.full(len(words), gram[-1]))
    return np.array([words[nodes >= 0], nodes[nodes >= 0]])


class Anchor:
    def __init__(self, chain: Chain, phrase: str) -> None:
        index, lexicon = chain.index, chain.lexicon
        self._chain, self._spells = chain, index.tokeniser is CHAR
        forms = index.tokeniser.split(" ".join(phrase.split()))
        self._ids = [index.vocabulary.id(index.tokeniser.fold(form)) for form in forms]
        if not forms or min(self._ids) < 0:
            raise NgramdbError(
                f"the store has never seen {forms[self._ids.index(-1)] if forms else phrase!r}; "
                "give --containing a word of the corpus"
            )
        if spells_blocked(lexicon, phrase):
            raise UsageError(f"the filter blocks {phrase!r}; allow it, or add --filter off")
        if len(forms) > chain.limit:
            raise UsageError(f"length cannot be {chain.limit} with {phrase!r}; give {len(forms)} or more")
        self._novelty = chain.novelty and Novelty(index, backwards=True)
        self._before: Callable[[tuple[int, ...]], Array] = lru_cache(1024)(
            lambda gram: _before(index, self._before, gram)
        )

    def beginning(self) -> list[int]:
        """The ids from the prompt up to the end of the required phrase."""
        chain, prompt = self._chain, self._chain.prompt
        room = chain.limit - len(self._ids)
        grown, bridge = self._grown(room), list[int]()
        if prompt.finished:
            opens = chain.index.tokeniser.joiner and prompt.ids[-1] != chain.start
            return self._parted([chain.start] * bool(opens) + grown, room - len(grown) + len(self._ids))
        while len(bridge) <= min(room, _BRIDGE):
            if joined := self._joined(bridge, grown):
                return joined
            context = tuple((prompt.ids + bridge)[-chain.depth :]) if chain.depth else ()
            word = chain.transitions.draw(context, chain.without(BOUNDARY | ENDING))
            if word < 0:
                break
            bridge.append(word)
        return self._parted(self._ids, room)

    def _parted(self, ids: list[int], room: int) -> list[int]:
        """In a character store, put a space between the prompt and the ids."""
        space, last = self._chain.index.vocabulary.id(" "), self._chain.prompt.text[-1:]
        return [space, *ids] if self._spells and space >= 0 and room and last.strip() else list(ids)

    def _grown(self, room: int) -> list[int]:
        """The phrase, and up to `room` tokens before it, from the start of their sentence."""
        chain, ids = self._chain, self._ids[::-1]
        traits = chain.lexicon.traits
        while chain.depth and (word := self._previous(ids)) not in (-1, chain.start):
            ids.append(word)
            # A full stop is known to end a sentence only once the word before it is drawn.
            if self._spells:
                piece, space, rest = self._spelt(ids[:-1]).partition(" ")
                ended = chain.lexicon.form(word) == " " and piece_ends_sentence(piece)
                drop = len(piece) + 2 if space and ended and len(rest) >= len(self._ids) else 0
            else:
                drop = 2 * (len(ids) > len(self._ids) + 1 and ends_sentence(traits(word), traits(ids[-2])))
            if drop or len(ids) > len(self._ids) + room + 2:
                del ids[len(ids) - drop :]
                break
        return self._trimmed(ids, room)[::-1]

    def _trimmed(self, ids: list[int], room: int) -> list[int]:
        """A beginning that is cut short starts with a whole word, and not with a mark."""
        traits, size = self._chain.lexicon.traits, len(self._ids)
        if len(ids) > size and not self._spells and traits(ids[-1]) & ENDING:
            ids = ids[:-1]
        keep = size + room
        if len(ids) > keep:
            while keep > size and (
                traits(ids[keep - 1]) & MARK or (self._spells and not traits(ids[keep]) & MARK)
            ):
                keep -= 1
        return ids[:keep]

    def _spelt(self, backwards: list[int]) -> str:
        return "".join(map(self._chain.lexicon.form, backwards[:-_PIECE:-1]))

    def _previous(self, ids: list[int]) -> int:
        """A word to go before some ids, which are given last word first. -1 if there is none."""
        chain = self._chain
        departs = bool(self._novelty and self._novelty.run(ids) >= self._novelty.longest)
        for depth in range(min(chain.depth, len(ids)), 0, -1):
            words, nodes = self._before(tuple(ids[: -depth - 1 : -1]))
            counts = np.asarray(chain.index.levels[depth].counts).take(nodes).astype(np.int64)
            # The start marker is blocked as a next word, so it goes by the end marker's id.
            words = np.where(words == chain.start, chain.end, words)
            word = chain.transitions.pick(words, counts, partial(self._fits, ids, departs))
            if word >= 0:
                return chain.start if word == chain.end else word
        return -1

    def _fits(self, ids: list[int], departs: bool, word: int) -> bool:
        lexicon = self._chain.lexicon
        if lexicon.traits(word) & BOUNDARY:
            return True
        if lexicon.traits(word) & BLOCKED or (
            departs and self._novelty and not self._novelty.departs(ids, word)
        ):
            return False
        if not self._spells or not lexicon.form(word).isalnum():
            return True
        piece = self._spelt([*ids[-_PIECE:], word]).split()[0]
        return len(ids) > len(self._ids) and not spells_blocked(lexicon, piece)

    def _joined(self, bridge: list[int], grown: list[int]) -> list[int]:
        """The bridge and an ending of `grown`, if they meet in a stored n-gram. The longest such wins."""
        chain = self._chain
        before = chain.prompt.ids + bridge
        fitting = range(max(0, len(bridge) + len(grown) - chain.limit), len(grown) - len(self._ids) + 1)
        # Characters meet between words.
        places = [at for at in fitting if not (self._spells and at) or self._is_gap(grown[at - 1])]
        if self._spells and not self._is_gap(before[-1]):
            return []
        for depth in range(min(chain.depth, len(before)), 0, -1):
            for at in places:
                if chain.index.find([*before[-depth:], grown[at]]) >= 0 and self._sound(bridge, grown[at:]):
                    return bridge + grown[at:]
        return []

    def _is_gap(self, word: int) -> bool:
        return self._chain.lexicon.form(word).isspace()

    def _sound(self, bridge: list[int], rest: list[int]) -> bool:
        """Whether a meeting keeps the promises of the filter and of `novel`."""
        chain, ids = self._chain, bridge + rest
        if self._spells and bridge:
            text = chain.prompt.text[-_PIECE:].rpartition(" ")[2] + "".join(map(chain.lexicon.form, bridge))
            # A word that the prompt typed in full is the user's own.
            if spells_blocked(chain.lexicon, text.partition(" ")[2] if self._is_gap(bridge[0]) else text):
                return False
        novelty = chain.novelty
        return not novelty or all(
            novelty.run(chain.prompt.ids + ids[: at + 1]) <= novelty.longest for at in range(len(ids))
        )
