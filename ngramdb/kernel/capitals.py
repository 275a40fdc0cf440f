"""The capitals that a word takes in its place."""

import cython

from ngramdb.kernel.vocabulary import Strings, Vocabulary
from ngramdb.text import prose
from ngramdb.text.markers import BREAK
from ngramdb.text.tokenisers import WORD

if not cython.compiled:  # compiled, these are C functions, which the .pxd file brings in
    from ngramdb.kernel.vocabulary import _hashed, _slot

#: The most words whose memory is asked for at once.
_ASKED = 64


class Capitals:
    """Threads may share one."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        pairs: Strings,
        words: "memoryview[int]",
        slots: "memoryview[int]",
        abbreviations: Strings,
        has_dotless_i: bool,
    ) -> None:
        """Each of `pairs` is a form, a space, and the unusual form that a word takes after it. `words` has
        the ids of those words, and `slots` is a hash table of the pairs, by first form and word."""
        self.vocabulary, self.pairs, self.words, self.slots = vocabulary, pairs, words, slots
        self.abbreviations = frozenset([abbreviations.get(at) for at in range(abbreviations.size)])
        self.has_dotless_i = has_dotless_i
        self.decoded: dict[int, tuple[str, str, str]] = {}

    def opens_sentence(self, forms: list[str]) -> bool:
        """Whether the word after these forms does."""
        return not forms[len(forms) - 1].isalnum() and prose.at_sentence_start(forms, self.abbreviations)

    def is_shouting(self, forms: list[str]) -> bool:
        """Whether the text is being written all in capitals: its last two words are, or its only one."""
        if len(forms) < 2:
            return False
        last, before = forms[len(forms) - 1], forms[len(forms) - 2]
        if not last.isupper() or not (before.isupper() or before == BREAK):
            return False
        return self._is_shouted(last) or self._is_shouted(before)

    def _is_shouted(self, form: str) -> bool:
        """Whether a form in capitals is of a word that is usually written otherwise."""
        word = self.vocabulary.id(WORD.fold(form.replace("I", "ı"))) if self.has_dotless_i else -1
        if word < 0:
            word = self.vocabulary.id(WORD.fold(form))
        return len(form) > 1 and word >= 0 and self.vocabulary.form(word) != form

    def after(self, previous: str, word: int) -> str | None:
        """A word's form after a form, where that is not its usual one."""
        code = _code(previous, word)
        for probe in range(len(self.slots)):
            at = self.slots[_slot(code, probe, len(self.slots))] - 1
            if at < 0:
                break
            if self.words[at] == word:
                pair = self.decoded.get(at)
                if pair is None:
                    pair = self.decoded[at] = self.pairs.get(at).partition(" ")
                if pair[0] == previous:
                    return pair[2]
        return None

    def ask_for(self, forms: list[str], words: "memoryview[int]", first: int, stop: int) -> None:
        """Start the reading of what `after` will need for a run of words. `forms` has each word's form.
        Each loop is short, so the processor waits for the memory of all its words at once."""
        count = min(stop - first - 1, _ASKED) if cython.compiled else 0
        asked, size = [0] * 64, len(self.slots)
        for at in range(count):
            form = forms[words[first + at]]
        for at in range(count):
            form = forms[words[first + at]]
            asked[at] = _slot(_code(form, words[first + at + 1]), 0, size)
            _prefetch_entry(self.slots, asked[at])
        for at in range(count):
            _prefetch_entry(self.words, self.slots[asked[at]] - 1)
            _prefetch_entry(self.words, self.slots[(asked[at] + 1) & (size - 1)] - 1)

    def capitalise(self, form: str) -> str:
        capitalised = prose.capitalise(form)
        if self.has_dotless_i and form.startswith("i") and capitalised != form:
            return "İ" + form[1:]
        return capitalised

    def upper(self, form: str) -> str:
        return prose.upper(form.replace("i", "İ") if self.has_dotless_i else form)


def fill_pair_slots(pairs: list[str], words: "memoryview[int]", slots: "memoryview[int]") -> None:
    """Put each pair's place, plus 1, into an empty hash table whose size is a power of 2."""
    for at in range(len(pairs)):
        code, probe = _code(pairs[at].partition(" ")[0], words[at]), 0
        while slots[_slot(code, probe, len(slots))]:
            probe += 1
        slots[_slot(code, probe, len(slots))] = at + 1


def _code(previous: str, word: int) -> int:
    code = _hashed(word, 0)
    for char in previous:
        code = _hashed(code, ord(char) & 255)
    return code


@cython.boundscheck(False)  # type: ignore[no-untyped-call]
def _prefetch_entry(numbers: "memoryview[int]", at: int) -> None:
    _prefetch(cython.address(numbers[at]))  # type: ignore[name-defined]  # noqa: F821
