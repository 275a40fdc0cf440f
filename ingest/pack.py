"""In: a level of the counted trie, and the level below. Out: its columns, as `kernel.trie` describes them.

The bytes depend on the counts alone, not on how they were cut into chunks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ngramdb.arrays import Array, spans
from ngramdb.ingest.chunks import Chunk, CountedTrie
from ngramdb.ingest.sorting import sort_order
from ngramdb.kernel import packing
from ngramdb.kernel.trie import NARROW, UNLISTED

#: About how many nodes and children are worked on at a time.
_RUN = 1 << 17
_STATS = pa.binary(8 * len(UNLISTED))
#: Of the digest, which stores keep, so these must never change.
_SALTS = {"words": 0x9E3779B97F4A7C15, "counts": 0xBF58476D1CE4E5B9, "fanout": 0x94D049BB133111EB}


class _Column:
    """A file that rows of numbers are added to, each number at a fixed width in bits."""

    def __init__(self, path: Path, widths: Sequence[int]) -> None:
        self.path, self.widths, self.rows = path, list(widths), 0
        self._last, self._bit = np.uint64(0), 0  # the 64 bits that are not yet full, and how many are used
        path.write_bytes(b"")

    def add(self, rows: Array) -> None:
        packed = np.empty(len(rows) * sum(self.widths) // 64 + 3, np.uint64)
        packed[0] = self._last
        numbers, widths = np.ascontiguousarray(rows, np.int64).ravel(), np.array(self.widths, np.int64)
        full, self._bit = divmod(packing.pack(numbers.data, widths.data, packed.data, self._bit), 64)
        self._last, self.rows = packed[full], self.rows + len(rows)
        with self.path.open("ab") as file:
            file.write(packed[:full].data)

    def finish(self) -> Path:
        with self.path.open("ab") as file:
            file.write(self._last.tobytes() + bytes(8))
        return self.path


class _Children:
    """The values of a level's nodes, handed out in order."""

    def __init__(self, chunks: Sequence[Chunk]) -> None:
        self._chunks = iter(chunks)
        self._counts = self._adjusted = np.empty(0, np.uint8)

    def take(self, size: int) -> tuple[Array, Array]:
        counts, adjusted, filled = np.empty(size, np.int64), np.empty(size, np.int64), 0
        while filled < size:
            if not len(self._counts):
                columns = next(self._chunks).load()
                self._counts, self._adjusted = columns["counts"], _adjusted(columns)
            step = min(size - filled, len(self._counts))
            counts[filled : filled + step] = self._counts[:step]
            adjusted[filled : filled + step] = self._adjusted[:step]
            self._counts, self._adjusted, filled = self._counts[step:], self._adjusted[step:], filled + step
        return counts, adjusted


def _adjusted(columns: dict[str, Array]) -> Array:
    """At the highest order, the adjusted counts are the counts."""
    return columns.get("weights", columns["counts"])


@dataclass(frozen=True)
class Packed:
    files: dict[str, Path]
    facts: dict[str, Any]  # for the footer
    digest: int


