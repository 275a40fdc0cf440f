"""The index as NumPy and Arrow arrays, for work on many n-grams at once."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.index.trie import Index
from ngramdb.index.vocabulary import Strings
from ngramdb.text.markers import BREAK, START
from ngramdb.text.tokenisers import CHAR, Tokeniser

#: Rows in a batch: one DuckDB row group.
BATCH = 122_880
ROWS = pa.schema([("context", TEXT), ("next_word", TEXT), ("count", pa.int64())])


def arrow(strings: Strings) -> pa.Array:
    buffers = [None, pa.py_buffer(strings.offsets), pa.py_buffer(strings.data)]
    return pa.Array.from_buffers(TEXT, len(strings), buffers)


class Grams:
    """Spells out the nodes of a trie, given each level's `words`, and `starts` within each level."""

    def __init__(
        self, words: Sequence[Array], starts: Sequence[Array], vocabulary: pa.Array, tokeniser: Tokeniser
    ) -> None:
        self._words, self._starts, self._vocabulary, self._tokeniser = words, starts, vocabulary, tokeniser
        self._joiner = pa.scalar(tokeniser.joiner, TEXT)
        self._can_spell_marker = tokeniser is CHAR and pc.any(pc.equal(vocabulary, "<")).as_py()
        if self._can_spell_marker:  # BREAK stands in for the real marker until literal ones are escaped
            self._vocabulary = pc.replace_substring(vocabulary, START, BREAK)

    @classmethod
    def of(cls, index: Index) -> "Grams":
        words = [np.asarray(level.words) for level in index.levels]
        starts = [np.asarray(level.starts) for level in index.levels]
        return cls(words, starts, arrow(index.vocabulary.words), index.tokeniser)

    def _parents(self, n: int, first: int, stop: int) -> tuple[int, int, Array]:
        """The range of contexts above some n-grams, and each n-gram's place in that range."""
        starts = self._starts[n - 1]
        low, high = starts.searchsorted(np.array([first, stop - 1], starts.dtype), "right").tolist()
        fanout = np.diff(starts[low - 1 : high + 1].astype(np.int64).clip(first, stop))
        return low - 1, high, np.repeat(np.arange(len(fanout), dtype=np.int32), fanout)

    def _joined(self, n: int, first: int, stop: int) -> pa.Array:
        if n == 0:
            return pa.array([""], TEXT)
        words = self._vocabulary.take(self._words[n - 1][first:stop])
        if n == 1:
            return words
        low, high, parents = self._parents(n, first, stop)
        return pc.binary_join_element_wise(self._joined(n - 1, low, high).take(parents), words, self._joiner)

    def as_contexts(self, n: int, first: int, stop: int) -> pa.Array:
        """A range of n-grams, each as the `context` column spells it."""
        joined = self._joined(n, first, stop)
        if not self._can_spell_marker:
            return joined
        grams = ([START if char == BREAK else char for char in gram] for gram in joined.to_pylist())
        return pa.array(map(CHAR.context, grams), TEXT)

    def rows(self, n: int, counts: Array, start: int = 0) -> Iterator[pa.RecordBatch]:
        """Rows as in `ngrams_n`, for the nodes from `start` on. A node with no count has no row."""
        for first in range(start, start + len(counts), BATCH):
            stop = min(first + BATCH, start + len(counts))
            low, high, parents = self._parents(n, first, stop)
            contexts = self.as_contexts(n - 1, low, high).take(parents)
            words = self._vocabulary.take(self._words[n - 1][first:stop])
            seen = counts[first - start : stop - start].astype(np.int64)
            batch = pa.record_batch([contexts, words, seen], schema=ROWS)
            yield batch if seen.all() else batch.filter(seen > 0)


def table_rows(index: Index, n: int) -> Iterator[pa.RecordBatch]:
    """The rows of `ngrams_n`, streamed from the index."""
    for batch in Grams.of(index).rows(n, np.asarray(index.levels[n - 1].counts)):
        yield batch
        index.release()
