"""An open cache of the text: its file's columns, handed to the kernel. `kernel/suffixes.py` has the terms."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ngramdb.errors import NgramdbError
from ngramdb.index.columns import MappedColumns
from ngramdb.index.cut_words import CutWords
from ngramdb.index.file import IndexFile
from ngramdb.kernel.buffers import small_integers
from ngramdb.kernel.entries import Entries
from ngramdb.kernel.reader import Reader
from ngramdb.kernel.suffixes import Segments, Shard
from ngramdb.kernel.vocabulary import Strings, Vocabulary

#: Of the columns. A cache of another version is built again.
VERSION = 1
#: The id of the break between records, which is spelt as nothing, and the number of its form.
BREAK_ID = 0


@dataclass(frozen=True)
class Part:
    """A shard, and those of its columns that are read outside the kernel."""

    shard: Shard
    text: Any
    suffixes: Any
    buckets: Any
    #: Of its segments.
    starts: Any
    sources: Any
    weights: Any
    #: Where each source starts in it, and where the last one stops.
    bounds: list[int]

    def extent(self, source: int | None) -> tuple[int, int]:
        """The positions of one source, or of all."""
        return (0, self.bounds[-1]) if source is None else (self.bounds[source], self.bounds[source + 1])


class Corpus(MappedColumns):
    """Threads may share one."""

    def __init__(self, file: IndexFile) -> None:
        super().__init__(file)
        #: The sources that hold text, in order, and those with lists of n-grams, which are not searched.
        self.sources: list[str] = self.footer["sources"]
        self.lists: list[str] = self.footer["lists"]
        self.words, self.forms = self.strings("word"), self.strings("form")
        #: The id of each form's word. Words are in string order, and forms in the order of their words.
        self.form_words = self.column("form_words")
        none = Strings(small_integers(1), memoryview(b""))
        self.vocabulary = Vocabulary(self.words, self.column("word_slots"), none, none, small_integers(0))
        self.parts = [self._part(number, *each) for number, each in enumerate(self.footer["shards"])]
        self.shards = [part.shard for part in self.parts]
        as_stored = CutWords(self.vocabulary, partial(_has, self.shards))  # no cycle keeps the file mapped
        self.reader = Reader(self.vocabulary, as_stored if self.tokeniser.is_prose else self.tokeniser)
        self.entry_forms = self.strings("entry_form")
        self.entries = Entries(self.strings("entry"), self.column("entry_sums"), self.column("entry_tree"))
        #: What other modules have worked out for this text, under names of their own.
        self.derived: dict[object, Any] = {}

    def _part(self, number: int, first: int, stop: int, bounds: list[int]) -> Part:
        text = self.column("text")[first : stop + 1]
        names = ("suffixes", "buckets", "starts", "sources", "weights", "sums")
        suffixes, buckets, *segments, sums = (self.column(f"{name}_{number}") for name in names)
        stride = self.footer["stride"]
        shard = Shard(text, self.form_words, suffixes, buckets, Segments(*segments), sums, stride)
        return Part(shard, text, suffixes, buckets, segments[0], segments[1], segments[2], bounds)

    def split(self, text: str) -> list[str]:
        """The forms of one line."""
        if not self.tokeniser.is_spaced:
            return list(text)
        split = self.reader.split
        return [form for piece in text.split() for form in split(piece)]

    def ids(self, forms: list[str]) -> list[int]:
        """An unknown word's is -1."""
        fold, id_of = self.reader.fold, self.vocabulary.id
        return [id_of(fold(form)) for form in forms]

    def has(self, ids: list[int]) -> bool:
        """Whether some record has these words in a row."""
        return _has(self.shards, ids)

    def source_number(self, name: str | None) -> int | None:
        if name is None or name in self.sources:
            return None if name is None else self.sources.index(name)
        if name in self.lists:
            raise NgramdbError(f"the source '{name}' is a list of n-grams, with no text; name another")
        raise NgramdbError(
            f"there is no source '{name}'; this store's sources: {', '.join(self.sources) or 'none'}"
        )


def _has(shards: list[Shard], ids: list[int]) -> bool:
    for shard in shards:
        first, stop = shard.span(ids, ids[-1] + 1)
        if first < stop:
            return True
    return False
