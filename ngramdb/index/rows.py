"""The index's n-grams as rows of the count tables."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import Array
from ngramdb.index.columns import MappedColumns
from ngramdb.index.index import Index
from ngramdb.kernel import rows
from ngramdb.text.markers import BREAK, START
from ngramdb.text.tokenisers import Tokeniser

#: Rows in a batch: one DuckDB row group.
BATCH = 122_880
ROWS = pa.schema([("context", pa.string()), ("next_word", pa.string()), ("count", pa.int64())])


def as_strings(strings: pa.Array) -> tuple[Array, Array]:
    """The offsets and the bytes of some strings, as the kernel's `Strings` takes them."""
    lengths = pc.binary_length(strings).to_numpy()
    offsets = np.append(0, lengths.cumsum(dtype=np.int64))
    data = np.frombuffer(pa.concat_arrays([strings]).buffers()[2] or b"", np.uint8)[: offsets[-1]]
    return pa.array(offsets).cast(pa.int32()).to_numpy(), data


def words_of(file: MappedColumns) -> pa.Array:
    """The vocabulary, in order of id."""
    return strings_of(file, "word")


def strings_of(file: MappedColumns, name: str) -> pa.Array:
    buffers = [None, *(pa.py_buffer(file.column(f"{name}_{part}")) for part in ("offsets", "data"))]
    strings = pa.Array.from_buffers(pa.string(), file.strings(name).size, buffers)
    strings.validate(full=True)  # Arrow's own loops trust the offsets
    return strings


def _allocated(size: int, kind: type[np.generic]) -> Array:
    """Arrow's pool uses its memory again, where NumPy's would be new pages for each batch."""
    return np.frombuffer(pa.allocate_buffer(size * np.dtype(kind).itemsize), kind)


def unpack(index: Index, n: int, first: int, stop: int) -> tuple[Array, Array]:
    """A range of n-grams: a row of word ids for each, and their counts."""
    grams, counts = _allocated((stop - first) * n, np.int32), _allocated(stop - first, np.int64)
    if n:
        rows.unpack(index.trie, n, first, grams.data, counts.data)
    return grams.reshape(stop - first, n), counts


class NgramDecoder:
    """Spells rows of word ids as the tables do."""

    def __init__(self, words: pa.Array, tokeniser: Tokeniser) -> None:
        self._tokeniser = tokeniser
        #: Tokens with nothing between them can spell a marker by chance, which must then be escaped.
        self._can_spell_marker = not tokeniser.is_spaced and pc.any(pc.equal(words, "<")).as_py()
        if self._can_spell_marker:  # BREAK stands in for the real marker until that is done
            words = pc.replace_substring(words, START, BREAK)
        offsets, data = as_strings(words)
        joiner = ord(tokeniser.joiner) if tokeniser.joiner else -1
        self._speller = rows.Speller(offsets.data, np.pad(data, (0, rows.PADDING)).data, joiner)

    def _joined(self, grams: Array, first: int, stop: int) -> pa.Array:
        ids = np.ascontiguousarray(grams, np.int32).ravel().data
        offsets, size = _allocated(len(grams) + 1, np.int32), 8 * len(grams) * (stop - first) + rows.PADDING
        while not self._speller.join(
            ids, grams.shape[1], first, stop, offsets.data, (data := _allocated(size, np.uint8)).data
        ):
            size *= 2
        return pa.Array.from_buffers(pa.string(), len(grams), [None, *map(pa.py_buffer, (offsets, data))])

    def contexts(self, grams: Array, length: int) -> pa.Array:
        """The first words of each row, as the `context` column spells them."""
        joined = self._joined(grams, 0, length)
        if not self._can_spell_marker:
            return joined
        marked = ([START if char == BREAK else char for char in gram] for gram in joined.to_pylist())
        return pa.array(map(self._tokeniser.context, marked), pa.string())

    def rows(self, grams: Array, counts: Array) -> pa.RecordBatch:
        """Rows as in `ngrams_n`. An n-gram with no count has none."""
        if not counts.all():
            grams, counts = grams[counts > 0], counts[counts > 0]
        n = grams.shape[1]
        columns = [
            self.contexts(grams, n - 1),
            self._joined(grams, n - 1, n),
            counts.astype(np.int64, copy=False),
        ]
        return pa.record_batch(columns, schema=ROWS)


def table_rows(index: Index, decoder: NgramDecoder, n: int) -> Iterator[pa.RecordBatch]:
    """The rows of `ngrams_n`, streamed from the index."""
    size = index.trie.size(n)
    for first in range(0, size, BATCH):
        yield decoder.rows(*unpack(index, n, first, min(first + BATCH, size)))
        index.release()