class LevelPacker:
    def __init__(self, folder: Path, trie: CountedTrie, n: int) -> None:
        levels, leaf_width, self._has_rankings = trie.levels, trie.leaf_widths.get(n), trie.has_rankings
        self._n, self._order, self._chunks = n, len(levels) - 1, levels[n]
        self._path = folder / f"level-{n}"
        self._children = _Children(levels[n + 1] if n < self._order else ())
        word_width = sum(chunk.size for chunk in levels[1]).bit_length()
        self._words = self._column("words", [word_width])
        self._rankings = self._column("rankings", [word_width])
        self._flags = self._column("flags", [32, 32])
        self._kinds_of_value = 1 if n == self._order else 2
        self._leaves = self._column("leaves", [leaf_width] * self._kinds_of_value) if leaf_width else None
        self._unflagged = np.empty(0, np.uint8)  # the nodes past the last whole block of flags
        self._size = self._flagged = self._digest = 0
        #: Each run's distinct stats. Its listed nodes wait in a file, until the widths are known.
        self._stats: list[pa.Array] = []
        self._distinct_in_run: list[int] = []
        self._children_of_listed = 0

    def _column(self, name: str, widths: Sequence[int]) -> _Column:
        return _Column(self._path.with_suffix(f".{name}"), widths)

    def pack(self) -> Packed:
        for chunk in self._chunks:
            for run in _runs(chunk.load()):
                self._add(run)
        self._flag(np.zeros(32, np.uint8))  # the node after the last tells where the last one's children stop
        rows, codes = self._distinct_stats()
        columns = {"words": self._words, "flags": self._flags}
        if self._has_rankings:
            columns["rankings"] = self._rankings
        is_small = _are_small(rows) if self._leaves else np.zeros(len(rows), bool)
        records = self._records(is_small.argsort(kind="stable").argsort()[codes], len(rows))
        stats = self._table("stats", rows[~is_small] if self._leaves else rows)
        columns |= {"records": records, "stats": stats}
        facts = {"size": self._size, "record_widths": records.widths, "stat_widths": stats.widths}
        if self._leaves:
            small = self._table("small_stats", rows[is_small])
            columns |= {"small_stats": small, "leaves": self._leaves}
            facts |= {
                "first_small_row": stats.rows,
                "small_widths": small.widths,
                "leaf_width": self._leaves.widths[0],
            }
        files = {name: column.finish() for name, column in columns.items()}
        return Packed(files, facts, self._digest * (2 * self._n + 1))

    def _add(self, run: dict[str, Array]) -> None:
        fanout = run["fanout"]
        if self._n > 1:
            self._words.add(run["words"])
        for name in _SALTS.keys() & run.keys():
            self._digest += _SALTS[name] * packing.weighted_sum(run[name].data, self._size)
        self._size += len(fanout)

        counts, adjusted = self._children.take(int(fanout.sum()))
        columns = (run["counts"], _adjusted(run), fanout, run["lost_count"], run["lost_weight"])
        nodes = packing.Nodes(*(column.data for column in columns))
        listed, stats = np.empty(len(fanout), np.uint8), np.empty(len(fanout) * len(UNLISTED), np.int64)
        is_last, greatest = self._n == self._order, 1 << self._leaves.widths[0] if self._leaves else 0
        found = packing.describe(
            nodes, counts.data, adjusted.data, is_last, greatest, listed.data, stats.data
        )
        if self._leaves:
            self._leaves.add(np.column_stack(columns[: self._kinds_of_value])[listed == 0] - 1)
        self._flag(listed)
        places = np.flatnonzero(listed)
        rows = stats.reshape(-1, len(UNLISTED))[:found]
        if self._has_rankings:
            self._rank(rows, fanout, places, counts, adjusted)
        else:
            rows[:, packing.RANKING_SIZE] = 0

        distinct = pa.Array.from_buffers(_STATS, found, [None, pa.py_buffer(stats)]).dictionary_encode()
        waiting = np.array([fanout[places], distinct.indices.to_numpy()], np.int32)
        self._path.with_suffix(f".{len(self._stats)}").write_bytes(waiting.tobytes())
        self._stats.append(distinct.dictionary)
        self._distinct_in_run.append(len(distinct.dictionary))
        self._children_of_listed += int(fanout[places].sum())

    def _flag(self, listed: Array) -> None:
        listed = np.concatenate([self._unflagged, listed])
        whole = len(listed) // 32 * 32
        blocks = np.packbits(listed[:whole], bitorder="little").view("<u4")
        before = self._flagged + np.append(0, np.bitwise_count(blocks).cumsum(dtype=np.int64))
        self._flags.add(np.column_stack([blocks, before[:-1]]))
        self._unflagged, self._flagged = listed[whole:], int(before[-1])

    def _rank(self, stats: Array, fanout: Array, places: Array, counts: Array, adjusted: Array) -> None:
        """Add the wide contexts' rankings, and note in their stats where those start."""
        wide = np.flatnonzero(fanout[places] > NARROW)
        if not len(wide):
            return
        firsts, widths = (fanout.cumsum() - fanout)[places[wide]], fanout[places[wide]]
        children, owners = spans(firsts, widths), np.repeat(np.arange(len(wide)), widths)
        kinds = (counts, adjusted)[: 1 + (self._n + 1 < self._order)]
        values = np.concatenate([each[children] for each in kinds])
        rankings = np.concatenate([len(kinds) * owners + kind for kind in range(len(kinds))])
        among_siblings = np.tile(children - firsts[owners], len(kinds))
        kept = np.flatnonzero(values > 1)
        values, rankings = values[kept], rankings[kept]
        sizes = np.bincount(rankings, minlength=len(kinds) * len(wide))
        stats[wide, packing.RANKINGS] = (self._rankings.rows + sizes.cumsum() - sizes).reshape(-1, len(kinds))
        if len(kept):
            self._rankings.add(among_siblings[kept][sort_order([rankings, values.max() - values])])

    def _distinct_stats(self) -> tuple[Array, Array]:
        """The level's distinct rows, and which of them each run's are."""
        encoded = pa.chunked_array(self._stats, _STATS).dictionary_encode().chunks
        self._stats.clear()
        if not encoded:
            return np.empty((0, len(UNLISTED)), np.int64), np.empty(0, np.int32)
        distinct = encoded[0].dictionary  # every chunk has the same one
        rows = np.frombuffer(distinct.buffers()[1] or b"", np.int64, len(distinct) * len(UNLISTED))
        return rows.reshape(-1, len(UNLISTED)), np.concatenate([each.indices.to_numpy() for each in encoded])

    def _table(self, name: str, rows: Array) -> _Column:
        table = self._column(name, _widths(rows))
        table.add(rows)
        return table

    def _records(self, codes: Array, rows: int) -> _Column:
        records = self._column("records", [self._children_of_listed.bit_length(), rows.bit_length()])
        children = 0
        for at, own in enumerate(self._distinct_in_run):
            path = self._path.with_suffix(f".{at}")
            fanout, own_codes = np.frombuffer(path.read_bytes(), np.int32).reshape(2, -1).astype(np.int64)
            records.add(np.column_stack([children + fanout.cumsum() - fanout, codes[own_codes]]))
            codes, children = codes[own:], children + int(fanout.sum())
            path.unlink()
        records.add(np.array([[children, 0]]))
        return records


def _widths(rows: Array) -> list[int]:
    return [greatest.bit_length() for greatest in rows.max(0, initial=0).tolist()]


def _are_small(rows: Array) -> Array:
    """The rows with no number past some power of 2. It is the one that saves most bits."""
    greatest, width = rows.max(1), sum(_widths(rows))
    choices: list[Array] = [greatest < 1 << bits for bits in range(5, 12)]
    return max(choices, key=lambda small: int(small.sum()) * (width - sum(_widths(rows[small]))))


def _runs(columns: dict[str, Array]) -> Iterator[dict[str, Array]]:
    """A chunk's columns in parts that the processor's cache can hold."""
    work = (columns["fanout"].astype(np.int64) + 1).cumsum()
    cuts = work.searchsorted(np.arange(_RUN, work[-1] if len(work) else 0, _RUN))
    for first, stop in pairwise(np.unique([0, *cuts, len(work)]).tolist()):
        yield {name: values[first:stop].astype(np.int64) for name, values in columns.items()}
