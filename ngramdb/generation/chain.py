"""The generation loop. It takes a batch of texts a token at a time, so their lookups run side by side."""

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.generation.containing import MOST_FAILURES, Containing, MixedPredecessors, Predecessors
from ngramdb.generation.draft import Draft
from ngramdb.generation.lexicon import Lexicon
from ngramdb.generation.novelty import Novelty, Texts, novelty_for
from ngramdb.generation.options import MAX_SENTENCE, Options
from ngramdb.generation.prompt import TAIL, Prompt
from ngramdb.generation.traits import (
    BLOCKED,
    BOUNDARY,
    ENCLOSES,
    ENDING,
    GROUP,
    LETTER,
    MARK,
    SPACE,
    count_words,
)
from ngramdb.index.mixture import Mixture, Model
from ngramdb.kernel.buffers import integers
from ngramdb.kernel.lanes import Lanes
from ngramdb.kernel.mixed_sampling import MixedSampler
from ngramdb.kernel.sampling import BATCH, Sampler
from ngramdb.model.allowed import AllowedForms
from ngramdb.text.tokenisers import MAX_TOKEN

#: `novel` looks for a smooth way out of a run from this many tokens before it must take any way out.
_WARNING = 2
#: The tokens that may be spent on versions of one text that are out of bounds, and what a version adds.
_BUDGET = 1_000_000
_EACH_VERSION = 100
#: The part of that which `novel` may spend on drawing copied sentences again.
_REDRAWING = 3_000


