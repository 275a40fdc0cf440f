"""Growing a text's beginning backwards from a phrase that it must contain.

The chain run backwards takes x before the words s with probability C(x·s)/C(s). What it grows is given to
the forward loop, which judges it as it does any other tokens.
"""

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.generation.draft import Draft
from ngramdb.generation.lexicon import Lexicon
from ngramdb.generation.novelty import Novelty
from ngramdb.generation.traits import (
    BLOCKED,
    BOUNDARY,
    ENDING,
    LETTER,
    MARK,
    NUMBER,
    SPACE,
    piece_ends_sentence,
)
from ngramdb.index.index import Index
from ngramdb.index.mixture import Mixture, Model
from ngramdb.kernel.buffers import integers, small_integers
from ngramdb.kernel.lanes import Lanes
from ngramdb.kernel.sampling import Sampler, Walker

#: After this many beginnings have failed, a text starts with the phrase alone.
MOST_FAILURES = 10
#: Tokens that a prompt may go on for, in search of a place to meet the grown beginning.
_BRIDGE = 30
#: Characters looked at for the word that they spell.
_PIECE = 80
#: How many of the words before n-grams are remembered.
_REMEMBERED = 2_000_000


class Predecessors:
    """The trie leads forwards only, so its bigrams are sorted again, by their second words."""

    def __init__(self, index: Index) -> None:
        self.trie, self.lanes = index.trie, Lanes()
        self.starts, self.words = integers(self.trie.size(1) + 2), small_integers(self.trie.size(2))
        for node in range(self.trie.size(2)):
            self.starts[self.trie.word(2, node) + 2] += 1
        for word in range(self.trie.size(1)):
            self.starts[word + 2] += self.starts[word + 1]
        for word in range(self.trie.size(1)):
            for node in range(self.trie.first_child(1, word), self.trie.first_child(1, word + 1)):
                second = self.trie.word(2, node)
                self.words[self.starts[second + 1]] = word
                self.starts[second + 1] += 1
        self.found: dict[tuple[int, ...], tuple[memoryview, memoryview]] = {}
        self.remembered = 0

    def counted(self, gram: tuple[int, ...]) -> tuple[int, list[int], list[float]]:
        """A number that no other n-gram of its length has, the words seen before it, and how often."""
        words, nodes = self.before(gram)
        return (
            self.trie.find(gram),
            list(words),
            [self.trie.value(len(gram) + 1, node, False) for node in nodes],
        )

    def before(self, gram: tuple[int, ...]) -> tuple["memoryview[int]", "memoryview[int]"]:
        """The words seen before an n-gram, and the nodes of the longer n-grams that they make."""
        if gram in self.found:
            return self.found[gram]
        last = gram[len(gram) - 1]
        if len(gram) > 1:
            words, nodes = self.before(gram[: len(gram) - 1])
        else:
            words = nodes = integers(self.starts[last + 1] - self.starts[last])
            for at in range(len(words)):
                words[at] = self.words[self.starts[last] + at]
        kept, longer, size = integers(len(words)), integers(len(words)), 0
        for at in range(len(words)):
            kept[at] = last
        self.trie.children(len(gram), nodes, kept, longer, len(words), self.lanes)
        for at in range(len(words)):
            kept[size], longer[size] = words[at], longer[at]
            size += longer[size] >= 0
        self.remembered += size + 50
        if self.remembered > _REMEMBERED:
            self.found, self.remembered = {}, 0
        self.found[gram] = _first(kept, size), _first(longer, size)
        return self.found[gram]


class MixedPredecessors(Predecessors):
    """Each store that has seen a word before an n-gram divides its share among such words."""

    def __init__(self, mixture: Mixture) -> None:
        self.parts = [(Predecessors(part.index), part.ids, share) for part, share in mixture.weighed_parts()]

    def counted(self, gram: tuple[int, ...]) -> tuple[int, list[int], list[float]]:
        number, weights = -1, dict[int, float]()
        for at in range(len(self.parts)):
            predecessors, ids, share = self.parts[at]
            own = tuple(ids.own_ids(list(gram)))
            if min(own) >= 0 and len(own) < predecessors.trie.order:
                node, words, counts = predecessors.counted(own)
                number, total = node * len(self.parts) + at if node >= 0 else number, sum(counts)
                for word, count in zip(words, counts, strict=True):
                    weights[ids.joint(word)] = weights.get(ids.joint(word), 0.0) + share * count / max(
                        total, 1
                    )
        return number, list(weights), list(weights.values())


def _first(numbers: "memoryview[int]", size: int) -> "memoryview[int]":
    return memoryview(bytearray(memoryview(numbers)[:size])).cast("q")


