"""Reading a query against tokens that ngramdb 0.1.0 stored, which cut words at the marks inside them."""

import re
from collections.abc import Callable

from ngramdb.kernel.vocabulary import Vocabulary
from ngramdb.text.tokenisers import LETTER_MARKS, MID_LETTER, WordTokeniser

_INNER_MARK = f'(?<=.)([{LETTER_MARKS}{MID_LETTER}"])'


class CutWords(WordTokeniser):
    """The `word` tokeniser, but a word that a store has only in parts is read in those parts."""

    def __init__(self, vocabulary: Vocabulary, has_pair: Callable[[list[int]], bool]) -> None:
        self.vocabulary, self.has_pair = vocabulary, has_pair

    def split(self, text: str) -> list[str]:
        forms = super().split(text)
        return forms if text.isascii() else [part for form in forms for part in self._as_stored(form)]

    def _as_stored(self, form: str) -> list[str]:
        parts = [part for part in re.split(_INNER_MARK, form) if part]
        if len(parts) == 1:
            return parts
        head, mark = self.fold(parts[0]), parts[1]
        first, stop = self.vocabulary.words.starting(head + mark)
        ids = [self.vocabulary.id(head), self.vocabulary.id(mark)]
        is_cut = first == stop and min(ids) >= 0 and self.has_pair(ids)
        return parts if is_cut else [form]
