"""Which words may be offered, and in what form."""

from collections.abc import Set

from ngramdb.index.mixture import Mixture, Model
from ngramdb.model.learned import Learned
from ngramdb.model.numbers import GroupedNumbers, MixedNumbers
from ngramdb.text import private
from ngramdb.text.filter import WordFilter, key
from ngramdb.text.markers import unescape
from ngramdb.text.prose import is_wordlike

_UNKNOWN = 0
_NEVER = 1  # a marker, a mark, or a blocked word
_PRIVATE = 2  # and perhaps blocked too. Thousands can share a prefix, so that is asked only when it matters
_DEPENDS = 3  # it can be part of a long number, or end a blocked phrase
_ALWAYS = 4


class AllowedForms:
    """A word is judged when it is first met. Nothing learned is kept, so threads and profiles share one."""

    def __init__(self, index: Model, word_filter: WordFilter, dictionary: Set[str] | None) -> None:
        """`dictionary` has the only words that may be offered, as the filter's lists spell them."""
        self.dictionary = dictionary
        self.trie, self.vocabulary = index.trie, index.vocabulary
        self.is_prose, self.is_spaced = index.tokeniser.is_prose, index.tokeniser.is_spaced
        self.filter = word_filter
        self.numbers = (
            MixedNumbers(index, word_filter)
            if isinstance(index, Mixture)
            else GroupedNumbers(index, word_filter)
        )
        self.verdicts = memoryview(bytearray(index.vocabulary.size))
        self.verdicts[index.vocabulary.start] = self.verdicts[index.vocabulary.end] = _NEVER
        self.forms: dict[int, str] = {}

    def form(self, word: int, learned: Learned) -> str:
        """A word as it is usually written."""
        form = self.forms.get(word)
        if form is None:
            form = unescape(learned.form(word))
            if word < self.vocabulary.size:  # the ids after those mean other words in each profile
                self.forms[word] = form
        return form

    def is_never_offered(self, word: int) -> bool:
        """Whether that is known already."""
        return word < len(self.verdicts) and self.verdicts[word] == _NEVER

    def is_always_offered(self, word: int, learned: Learned) -> bool:
        return self._verdict(word, learned) == _ALWAYS

    def is_offered(self, word: int, before: list[str], learned: Learned, personal: bool) -> bool:
        """Whether a word may follow some others. With `personal`, a private one may if it was learned."""
        verdict = self._verdict(word, learned)
        if verdict in (_NEVER, _ALWAYS):
            return verdict == _ALWAYS
        if self.filter.blocks_after(before, self.form(word, learned)):
            return False
        if personal and word in learned.times:
            return verdict == _DEPENDS or not self.filter.blocks(self.form(word, learned))
        return verdict == _DEPENDS and not self.numbers.is_private(before, self.form(word, learned))

    def admits(self, form: str, before: list[str]) -> bool:
        """Whether a word that neither the store nor learned text has may follow some others."""
        verdict = self._judge(form, 0)
        return verdict == _ALWAYS or (verdict == _DEPENDS and not self.is_hidden_after(before, form))

    def is_hidden_after(self, before: list[str], form: str) -> bool:
        """Whether a word would end a blocked phrase, or be part of a private number."""
        return self.filter.blocks_after(before, form) or self.numbers.is_private(before, form)

    def _verdict(self, word: int, learned: Learned) -> int:
        if word >= len(self.verdicts):
            return self._judge(self.form(word, learned), 0)
        if self.verdicts[word] == _UNKNOWN:
            self.verdicts[word] = self._judge(self.form(word, learned), self.trie.count([word]))
        return self.verdicts[word]

    def _judge(self, form: str, count: int) -> int:
        if not self.is_spaced:
            return _ALWAYS
        if self.dictionary is not None and key(form) not in self.dictionary:
            return _NEVER
        if not form.isalpha():
            if self.is_prose and not is_wordlike(form):
                return _NEVER
            if self.filter.keeps_private(form, count):
                return _PRIVATE
        if self.filter.blocks(form):
            return _NEVER
        return _DEPENDS if self.depends_on_context(form) else _ALWAYS

    def depends_on_context(self, form: str) -> bool:
        """Whether `is_hidden_after` can hold for a word."""
        return self.filter.ends_phrase(form) or (self.filter.level != "off" and private.is_group(form))
