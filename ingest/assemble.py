"""In: a trie in slabs. Out: the index file, laid out as `ngramdb.index` reads it.

The bytes depend on the counts alone, not on how they were cut into slabs.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array, narrow
from ngramdb.index import file
from ngramdb.index.trie import HEAD, Index
from ngramdb.ingest import smooth
from ngramdb.ingest.chunks import Chunk, Trie
from ngramdb.jobs.workers import Scratch, Workers
from ngramdb.text.prose import plain
from ngramdb.text.tokenisers import WORD, Tokeniser

_CHUNK = 1 << 19
_PROFILE = pa.binary(24)
_SALTS = {"words": 0x9E3779B97F4A7C15, "counts": 0xBF58476D1CE4E5B9, "fanout": 0x94D049BB133111EB}


@dataclass
class _Output:
    """The file's columns, which threads fill in any order once each has its place."""

    path: Path
    size: int = 0
    columns: dict[str, dict[str, tuple[int, int, str]]] = field(default_factory=dict)

    def reserve(self, group: object, name: str, length: int, dtype: np.dtype[Any]) -> None:
        start = self.size + -self.size % 8
        self.size = start + length * dtype.itemsize
        self.columns.setdefault(str(group), {})[name] = (start, self.size, dtype.char)

    def write(self, group: object, name: str, at: int, values: Array) -> None:
        start, _, kind = self.columns[str(group)][name]
        with self.path.open("r+b") as output:
            output.seek(start + at * np.dtype(kind).itemsize)
            output.write(np.ascontiguousarray(values, kind).data)

    def read(self, group: object, name: str, first: int, stop: int) -> Array:
        start, _, kind = self.columns[str(group)][name]
        return np.fromfile(self.path, kind, stop - first, offset=start + first * np.dtype(kind).itemsize)

    def add(self, group: object, name: str, values: Array) -> None:
        self.reserve(group, name, len(values), values.dtype)
        self.write(group, name, 0, values)


@dataclass(frozen=True)
class _Placed:
    slab: Chunk
    n: int
    first: int
    first_child: int


def assemble(path: Path, trie: Trie, tokeniser: Tokeniser, workers: Workers) -> Index:
    order = len(trie.levels) - 1
    output = _Output(path)
    path.touch()
    levels = [_placed(n, slabs) for n, slabs in enumerate(trie.levels)]
    sizes = [sum(slab.size for slab in slabs) for slabs in trie.levels]
    discounts = []
    for n, slabs in enumerate(trie.levels[1:], 1):
        output.reserve(n, "starts", sizes[n - 1] + 1, np.min_scalar_type(sizes[n]))
        for name in ("words", "counts", "weights")[: 2 + (n < order)]:
            peak = max((slab.maxima[name] for slab in slabs), default=0)
            output.reserve(n, name, sizes[n], np.min_scalar_type(peak))
        output.columns[str(n)].setdefault("weights", output.columns[str(n)]["counts"])
        discounts.append(
            smooth.discounts(
                sum((slab.count_of_counts for slab in slabs), trie.pruned_count_of_counts[n - 1])
            )
        )

    spelling = workers.executor.submit(_spelling, trie, tokeniser)
    digest = sum(
        workers.map("index", partial(_copy, output, order), (each for level in levels for each in level))
    )
    for n, contexts in enumerate(levels[:-1], 1):
        _derive(output, n, contexts, discounts[n - 1], workers)
    for name, values in spelling.result().items():
        output.add("vocabulary", name, values)
        digest += zlib.crc32(values.data) * (name in ("word_data", "form_data"))

    footer = {"order": order, "tokens": tokeniser.name, "discounts": discounts, "columns": output.columns}
    file.seal(path, output.size, footer | {"body": output.size, "digest": f"{digest % 2**64:016x}"})
    written = file.read(path)
    assert written is not None
    return Index(*written)


def _placed(n: int, slabs: list[Chunk]) -> list[_Placed]:
    firsts = accumulate((slab.size for slab in slabs), initial=0)
    children = accumulate((slab.children for slab in slabs), initial=0)
    return [_Placed(slab, n, *places) for slab, *places in zip(slabs, firsts, children, strict=False)]


def _copy(output: _Output, order: int, placed: _Placed) -> int:
    """Write a slab's columns. Returns its share of the digest, which stores keep: it must never change."""
    columns, n = placed.slab.load(), placed.n
    if n < order:
        output.write(
            n + 1, "starts", placed.first + 1, placed.first_child + columns["fanout"].cumsum(dtype=np.int64)
        )
    if n > 0:
        for name in ("words", "counts", "weights")[: 2 + (n < order)]:
            output.write(n, name, placed.first, columns[name])
    places = np.arange(placed.first + 1, placed.first + 1 + placed.slab.size, dtype=np.uint64)
    places *= places | 1
    shares = (
        salt * int(places @ columns[name].astype(np.uint64))
        for name, salt in _SALTS.items()
        if name in columns
    )
    return sum(shares) * (2 * n + 1)


@dataclass(frozen=True)
class _Derived:
    """What was worked out for a run of contexts. Its bulky columns wait in scratch space."""

    name: str
    size: int
    profiles: pa.Array
    wide: Array
    peak: int


