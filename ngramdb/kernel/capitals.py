"""The capitals that a word takes in its place."""

from ngramdb.kernel.vocabulary import Vocabulary
from ngramdb.text import prose


class Capitals:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    def opens_sentence(self, forms: list[str]) -> bool:
        """Whether the word after these forms does."""
        return not forms[len(forms) - 1].isalnum() and prose.at_sentence_start(forms)

    def is_shouting(self, forms: list[str]) -> bool:
        """Whether the text is being written all in capitals."""
        if len(forms) < 2:
            return False
        last, before = forms[len(forms) - 1], forms[len(forms) - 2]
        return last.isupper() and before.isupper() and (self._is_shouted(last) or self._is_shouted(before))

    def _is_shouted(self, form: str) -> bool:
        word = self.vocabulary.id(form.lower())
        return len(form) > 1 and word >= 0 and self.vocabulary.form(word) != form

    def after(self, previous: str, word: int) -> str | None:
        """A word's form after a form, where that is not its usual one."""
        return None

    def capitalise(self, form: str) -> str:
        return prose.capitalise(form)

    def upper(self, form: str) -> str:
        return prose.upper(form)
