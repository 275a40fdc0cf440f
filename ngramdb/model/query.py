"""A place in a text where a word is wanted, and all that ranks words there."""

from ngramdb.index.index import Index
from ngramdb.kernel.layers import TrieLayer
from ngramdb.kernel.learned import LearnedLayer
from ngramdb.kernel.search import Search
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.learned import Learned
from ngramdb.model.numbers import REACH
from ngramdb.model.suggestion import Suggestion
from ngramdb.text import prose

#: The chance that a capital typed inside a sentence starts a word usually written without one.
STRAY_CAPITAL = 0.1


class Query(Search):
    """One thread moves it from text to text."""

    def __init__(self, index: Index, learned: Learned, allowed: AllowedForms, method: str) -> None:
        Search.__init__(self)
        self.trie, self.vocabulary, self.reader = index.trie, index.vocabulary, index.reader
        self.tokeniser, self.learned, self.allowed = index.tokeniser, learned, allowed
        self.distribution = index.distribution(method)
        self.sums = self.distribution.interpolates
        self.trie_layers = [TrieLayer(self.distribution, depth) for depth in range(index.order)]
        self.learned_layers = [LearnedLayer(learned.counts, depth) for depth in range(index.order)]
        self.move_to("", False)

    def move_to(self, text: str, personal: bool) -> None:
        """Stand after whole words. A line break starts a new record."""
        length = self.trie.order - 1
        self.text, self.forms = text, self.reader.tail(text, max(length, 3))
        #: The context.
        self.context = [self.reader.fold(form) for form in self.forms[max(0, len(self.forms) - length) :]]
        #: Whether learned text takes part.
        self.personal = personal and self.sums and self.learned.counts.size > 1
        last = self.forms[len(self.forms) - 1]
        self.opens_sentence = (
            self.reader.is_prose and not last.isalnum() and prose.at_sentence_start(self.forms)
        )
        #: The partly typed word, as the tokeniser spells it, and as the text does.
        self.typed = self.replaces = ""
        self.expects_name = False
        self._make_layers()

    def _make_layers(self) -> None:
        own: list[LearnedLayer] = []
        #: The share of the probability that learned text leaves to the store.
        self.store_share = 1.0
        if self.personal:
            ids = [self.learned.id(word) for word in self.context]
            for depth in range(len(ids), -1, -1):
                layer = self.learned_layers[depth]
                left = layer.move_to(ids, self.vocabulary.start, self.store_share)
                if left < self.store_share:
                    own.append(layer)
                self.store_share = left
        else:
            ids = [self.vocabulary.id(word) for word in self.context]
        self.distribution.move_to(ids, self.store_share)
        self.floor, self.layers = self.distribution.floor, []
        for depth in range(self.distribution.longest, -1, -1):
            if self.distribution.has_layer(depth):
                self.layers.append(self.trie_layers[depth])
        self.layers += own

    def is_ruled_out(self, word: int) -> bool:
        return self.allowed.is_never_offered(word)

    def is_offered(self, word: int) -> bool:
        return self.allowed.is_always_offered(word) or self.allowed.is_offered(
            word, self.words_before(), self.personal
        )

    def words_before(self) -> list[str]:
        """Enough of them to hold a long number."""
        return [self.reader.fold(form) for form in self.reader.tail(self.text, max(REACH, self.trie.order))]

    def weight(self, word: int) -> float:
        if not self.is_offered(word):
            return 0.0
        return STRAY_CAPITAL if self.expects_name and self.allowed.form(word).islower() else 1.0

    def rank_every_word(self, k: int) -> None:
        self.begin(k)
        self.among(0, self.vocabulary.size + len(self.learned.new_words) + 3)

    def found(self) -> list[int]:
        """The best words so far."""
        return [self.words[at] for at in range(self.size)]

    def suggestions(self) -> list[Suggestion]:
        return [
            self.suggestion(self.words[at], self.allowed.form(self.words[at]), self.scores[at], "word")
            for at in range(self.size)
        ]

    def suggestion(self, word: int, form: str, score: float, kind: str) -> Suggestion:
        """A word with its evidence: the counts in the longest context where the store has seen it."""
        depth, count = self.distribution.longest, 0
        while depth >= 0:
            count = self.trie.value(depth + 1, self.distribution.node(depth, word), False)
            if count:
                break
            depth -= 1
        if count:
            total = self.trie.total(depth, self.distribution.stats[depth], False)
            context, ratio = self._spelt(depth), count / max(total, 1)
        else:
            total, context, ratio = self.trie.total_count(), "", 0.0
        if self.distribution.is_mle:
            score = ratio
        elif self.distribution.is_additive:
            score = self.distribution.probability(word)
        if self.opens_sentence:
            form = prose.capitalise(form)
        if self.typed and self.reader.is_prose and not self.typed.islower():
            form = prose.follow_capitals(form, self.typed)
        return Suggestion(form, score, context, count, total, ratio, self.replaces, kind)

    def _spelt(self, depth: int) -> str:
        words = self.context[len(self.context) - depth :]
        return " ".join(words) if self.reader.is_spaced else self.tokeniser.context(words)
