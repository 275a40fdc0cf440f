"""Which words may be offered, and in what form."""

from ngramdb.index.trie import Index
from ngramdb.model.learned import Learned
from ngramdb.text.filter import WordFilter
from ngramdb.text.markers import unescape
from ngramdb.text.prose import is_wordlike
from ngramdb.text.tokenisers import CHAR, WORD


class Offers(dict[int, str]):
    """A word's id to its usual form, or to '' when it must not be offered. Fills as words are met."""

    def __init__(self, index: Index, learned: Learned, word_filter: WordFilter) -> None:
        super().__init__({index.vocabulary.start: "", index.vocabulary.end: ""})
        self._index, self._learned = index, learned
        self.filter = word_filter

    def __missing__(self, word: int) -> str:
        vocabulary, tokeniser = self._index.vocabulary, self._index.tokeniser
        form = unescape(vocabulary.form(word) if word < vocabulary.size else self._learned.form(word))
        if (tokeniser is WORD and not is_wordlike(form)) or (
            tokeniser is not CHAR and self.filter.blocks(form)
        ):
            form = ""
        if word < vocabulary.size:  # a learned word's usual form can still change
            self[word] = form
        return form