class Containing(Walker):
    def __init__(
        self, phrase: str, index: Model, lexicon: Lexicon, sampler: Sampler, predecessors: Predecessors
    ) -> None:
        Walker.__init__(self)
        self.lexicon, self.sampler, self.predecessors = lexicon, sampler, predecessors
        forms = index.tokeniser.split(" ".join(phrase.split()))
        self.phrase = [index.vocabulary.id(index.tokeniser.fold(form)) for form in forms]
        if not forms or min(self.phrase) < 0:
            raise NgramdbError(
                f"the store has never seen {forms[self.phrase.index(-1)] if forms else phrase!r}; "
                "give --containing a word of the corpus"
            )
        # Where the store has the words, their counts can show that they are no keys.
        is_judged = not self.lexicon.spells and len(forms) == 1
        if self.is_blocked(self.phrase[0]) or (not is_judged and self.lexicon.judge_text(phrase) & BLOCKED):
            raise UsageError(f"the filter blocks {phrase!r}; allow it, or add --filter off")
        for word in self.phrase:
            self.lexicon.traits(word)
        #: The length of a context, and what keeps the beginning novel.
        self.depth = 0
        self.novelty: Novelty | None = None
        #: The phrase and what has grown before it, last word first.
        self.ids: list[int] = []
        self.departs = False

    def plan(self, draft: Draft) -> None:
        """Give a new draft its beginning, or one to wait for if its prompt's sentence is unfinished."""
        needs_space = self.lexicon.space >= 0 and not draft.last & (SPACE | BOUNDARY)
        room = draft.room() - len(self.phrase)
        if draft.failures >= MOST_FAILURES:
            draft.given = self.phrase[::-1] + ([self.lexicon.space] if needs_space and room > 0 else [])
            return
        if draft.failures > MOST_FAILURES // 2:  # a shorter beginning may leave out what is wrong
            room = min(room, 1 << (MOST_FAILURES - draft.failures))
        self.state = draft.state
        grown = self._grown(max(0, room - needs_space))
        draft.state = self.state
        if draft.prompt.is_finished:
            draft.given = grown
            draft.end_record(False)
            draft.unjudged, draft.begun = draft.size, ""
        else:
            draft.waiting = grown

    def join(self, draft: Draft) -> bool:
        """Give a draft the longest ending of its beginning that meets it in the longest stored n-gram.
        Characters meet between words. Returns whether the two have met or may yet meet."""
        grown, before = draft.waiting, draft.tail(self.depth)
        sizes = list(range(min(len(grown), draft.room()), len(self.phrase) - 1, -1))
        if self.lexicon.spells:
            sizes = [size for size in sizes if size == len(grown) or self.lexicon.traits(grown[size]) & SPACE]
        for first in range(len(before) if draft.last & SPACE or not self.lexicon.spells else 0):
            for size in sizes:
                if self.lexicon.trie.count([*before[first:], grown[size - 1]]):
                    draft.given, draft.waiting = grown[:size], []
                    return True
        return draft.room() > len(self.phrase) and draft.size - draft.first < _BRIDGE

    def is_blocked(self, word: int) -> bool:
        return self.lexicon.traits(word) & (BLOCKED | BOUNDARY) == BLOCKED

    def allows(self, word: int) -> bool:
        traits = self.lexicon.traits(word)
        if traits & BOUNDARY:
            return True
        is_next = self.lexicon.spells and len(self.ids) == len(self.phrase)
        if is_next and traits & self.lexicon.traits(self.phrase[0]) & LETTER:  # the phrase starts a word
            return False
        is_copy = self.departs and self.novelty is not None and not self.novelty.departs(self.ids, word)
        return not is_copy and not traits & BLOCKED

    def _grown(self, room: int) -> list[int]:
        """The phrase, and up to `room` tokens before it, from the start of their sentence, last first."""
        ids = self.ids = self.phrase[::-1]
        while len(ids) <= len(self.phrase) + room + 2:
            word = self._previous()
            if word < 0 or self.lexicon.traits(word) & BOUNDARY:
                break
            ids.append(word)
            surplus = self._surplus()
            if surplus:
                del ids[len(ids) - surplus :]
                break
        keep = min(len(ids), len(self.phrase) + room)
        while keep > len(self.phrase) and not self._can_start(keep):
            keep -= 1
        return ids[:keep]

    def _can_start(self, size: int) -> bool:
        """A beginning that is cut short starts with a whole word, and not with a mark or in a number."""
        traits = self.lexicon.traits(self.ids[size - 1])
        if size == len(self.ids):
            return not traits & ENDING
        if not self.lexicon.spells:
            return not traits & MARK
        before = self.lexicon.traits(self.ids[size])
        return not traits & (MARK | NUMBER) and (before & SPACE != 0 or not traits & LETTER)

    def _surplus(self) -> int:
        """How many tokens belong to the sentence before. The word before a full stop shows if it ends one."""
        ids, last = self.ids, len(self.ids) - 1
        traits = self.lexicon.traits(ids[last])
        if not self.lexicon.spells:
            ends = last > len(self.phrase) and self.lexicon.ends_sentence(
                traits, self.lexicon.traits(ids[last - 1])
            )
            return 2 if ends else 0
        if not traits & SPACE:
            return 1 if traits & ENDING else 0
        text = "".join([self.lexicon.forms[word] for word in ids[max(0, last - _PIECE) : last][::-1]])
        piece, space, _ = text.partition(" ")
        ends = bool(space) and last - len(piece) > len(self.phrase) and piece_ends_sentence(piece)
        return len(piece) + 2 if ends else 0

    def _previous(self) -> int:
        ids = self.ids
        self.departs = self.novelty is not None and self.novelty.run(ids) >= self.novelty.longest
        for depth in range(min(self.depth, len(ids)), 0, -1):
            gram = tuple(ids[len(ids) - depth :][::-1])
            number, words, counts = self.predecessors.counted(gram)
            word = self.sampler.choose(self, depth, number, words, counts)
            if word >= 0:
                return word
        return -1