class Chain:
    """For one thread. It serves call after call, so that its tables and what it knows of words are kept."""

    def __init__(self, index: Model, allowed: AllowedForms, method: str, corpora: Texts) -> None:
        self.corpora = corpora
        self.index, self.lexicon = index, Lexicon(index, allowed)
        #: Mixed stores have no one trie, so their sampler looks each context up by itself.
        self.trie = None if isinstance(index, Mixture) else index.trie
        self.sampler, self.prompt = _sampler(index, method), Prompt("", index, self.lexicon)
        self.drafts: list[Draft] = []
        self.nodes, self.words, self.found = integers(BATCH), integers(BATCH), integers(BATCH)
        self.lanes = Lanes()
        self.predecessors: Predecessors | None = None
        self.options: Options | None = None
        self.shape = (1.0, 0, 1.0)

    def start(self, text: str, options: Options, count: int, seed: int) -> list[str]:
        """Returns the list that `advance` fills."""
        if options is not self.options:
            self._configure(options)
        if text != self.prompt.text:
            self.prompt = Prompt(text, self.index, self.lexicon)
        if self.min_words > self.limit:
            self._check_room_for_words()
        self.unwanted_first = self.prompt.unwanted if self.is_one_sentence else 0
        self.seed, self.count, self.texts, self.started = seed, count, [""] * count, 0
        self.active = min(self.count, BATCH)
        for lane in range(self.active):
            if lane == len(self.drafts):
                self.drafts.append(Draft(self.lexicon))
            self._take_next(self.drafts[lane])
        return self.texts

    def advance(self) -> bool:
        """Draw for a short while. Returns whether there is more to draw."""
        for _ in range(1 if self.sampler.cuts else 1024):
            self.sampler.propose(self.drafts, self.active, self.depth)
            for lane in range(self.active):
                draft = self.drafts[lane]
                self.lexicon.ask_for(draft.proposal)
            lane = 0
            while lane < self.active:
                draft = self.drafts[lane]
                self.words[lane] = self._step(draft)
                if draft.number >= 0:
                    lane += 1
                else:
                    self.active -= 1
                    self.drafts[lane], self.drafts[self.active] = self.drafts[self.active], draft
            if not self.active:
                self.texts = []
                return False
            self._move_on()
        return True

    def _configure(self, options: Options) -> None:
        order = options.order or self.lexicon.order
        if order > self.lexicon.order:
            raise UsageError(
                f"order cannot be {order}, as this store's is {self.lexicon.order}; "
                f"ask for less, or ingest again with --order {order}"
            )
        self.depth, self.is_one_sentence = order - 1, options.length is None
        self.limit = MAX_SENTENCE if self.is_one_sentence else options.length
        self.min_words, self.max_chars = options.min_words or 0, options.max_chars or 0
        shape = options.temperature, options.top_k or 0, options.top_p or 1.0
        if shape != self.shape:
            self.shape = shape
            self.sampler.reshape(shape[0], shape[1], shape[2])
        is_novel = options.novel and (any(self.corpora) or self.lexicon.order > 1)  # 1-grams show no run
        self.novelty = novelty_for(self.index, self.corpora) if is_novel else None
        self.containing = self._containing(options.containing) if options.containing else None
        self.options = options

    def _check_room_for_words(self) -> None:
        """A token is at most one word, but for a `whitespace` token in a script that has no spaces."""
        most = count_words(self.prompt.text) + self.limit
        if self.min_words > most and (self.lexicon.is_prose or self.lexicon.spells):
            raise UsageError(
                f"min-words cannot be {self.min_words}, as the text ends after {self.limit} more tokens; "
                f"give {most} or less, or a greater --length"
            )

    def _containing(self, phrase: str) -> Containing:
        if self.predecessors is None:
            index = self.index
            self.predecessors = (
                MixedPredecessors(index) if isinstance(index, Mixture) else Predecessors(index)
            )
        containing = Containing(phrase, self.index, self.lexicon, self.sampler, self.predecessors)
        if len(containing.phrase) > self.limit:
            raise UsageError(
                f"length cannot be {self.limit} with {phrase!r}; give {len(containing.phrase)} or more"
            )
        self.required, containing.depth = len(containing.phrase), self.depth
        containing.novelty = self.novelty and novelty_for(self.index, self.corpora, backwards=True)
        return containing

    def _take_next(self, draft: Draft) -> int:
        """Each text has its own random numbers, so it is the same in any batch."""
        if self.started == self.count:
            draft.number = -1
            return -1
        draft.number, draft.spent = self.started, 0
        draft.start_stream(self.seed, self.started)
        self.started += 1
        return self._begin(draft, 0)

    def _begin(self, draft: Draft, failures: int) -> int:
        draft.begin(self.prompt, self.limit)
        draft.failures = failures
        if self.containing is not None:
            self.containing.plan(draft)
        return self._locate(draft)

    def _locate(self, draft: Draft) -> int:
        """Look up a draft's context afresh."""
        if self.trie is None:
            return -1
        for depth in range(1, self.depth + 1):
            draft.contexts[depth] = -1
        for at in range(max(0, draft.size - self.depth), draft.size):
            for depth in range(self.depth, 0, -1):
                draft.contexts[depth] = self.trie.child(depth - 1, draft.contexts[depth - 1], draft.ids[at])
        return -1

    def _move_on(self) -> None:
        """Extend each draft's context by its new word."""
        if self.trie is None:
            return
        for depth in range(self.depth, 0, -1):
            for lane in range(self.active):
                draft = self.drafts[lane]
                self.nodes[lane], self.found[lane] = draft.contexts[depth - 1], self.words[lane]
            if depth > 1:
                self.trie.children(depth - 1, self.nodes, self.words, self.found, self.active, self.lanes)
            for lane in range(self.active):
                if self.words[lane] >= 0:
                    draft = self.drafts[lane]
                    draft.contexts[depth] = self.found[lane]

    def _step(self, draft: Draft) -> int:
        """Add a token, and return it. Like each method that moves a draft elsewhere, it returns -1 then."""
        if draft.waiting and self.containing is not None and not self.containing.join(draft):
            return self._begin(draft, MOST_FAILURES)
        is_given, before = len(draft.given) > 0, draft.last
        if not is_given and draft.room() <= 0:
            return self._finish(draft) if self._judge(draft) >= 0 else -1
        word = draft.given.pop() if is_given else self._draw(draft)
        if word < 0:
            return self._begin(draft, MOST_FAILURES)
        if is_given and draft.failures < MOST_FAILURES and not self._is_sound(draft, word):
            return self._begin(draft, draft.failures + 1)
        traits = self.lexicon.traits(word)
        may_end = self.is_one_sentence and not draft.waiting and not draft.given

        spelt = self._judge(draft) if traits & (SPACE | BOUNDARY) else 0
        if spelt < 0:
            return -1
        if may_end and draft.made and (traits & BOUNDARY or spelt & ENDING):
            return self._finish(draft)
        if traits & BOUNDARY:
            draft.end_record(False)
            word = self.lexicon.vocabulary.start
        else:
            draft.append(word, is_given and len(draft.given) < self.required)
        if is_given:
            draft.fixed = draft.size
            draft.save()

        if self.lexicon.spells:
            is_cut = traits & ENDING != 0 or draft.size - draft.unjudged >= MAX_TOKEN
            if is_cut and self._judge(draft) < 0:
                return -1
            if is_cut or traits & BOUNDARY or (traits & SPACE and not spelt & GROUP):
                draft.unjudged, draft.begun = draft.size, ""
                draft.save()
        return self._finish(draft) if may_end and self.lexicon.ends_sentence(before, traits) else word

    def _draw(self, draft: Draft) -> int:
        """The next word, or -1 if there is none on the way to a required phrase."""
        draft.unwanted = BOUNDARY | ENDING if draft.waiting else 0 if draft.made else self.unwanted_first
        draft.unwanted |= draft.last & BOUNDARY  # a record is never empty
        if self.lexicon.spells and draft.size == draft.fixed > draft.first:  # the phrase ends a word
            draft.unwanted |= draft.last & LETTER
        if draft.size > 4 * draft.made + 2 * TAIL:  # nearly every token has been left out
            draft.unwanted |= ENCLOSES
        word = self.sampler.draw(draft, self.depth, 0)
        if word < 0 and not draft.waiting:
            raise NgramdbError(
                "the store has no word to go on with; ingest some text, or loosen --filter or --min-count"
            )
        if self.novelty is None or word < 0:
            return word
        is_end = self.lexicon.traits(word) & (BOUNDARY | ENDING)
        if is_end and not self._may_redraw(draft) and self._ends_copy([*draft.tail(TAIL), word]):
            draft.unwanted |= BOUNDARY | ENDING
            other = self.sampler.draw(draft, self.depth, 0)
            word = other if other >= 0 else word
        return word if self.lexicon.traits(word) & BOUNDARY else self._novel(draft, self.novelty, word)

    def _may_redraw(self, draft: Draft) -> bool:
        """Whether a copied sentence is dropped for a new one, which reads better than one made to go on."""
        return self.is_one_sentence and draft.spent < _REDRAWING

    def _ends_copy(self, ids: list[int]) -> bool:
        """Whether the corpus holds the last sentence, whatever marks stand around that."""
        stop = len(ids)
        while stop and self._is_any(ids[stop - 1], BOUNDARY | MARK | SPACE):
            stop -= 1
        first = stop - 1
        while first > 0 and not self._opens_sentence(ids, first):
            first -= 1
        while stop and self._is_any(ids[first], BOUNDARY | MARK | SPACE):
            first += 1
        return stop > 0 and self.novelty is not None and self.novelty.is_copy(ids[first:stop])

    def _opens_sentence(self, ids: list[int], at: int) -> bool:
        last, before = ids[at - 1], ids[at - 2] if at > 1 else -1
        if self.lexicon.spells and self._is_any(last, SPACE):
            return self._is_any(before, ENDING) or (before >= 0 and self.lexicon.forms[before] in ".!?")
        return self._is_any(last, BOUNDARY | ENDING)

    def _is_any(self, word: int, traits: int) -> bool:
        return word >= 0 and self.lexicon.traits(word) & traits != 0

    def _novel(self, draft: Draft, novelty: Novelty, word: int) -> int:
        """The word drawn, or one that leaves the corpus in its place."""
        room = novelty.longest - novelty.run(draft.tail(TAIL))
        depth = min(self.depth, self.lexicon.order - 2)
        if room > _WARNING or (room > 0 and (self.lexicon.traits(word) & MARK or not depth)):
            return word
        # A mark is no way out of a copied run, as the words around it would still be a copy.
        draft.unwanted |= BOUNDARY | (ENCLOSES if self.lexicon.spells else MARK)
        draft.departing = novelty
        other = word if draft.allows(word) else self.sampler.draw(draft, depth, depth if room > 0 else 0)
        draft.departing = None
        return other if other >= 0 else word

    def _is_sound(self, draft: Draft, word: int) -> bool:
        """Whether a given token keeps the promises of the filter and of `novel`."""
        draft.unwanted = 0
        if self.novelty is not None and self.novelty.run([*draft.tail(TAIL), word]) > self.novelty.longest:
            return False
        return draft.allows(word)

    def _judge(self, draft: Draft) -> int:
        """The traits of the word or number that characters have spelt. If it is blocked, it is taken back."""
        if not self.lexicon.spells:
            return 0
        traits = self.lexicon.judge_text(draft.unjudged_text())
        if not traits & BLOCKED:
            return traits
        if draft.size > draft.saved_size:
            draft.take_back()
            return self._locate(draft)
        if draft.size > draft.first and draft.failures < MOST_FAILURES:
            return self._begin(draft, draft.failures + 1)
        return 0  # the user typed it

    def _finish(self, draft: Draft) -> int:
        if self.novelty is not None and self._may_redraw(draft) and self._ends_copy(draft.tail(TAIL)):
            draft.spent += draft.size + _EACH_VERSION
            return self._begin(draft, 0)
        text = draft.written()
        if not 0 < self.max_chars < len(text) and (not self.min_words or count_words(text) >= self.min_words):
            self.texts[draft.number] = text
            return self._take_next(draft)
        draft.spent += draft.size + _EACH_VERSION
        if draft.spent > _BUDGET:
            bounds = {"--min-words": self.min_words, "--max-chars": self.max_chars}
            asked = " and ".join([f"{flag} {bound}" for flag, bound in bounds.items() if bound])
            remedy = "give --length, which goes on past a sentence" if self.is_one_sentence else "--length"
            raise NgramdbError(f"no text that was drawn meets {asked}; change the bounds, or {remedy}")
        return self._begin(draft, 0)


def _sampler(index: Model, method: str) -> Sampler:
    if not isinstance(index, Mixture):
        return Sampler(index.distribution(method))
    parts = [(part.index.distribution(method), part.ids, share) for part, share in index.weighed_parts()]
    return MixedSampler(parts, index.vocabulary.start)
