"""From raw text to forms and word ids, a call at a time.

No token spans white space, so text is taken a *piece* at a time. The tokeniser says what a piece holds, and
its answers are remembered. It is not asked about a piece of ASCII letters, which is one token.
"""

from ngramdb.kernel.buffers import doubled
from ngramdb.kernel.vocabulary import Vocabulary
from ngramdb.text.markers import BREAK, START
from ngramdb.text.tokenisers import MAX_TOKEN, Tokeniser

#: How many pieces are remembered, and the longest that is.
_REMEMBERED = 50_000
_LONGEST = 64
#: The most characters that a query reads.
_LOOK_BACK = 16 * MAX_TOKEN


class Ids:
    """A list of word ids that the kernel's loops can read."""

    def __init__(self, room: "memoryview[int]") -> None:
        self.items, self.size = room, 0

    def append(self, word: int) -> None:
        if self.size == len(self.items):
            self.items = doubled(self.items)
        self.items[self.size] = word
        self.size += 1


class Reader:
    """Threads may share one."""

    def __init__(self, vocabulary: Vocabulary, tokeniser: Tokeniser) -> None:
        self.vocabulary, self.tokeniser = vocabulary, tokeniser
        self.is_prose, self.is_spaced = tokeniser.is_prose, tokeniser.is_spaced
        self.forms: dict[str, list[str]] = {}
        self.ids: dict[bytes, list[int]] = {}

    def tail(self, text: str, count: int) -> list[str]:
        """At least the last `count` forms of the last line, or all of them after a BREAK."""
        forms: list[str] = []
        at, limit = len(text), max(0, len(text) - _LOOK_BACK)
        while len(forms) < count:
            char = text[at - 1] if at > limit else "\n"
            if char == "\n":
                forms.append(BREAK)
                break
            stop, at = at, at - 1
            if not self.is_spaced:
                forms.append(text[at:stop])
            elif not char.isspace():
                is_letters = _is_letter(ord(char))
                while at > limit:
                    char = text[at - 1]
                    if not _is_letter(ord(char)):
                        if char.isspace():
                            break
                        is_letters = False
                    at -= 1
                if is_letters and stop - at <= _LONGEST:
                    forms.append(text[at:stop])
                else:
                    forms += reversed(self.split(text[at:stop]))
        forms.reverse()
        return forms

    def unfinished(self, text: str) -> tuple[str, str]:
        """The token at the end of a text that one more letter would extend, as the tokeniser spells it and
        as the text does. So `won'` is one, and `end.` is not."""
        at = stop = len(text)
        while at > max(0, stop - _LONGEST) and _is_letter(ord(text[at - 1])):
            at -= 1
        if not self.is_spaced or not stop or text[stop - 1].isspace():
            return "", ""
        if at == 0 or text[at - 1].isspace():
            return text[at:], text[at:]
        if self.is_prose and text[stop - 1] == ".":
            return "", ""
        last = self.tail(text, 1).pop()
        letter = last[len(last) - 1] if last.isalpha() else "a"  # a run of katakana takes no Latin letter
        typed = self.tail(text + letter, 1).pop().removesuffix(letter)
        if typed and last.endswith(typed):  # `U.S` is a token, although `U.Sa` is not
            typed = last
        if text.endswith(typed):
            return typed, typed
        for size in range(1, min(stop, 4 * len(typed) + 4) + 1):
            if self.split(text[stop - size :] + letter) == [typed + letter]:
                return typed, text[stop - size :]
        return typed, ""

    def split(self, piece: str) -> list[str]:
        """The forms of a piece. The list must not be changed."""
        forms = self.forms.get(piece)
        if forms is None:
            forms = self.tokeniser.split(piece)
            if len(piece) <= _LONGEST:
                if len(self.forms) >= _REMEMBERED:
                    self.forms = {}
                self.forms[piece] = forms
        return forms

    def fold(self, form: str) -> str:
        """The word that is counted for a form, or the start marker for a BREAK."""
        is_lower = True
        for char in form:
            if not _is_letter(ord(char)):
                return START if form == BREAK else self.tokeniser.fold(form)
            is_lower = is_lower and char >= "a"
        return form if is_lower or not self.is_prose else form.lower()

    def read(self, line: str, ids: Ids) -> None:
        """Append the ids of a line's tokens. An unknown word's is -1."""
        if not self.is_spaced:
            for char in line:
                ids.append(self.vocabulary.id(char))
            return
        raw = line.encode("utf-8", "surrogatepass")
        folded = raw.lower() if self.is_prose else raw
        at = 0
        while at < len(raw):
            first = at
            while at < len(raw) and _is_letter(raw[at]):
                at += 1
            letters = at
            while at < len(raw) and raw[at] != 32:
                at += 1
            # In prose, a mark that ends a piece is a token of its own.
            ends_in_mark = self.is_prose and at == letters + 1 and _is_mark(raw[letters])
            if first < letters <= first + _LONGEST and (letters == at or ends_in_mark):
                ids.append(self.vocabulary.find(folded, first, letters))
                if ends_in_mark:
                    ids.append(self.vocabulary.find(folded, letters, at))
            elif first < at:
                for word in self._ids_of(raw[first:at]):
                    ids.append(word)
            at += 1

    def _ids_of(self, piece: bytes) -> list[int]:
        ids = self.ids.get(piece)
        if ids is None:
            forms = self.tokeniser.split(piece.decode("utf-8", "surrogatepass"))
            ids = [self.vocabulary.id(self.fold(form)) for form in forms]
            if len(piece) <= _LONGEST:
                if len(self.ids) >= _REMEMBERED:
                    self.ids = {}
                self.ids[piece] = ids
        return ids


def _is_letter(code: int) -> bool:
    return 97 <= code | 32 <= 122


def _is_mark(code: int) -> bool:
    return 33 <= code <= 47 or 58 <= code <= 64
