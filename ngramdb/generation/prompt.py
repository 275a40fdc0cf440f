"""The text that generation goes on from."""

from dataclasses import dataclass

from ngramdb.generation.lexicon import BOUNDARY, KNOWN, LEANS_RIGHT, MARK, QUOTE, traits_of
from ngramdb.index.index import Index
from ngramdb.text import prose
from ngramdb.text.markers import BREAK
from ngramdb.text.tokenisers import CHAR, WORD

#: More tokens than the longest context, or the longest run that `novel` allows.
_TAIL = 64


@dataclass(frozen=True)
class Prompt:
    text: str
    #: Its last tokens, after the start marker if its line has no more. An unknown word is -1.
    ids: list[int]
    #: Those of its last token.
    traits: int
    #: Whether a new sentence comes next.
    finished: bool
    #: Whether a double quote is still open.
    quoting: bool

    @classmethod
    def of(cls, text: str, index: Index) -> "Prompt":
        tokeniser, vocabulary = index.tokeniser, index.vocabulary
        forms = tokeniser.tail(text, _TAIL)[-_TAIL:]
        ids = [vocabulary.start if form == BREAK else vocabulary.id(tokeniser.fold(form)) for form in forms]
        if tokeniser is CHAR and not text:
            ids = []  # so the first character is drawn by frequency
        words = WORD.tail(text, _TAIL)
        quoting = words.count('"') % 2 == 1
        traits = KNOWN | BOUNDARY if forms[-1] == BREAK else traits_of(forms[-1])
        if text[-1:].isspace() or not text or (tokeniser is WORD and quoting and traits & QUOTE):
            traits |= LEANS_RIGHT
        return cls(text, ids, traits & ~QUOTE, prose.at_sentence_start(words), quoting)

    @property
    def unwanted(self) -> int:
        """The traits of a first token that would leave an unfinished sentence with nothing added."""
        if self.finished:
            return 0
        return BOUNDARY | MARK if self.ids[-1] < 0 else BOUNDARY