def _derive(
    output: _Output, n: int, contexts: list[_Placed], discounts: list[float], workers: Workers
) -> None:
    """Add the profiles and the heads of level n, whose size is known only once all are worked out."""
    work = partial(_derive_slab, output, workers.scratch, discounts)
    chunks = [chunk for chunks in workers.map(f"smooth {n}-grams", work, contexts) for chunk in chunks]
    shared = (
        pa.chunked_array([chunk.profiles for chunk in chunks], _PROFILE).combine_chunks().dictionary_encode()
    )
    rows = np.frombuffer(shared.dictionary.buffers()[1] or b"", np.float64)[: 3 * len(shared.dictionary)]
    output.add(n, "totals", narrow(rows[0::3].astype(np.int64)))
    output.add(n, "weight_totals", narrow(rows[1::3].astype(np.int64)))
    output.add(n, "backoffs", rows[2::3])
    wide = narrow(np.concatenate([np.empty(0, np.int64), *(chunk.wide for chunk in chunks)]))
    output.add(n, "wide", wide)
    output.reserve(
        n, "profiles", sum(chunk.size for chunk in chunks), np.min_scalar_type(len(shared.dictionary))
    )
    places = output.columns[str(n)]
    rankings = ("by_count", "by_weight")[: 1 + (places["weights"] != places["counts"])]
    for name in rankings:
        peak = max((chunk.peak for chunk in chunks), default=0)
        output.reserve(n, name, len(wide) * HEAD, np.min_scalar_type(peak))
    places.setdefault("by_weight", places["by_count"])

    codes = shared.indices.to_numpy()
    context = head = 0
    for chunk in chunks:
        output.write(n, "profiles", context, codes.take(workers.scratch.get(chunk.name)[0].to_numpy()))
        heads = workers.scratch.get(f"{chunk.name}.heads")
        for name in rankings:
            output.write(n, name, head, heads[name].to_numpy())
        codes, context, head = codes[len(chunk.profiles) :], context + chunk.size, head + len(heads)


def _derive_slab(
    output: _Output, scratch: Scratch, discounts: list[float], placed: _Placed
) -> list[_Derived]:
    columns, n = placed.slab.load(), placed.n + 1
    places = output.columns[str(n)]
    bounds = np.append(0, columns["fanout"].cumsum(dtype=np.int64)) + placed.first_child
    derived = []
    for first, stop in _chunks(bounds):
        counts = weights = output.read(n, "counts", bounds[first], bounds[stop])
        if places["weights"] != places["counts"]:
            weights = output.read(n, "weights", bounds[first], bounds[stop])
        starts = bounds[first : stop + 1] - bounds[first]
        lost = (
            columns["lost_count"][first:stop].astype(np.int64),
            columns["lost_weight"][first:stop].astype(np.int64),
        )
        rows = smooth.profiles(starts, counts, weights, lost, discounts)
        profiles = pa.Array.from_buffers(_PROFILE, len(rows), [None, pa.py_buffer(rows)]).dictionary_encode()
        wide = np.flatnonzero(columns["fanout"][first:stop] > HEAD)
        heads = {"by_count": narrow(smooth.heads(starts, wide, counts))}
        if weights is not counts:
            heads["by_weight"] = narrow(smooth.heads(starts, wide, weights))
        name = f"profiles-{n}-{placed.first + first}"
        scratch.put(name, pa.table({"profile": narrow(profiles.indices.to_numpy())}))
        scratch.put(f"{name}.heads", pa.table(heads))
        peak = max(int(places.max(initial=0)) for places in heads.values())
        derived.append(_Derived(name, stop - first, profiles.dictionary, wide + placed.first + first, peak))
    return derived


def _chunks(bounds: Array) -> Iterator[tuple[int, int]]:
    """Runs of contexts with about _CHUNK next words among them."""
    cuts = bounds.searchsorted(np.arange(bounds[0] + _CHUNK, bounds[-1], _CHUNK))
    return pairwise(np.unique([0, *cuts, len(bounds) - 1]).tolist())


def _spelling(trie: Trie, tokeniser: Tokeniser) -> dict[str, Array]:
    """The vocabulary's columns."""
    marked = pc.match_substring_regex(trie.words, "'|[^\\x00-\\x7f]").to_numpy(zero_copy_only=False)
    ids = np.flatnonzero(marked & (tokeniser is WORD))
    plains = pa.array(map(plain, trie.words.take(ids).to_pylist()), TEXT, size=len(ids))
    differs = pc.not_equal(plains, trie.words.take(ids))
    table = pa.table({"plain": plains, "id": ids}).filter(differs).sort_by("plain")
    return {
        **_strings("word", trie.words, searchable=True),
        **_strings("form", trie.usual, searchable=False),
        **_strings("plain", table["plain"].combine_chunks(), searchable=True),
        "plain_ids": table["id"].to_numpy().astype(np.uint32),
    }


def _strings(name: str, strings: pa.Array, *, searchable: bool) -> dict[str, Array]:
    offsets = np.append(0, pc.binary_length(strings).to_numpy().cumsum(dtype=np.int64))
    data = np.frombuffer(pa.concat_arrays([strings]).buffers()[2] or b"", np.uint8)[: offsets[-1]]
    columns = {f"{name}_offsets": offsets, f"{name}_data": data}
    if searchable:
        heads = pc.binary_slice(strings.cast(pa.large_binary()), 0, 8).to_numpy(zero_copy_only=False)
        columns[f"{name}_keys"] = heads.astype("S8").view(">u8").astype(np.uint64)
    return columns
