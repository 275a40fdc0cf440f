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
        #: A stem with each character that follows it somewhere, and the strings that start so.
        self.branches = lru_cache(1 << 12)(self._branches)

    def starting(self, prefix: str, within: range | None = None) -> range:
        """The strings with a prefix. It is quicker when given a range that holds them all."""
        keys, encoded = self._keys, prefix.encode(errors="surrogatepass")
        first, stop = (within.start, within.stop) if within else (0, len(keys))
        spare = 64 - 8 * len(encoded) if len(encoded) < 8 else 0
        key = int.from_bytes(encoded[:8]) << spare
        first, beyond = bisect_left(keys, key, first, stop), key + (1 << spare)
        if first == stop or keys[first] >= beyond:
            return range(first, first)
        stop = bisect_left(keys, beyond, first, stop)
        if len(encoded) > 8:
            first = bisect_left(self, prefix, first, stop)
            stop = bisect_left(self, prefix + _LAST, first, stop)
        return range(first, stop)

    def _branches(self, stem: str) -> list[tuple[str, range]]:
        found, span = [], self.starting(stem)
        at = span.start + bool(span and self[span.start] == stem)
        while at < span.stop:
            start = self[at][: len(stem) + 1]
            found.append((start, range(at, max(at + 1, self.starting(start, span).stop))))
            at = found[-1][1].stop
        return found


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
        span = self.words.starting(word)
        return span.start if span and self.words[span.start] == word else -1

    def form(self, word: int) -> str:
        return self.forms[word] or self.words[word]
