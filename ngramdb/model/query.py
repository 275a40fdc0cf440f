"""A place in a text where a word is wanted, and all that ranks words there."""

from math import exp
from typing import Any

from ngramdb.index.index import Index
from ngramdb.index.mixture import Model
from ngramdb.kernel.layers import TrieLayer
from ngramdb.kernel.learned import LearnedLayer
from ngramdb.kernel.search import Search
from ngramdb.kernel.smoothing import Distribution
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.learned import Learned
from ngramdb.model.misspellings import Misspellings
from ngramdb.model.numbers import REACH
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import KNESER_NEY
from ngramdb.text import prose, typos
from ngramdb.text.plain import could_be, plain

#: The chance that a capital typed inside a sentence starts a word usually written without one.
STRAY_CAPITAL = 0.1
#: The chance that a word usually written with a capital is typed without.
NO_CAPITAL = 0.2
#: A word that was learned this often is meant, however it is spelt.
_INSISTED = 3


class Query(Search):
    """One thread moves it from text to text."""

    def __init__(
        self, index: Model, learned: Learned, allowed: AllowedForms, misspellings: Misspellings, method: str
    ) -> None:
        Search.__init__(self)
        self.order, self.vocabulary, self.reader = index.order, index.vocabulary, index.reader
        self.tokeniser, self.sums = index.tokeniser, method == KNESER_NEY
        self.learned, self.allowed, self.misspellings = learned, allowed, misspellings
        self.shares: tuple[float, ...] = ()
        if isinstance(index, Index):  # a `MixedQuery` has these for each of its stores
            self.capitals_in_context, self.distribution = index.capitals, index.distribution(method)
            self.trie_layers = [TrieLayer(self.distribution, depth) for depth in range(index.order)]
        #: Whether misspellings are seen to when no word is being typed.
        self.mends = self.sums and index.tokeniser.is_prose and allowed.filter.level != "off"
        self.learned_layers = [LearnedLayer(learned.counts, depth) for depth in range(index.order)]
        self.move_to("", False, True)

    def use(self, learned: Learned, shares: tuple[float, ...]) -> None:
        """Take another profile's learned text, and the shares of mixed stores, from the next move on."""
        self.shares = shares
        if learned is not self.learned:
            self.learned = self.misspellings.learned = learned
            for layer in self.learned_layers:
                layer.counts = learned.counts

    def move_to(self, text: str, personal: bool, capitals: bool) -> None:
        """Stand after whole words. A line break starts a new record."""
        length = self.order - 1
        self.text, self.forms = text, self.reader.tail(text, max(length, 3))
        #: Whether learned text takes part, and whether the place decides a word's capitals.
        self.personal = personal and self.sums and self.learned.counts.size > 1
        self.capitals = capitals and self.reader.is_prose
        self.opens_sentence = self.reader.is_prose and self.capitals_in_context.opens_sentence(self.forms)
        self.is_shouting = self.capitals and self.capitals_in_context.is_shouting(self.forms)
        #: The last words, and their ids.
        self.context: list[str] = []
        self.ids: list[int] = []
        self.spelt, self.spelt_depth = "", 0
        for at in range(max(0, len(self.forms) - length), len(self.forms)):
            self._add_to_context(self.forms[at])
        self.begin_word("", "")
        self._make_layers()

    def _add_to_context(self, form: str) -> None:
        """A typo stands for the word that was meant. A word with capitals may be a name, and is left."""
        spelling = self.reader.fold(form)
        word = self.id(spelling)
        if self.mends and (
            spelling == form or not self.context or self.ids[len(self.ids) - 1] == self.vocabulary.start
        ):
            meant = (
                self.misspellings.of_word(word) if word >= 0 else self.misspellings.of_spelling(spelling, -1)
            )
            if meant is not None and not (self.personal and word in self.learned.times):
                word = meant[0]
                spelling = self.vocabulary.words.get(word)
        self.context.append(spelling)
        self.ids.append(word)

    def _make_layers(self) -> None:
        own: list[LearnedLayer] = []
        #: The share of the probability that learned text leaves to the store.
        self.store_share = 1.0
        for depth in range(len(self.ids) if self.personal else -1, -1, -1):
            layer = self.learned_layers[depth]
            left = layer.move_to(self.ids, self.vocabulary.start, self.store_share)
            if left < self.store_share:
                own.append(layer)
            self.store_share = left
        self.layers = []
        self._add_store_layers()
        self.layers += own

    def _add_store_layers(self) -> None:
        self.distribution.move_to(self.ids, self.store_share)
        self.floor = self.distribution.floor
        for depth in range(self.distribution.longest, -1, -1):
            if self.distribution.has_layer(depth):
                self.layers.append(self.trie_layers[depth])

    def begin_word(self, typed: str, replaces: str) -> None:
        """Take the partly typed word, as the tokeniser spells it and as the text does."""
        self.typed, self.replaces, self.prefix, self.marked = typed, replaces, self.reader.fold(typed), ""
        self.expects_name = typed != self.prefix and self.sums and not self.opens_sentence and typed.istitle()
        self.expects_lower_case = self.sums and self.reader.is_prose and typed.islower()

    def id(self, spelling: str) -> int:
        return self.learned.id(spelling) if self.personal else self.vocabulary.id(spelling)

    # Ranking

    def rank_every_word(self, k: int) -> None:
        self.begin(k)
        self.among(0, self.vocabulary.size + len(self.learned.new_words) + 3)

    def rank_matches(self, prefix: str, k: int) -> None:
        self.begin(k)
        self.bring_in_matches(prefix)

    def bring_in_matches(self, prefix: str) -> None:
        """The words that start with a prefix, or would if their marks had been typed."""
        bare = plain(prefix) if not prefix.isascii() or "'" in prefix else prefix
        first, stop, others = self.vocabulary.matching(prefix, bare)
        self.among(first, stop)
        #: A prefix with marks, which the further words must have too.
        self.marked = prefix if bare != prefix else ""
        if bare:
            self._among_runs(others)
            if self.marked:
                first, stop = self.vocabulary.words.starting(bare)
                if could_be(bare, prefix):
                    self.among(first, stop)
            if self.personal:
                for word in self.learned.starting(bare):
                    self.consider(word)
        self.marked = ""

    def has_words_starting(self, prefix: str) -> bool:
        first, stop = self.vocabulary.words.starting(prefix)
        return first < stop

    def _among_runs(self, words: list[int]) -> None:
        first = stop = 0
        for word in words:
            if word != stop:
                self.among(first, stop)
                first = word
            stop = word + 1
        self.among(first, stop)

    def is_ruled_out(self, word: int) -> bool:
        return self.allowed.is_never_offered(word)

    def is_offered(self, word: int) -> bool:
        return self.allowed.is_always_offered(word, self.learned) or self.allowed.is_offered(
            word, self.words_before(), self.learned, self.personal
        )

    def words_before(self) -> list[str]:
        """Enough of them to hold a long number, or a blocked phrase."""
        return [self.reader.fold(form) for form in self.reader.tail(self.text, max(REACH, self.order))]

    def weight(self, word: int) -> float:
        if (self.marked and not could_be(self.learned.word(word), self.marked)) or not self.is_offered(word):
            return 0.0
        if self.tag and self.chance > 1 and could_be(self.learned.word(word), self.prefix):
            return 0.0  # it starts as typed, so it needs no correction
        weight = 1.0
        if self.expects_name and self.form(word).islower():
            weight = STRAY_CAPITAL
        elif self.expects_lower_case and not self.form(word).islower():
            weight = NO_CAPITAL
        return weight * self.misspelling_weight(word)

    def misspelling_weight(self, word: int) -> float:
        """A misspelling scores less than its right word would even as the correction of its first letters.
        It is never a correction itself."""
        if not (self.mends or (self.typed and self.sums and self.reader.is_prose)):
            return 1.0
        meant = self.misspellings.of_word(word)
        if meant is None or (self.personal and self.learned.times.get(word, 0) >= _INSISTED):
            return 1.0
        if self.tag:
            return 0.0
        chance = exp(-(meant[1] + typos.COSTS["unfinished"] + 1) / 10)
        right, wrong = chance * (self.terms(meant[0]) + self.floor), self.terms(word) + self.floor
        return right / wrong if right < wrong else 1.0

    def found(self) -> list[int]:
        """The best words so far."""
        return [self.words[at] for at in range(self.size)]

    def learned_terms(self, word: int) -> float:
        terms = 0.0
        for layer in self.layers:
            terms += layer.term(word) if isinstance(layer, LearnedLayer) else 0.0
        return terms

    def fill(self, words: "memoryview[int]", probabilities: "memoryview[Any]") -> None:
        """The probability of each of many words. An unknown one is -1, and has the start marker's place."""
        for at in range(len(words)):
            probabilities[at] = (
                self.terms(words[at] if words[at] >= 0 else self.vocabulary.start) + self.floor
            )

    # Suggestions

    def suggestions(self) -> list[Suggestion]:
        found = []
        for at in range(self.size):
            word, kind = self.words[at], "correction" if self.tags[at] else "word"
            found.append(
                self.suggestion(word, self.written(self.form(word), self.typed), self.scores[at], kind)
            )
        return found

    def form(self, word: int) -> str:
        """A word as it is usually written after the word before it."""
        if self.capitals and not self.opens_sentence:
            form = self.capitals_in_context.after(self.forms[len(self.forms) - 1], word)
            if form is not None:
                return form
        return self.allowed.form(word, self.learned)

    def usual_form(self, word: int) -> str:
        return self.allowed.form(word, self.learned)

    def written(self, form: str, typed: str) -> str:
        """A form with the capitals of its place, and those that have been typed."""
        if not self.capitals:
            return form
        if self.is_shouting and typed == typed.upper():
            return self.capitals_in_context.upper(form)
        if self.opens_sentence:
            form = self.capitals_in_context.capitalise(form)
        return form if not typed or typed.islower() else prose.follow_capitals(form, typed)

    def suggestion(self, word: int, written: str, score: float, kind: str) -> Suggestion:
        return self._with_evidence(self.distribution, word, written, score, kind, "")

    def _with_evidence(
        self, distribution: Distribution, word: int, written: str, score: float, kind: str, store: str
    ) -> Suggestion:
        """The evidence is the counts in the longest context where the store has seen the word."""
        trie, depth, count = distribution.trie, distribution.longest, 0
        while depth >= 0:
            count = trie.value(depth + 1, distribution.node(depth, word), False)
            if count:
                break
            depth -= 1
        if count:
            total = trie.total(depth, distribution.stats[depth], False)
            context, ratio = self._spelt(depth), count / max(total, 1)
        else:
            total, context, ratio = trie.total_count(), "", 0.0
        if distribution.is_mle:
            score = ratio
        elif distribution.is_additive:
            score = distribution.probability(word)
        return Suggestion(written, score, context, count, total, ratio, self.replaces, kind, store)

    def _spelt(self, depth: int) -> str:
        """The last words, as the `context` column has them. Most suggestions share the same ones."""
        if depth != self.spelt_depth:
            words = self.context[len(self.context) - depth :]
            self.spelt = " ".join(words) if self.reader.is_spaced else self.tokeniser.context(words)
            self.spelt_depth = depth
        return self.spelt
