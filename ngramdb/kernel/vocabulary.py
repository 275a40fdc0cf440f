"""Words and their ids. Ids are in string order, so the words with a given prefix are a range of ids."""

import cython

from ngramdb.text.markers import END, START

#: The longest prefix whose words are kept, and how many are.
_SHORT, _KEPT = 3, 10_000


class Strings:
    """A column of UTF-8 strings, end to end, and where each one starts."""

    def __init__(self, offsets: "memoryview[int]", data: "memoryview[int]") -> None:
        self.offsets, self.data, self.view = offsets, data, data
        self.size = len(offsets) - 1

    def get(self, at: int) -> str:
        return str(self.view[self.offsets[at] : self.offsets[at + 1]], "utf-8")

    def starting(self, prefix: str) -> tuple[int, int]:
        """The range of the strings with a prefix, if they are sorted."""
        encoded = prefix.encode("utf-8", "surrogatepass")
        first = self._bisect(encoded, 0, self.size, 0)
        return first, self._bisect(encoded, first, self.size, 1)

    def _bisect(self, prefix: bytes, low: int, high: int, least: int) -> int:
        while low < high:
            middle = (low + high) >> 1
            if self._compare(middle, prefix, 0, len(prefix)) < least:
                low = middle + 1
            else:
                high = middle
        return low

    def _compare(self, at: int, text: bytes, first: int, stop: int) -> int:
        """0 if a string starts with some bytes. Otherwise it is below or above 0, as the string sorts."""
        start, end = self.offsets[at], self.offsets[at + 1]
        for step in range(stop - first):
            if start + step >= end:
                return -1
            byte = text[first + step]
            if self.data[start + step] != byte:
                return -1 if self.data[start + step] < byte else 1
        return 0


class Vocabulary:
    def __init__(
        self,
        words: Strings,
        slots: "memoryview[int]",
        forms: Strings,
        plain: Strings,
        plain_ids: "memoryview[int]",
    ) -> None:
        """`slots` is a hash table of the words. `forms` has each word as it is usually written, or '' where
        that is the word itself. `plain` has the words with marks, spelt without them, and sorted."""
        self.words, self.slots, self.forms = words, slots, forms
        self.plain, self.plain_ids = plain, plain_ids
        self.size = words.size
        self.short_prefixes: dict[str, tuple[int, int, list[int]]] = {}
        self.start, self.end = self.id(START), self.id(END)

    def id(self, word: str) -> int:
        """A word's id, or -1."""
        encoded = word.encode("utf-8", "surrogatepass")
        return self.find(encoded, 0, len(encoded))

    def find(self, text: bytes, first: int, stop: int) -> int:
        """The id of the word that some bytes spell, or -1."""
        code = 0
        for at in range(first, stop):
            code = _hashed(code, text[at])
        for probe in range(len(self.slots)):
            word = self.slots[_slot(code, probe, len(self.slots))] - 1
            if word < 0:
                break
            length = self.words.offsets[word + 1] - self.words.offsets[word]
            if length == stop - first and self.words._compare(word, text, first, stop) == 0:
                return word
        return -1

    def form(self, word: int) -> str:
        return self.forms.get(word) or self.words.get(word)

    def matching(self, prefix: str, bare: str) -> tuple[int, int, list[int]]:
        """The range of the words with a prefix, and the others that start as `bare` once their marks are
        left out. The few short prefixes are asked for most, so their answers are kept."""
        found = self.short_prefixes.get(prefix)
        if found is None:
            first, stop = self.words.starting(prefix)
            low, high = self.plain.starting(bare)
            ids = [self.plain_ids[at] for at in range(low, high if bare else low)]
            others = [word for word in ids if not first <= word < stop]
            found = first, stop, others
            if len(prefix) <= _SHORT and len(self.short_prefixes) < _KEPT:
                self.short_prefixes[prefix] = found
        return found


def fill_slots(words: Strings, slots: "memoryview[int]") -> None:
    """Put each word's id, plus 1, into an empty hash table whose size is a power of 2."""
    with cython.nogil:
        for word in range(words.size):
            code = probe = 0
            for at in range(words.offsets[word], words.offsets[word + 1]):
                code = _hashed(code, words.data[at])
            while slots[_slot(code, probe, len(slots))]:
                probe += 1
            slots[_slot(code, probe, len(slots))] = word + 1


def _hashed(code: int, byte: int) -> int:
    return (code + byte + 1) * 1_540_483_477 & 0x7FFFFFFF


def _slot(code: int, probe: int, size: int) -> int:
    return ((code ^ code >> 13) + probe) & (size - 1)
