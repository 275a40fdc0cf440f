"""Words and their ids. Ids are in string order, so the words with a given prefix are a range of ids."""

from bisect import bisect_left
from functools import lru_cache
from typing import Any

from ngramdb.text.markers import END, START

_LAST = "\U0010ffff"


class Strings:
    """A mapped column of strings, in Arrow's `large_string` layout."""

    def __init__(self, offsets: Any, data: Any) -> None:
        self.offsets, self.data = offsets, data

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, at: int) -> str:
        return str(self.data[self.offsets[at] : self.offsets[at + 1]], "utf-8")


class SortedStrings(Strings):
    """Sorted strings. `keys` holds the first eight bytes of each as a number, to search at C speed."""

    def __init__(self, offsets: Any, data: Any, keys: Any) -> None:
        super().__init__(offsets, data)
        self._keys = keys

    def rank(self, text: str) -> int:
        """How many of the strings sort before `text`."""
        encoded = text.encode(errors="surrogatepass")
        key = int.from_bytes(encoded[:8].ljust(8, b"\0"))
        first = bisect_left(self._keys, key)
        if len(encoded) <= 8:
            return first
        return bisect_left(self, text, first, bisect_left(self._keys, key + 1, first))

    def starting(self, prefix: str) -> range:
        return range(self.rank(prefix), self.rank(prefix + _LAST))


class Vocabulary:
    def __init__(self, **columns: Any) -> None:
        self.words = SortedStrings(columns["word_offsets"], columns["word_data"], columns["word_keys"])
        self.size = len(self.words)
        #: Each word as it is usually written, or '' where that is the word itself.
        self.forms = Strings(columns["form_offsets"], columns["form_data"])
        #: The words that have apostrophes or accents, spelt without them, and those words' ids.
        self.plain = SortedStrings(columns["plain_offsets"], columns["plain_data"], columns["plain_keys"])
        self.plain_ids = columns["plain_ids"]
        #: A word's id, or -1.
        self.id = lru_cache(1 << 16)(self._id)
        self.start, self.end = self.id(START), self.id(END)

    def _id(self, word: str) -> int:
        at = self.words.rank(word)
        return at if at < self.size and self.words[at] == word else -1

    def form(self, word: int) -> str:
        return self.forms[word] or self.words[word]
