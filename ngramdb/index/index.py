"""An open index: its file's columns, handed to the kernel."""

import mmap

from ngramdb.index.columns import MappedColumns
from ngramdb.index.cut_words import CutWords
from ngramdb.index.file import IndexFile
from ngramdb.kernel.capitals import Capitals
from ngramdb.kernel.reader import Reader
from ngramdb.kernel.scoring import Scorer
from ngramdb.kernel.smoothing import Distribution
from ngramdb.kernel.spelling import Spellings
from ngramdb.kernel.trie import Trie
from ngramdb.kernel.vocabulary import Vocabulary


class Index(MappedColumns):
    def __init__(self, file: IndexFile) -> None:
        super().__init__(file)
        self.trie = Trie(memoryview(self.data).cast("Q"), self.footer["levels"])
        self.order: int = self.trie.order
        #: How many n-grams there are, of every order.
        self.size = sum(map(self.trie.size, range(1, self.order + 1)))
        self.vocabulary = Vocabulary(
            self.strings("word"),
            self.column("word_slots"),
            self.strings("form"),
            self.strings("plain"),
            self.column("plain_ids"),
        )
        trie = self.trie
        as_stored = CutWords(self.vocabulary, lambda ids: trie.order == 1 or trie.find(ids) >= 0)
        self.reader = Reader(self.vocabulary, as_stored if self.tokeniser.is_prose else self.tokeniser)
        self.spellings = Spellings(self.column("spellings"))
        self.capitals = Capitals(
            self.vocabulary,
            self.strings("pair"),
            self.column("pair_words"),
            self.column("pair_slots"),
            self.strings("abbreviation"),
            self.footer["dotless_i"],
        )

    def distribution(self, method: str) -> Distribution:
        return Distribution(self.trie, self.footer["discounts"], method)

    def scorer(self, method: str) -> Scorer:
        return Scorer(self.distribution(method), self.reader)

    def release(self) -> None:
        """Let go of the pages read so far, so that a scan of the whole index stays small in memory."""
        self.data.madvise(mmap.MADV_DONTNEED)
