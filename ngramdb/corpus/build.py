"""In: a store. Out: the cache of its text.

The text is cut between records into shards, each small enough to sort in the memory allowed. Most make one.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from ngramdb.arrays import Array
from ngramdb.corpus import blocks, repeats, sorting
from ngramdb.corpus.blocks import Block, Numbering
from ngramdb.corpus.corpus import BREAK_ID, VERSION
from ngramdb.database import catalogue, snapshot
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, copy_access, sync
from ngramdb.index import file, lookups
from ngramdb.index.rows import as_strings
from ngramdb.ingest.pipeline import restored
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.failures import translate_errors
from ngramdb.jobs.workers import Workers
from ngramdb.jobs.workspace import Workspace, exclusive, private_workspace
from ngramdb.kernel.suffixes import Segments
from ngramdb.kernel.vocabulary import Strings
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import TOKENISERS, Tokeniser

#: What the libraries and the vocabulary are taken to need, besides the sort.
_RESERVED = 350 * 10**6


def build(
    files: Files, memory: str | int | None, progress: Progress | None, is_done: Callable[[], bool]
) -> None:
    """Put the cache beside the store, or in the user's cache when its folder is read-only.

    `is_done` is asked once it is this process's turn. Nothing is left if the store changes meanwhile.
    """
    target, work = (files.writable(path) for path in (files.corpus, files.corpus_work))
    with translate_errors(target):
        target.parent.mkdir(0o700, parents=True, exist_ok=True)
        with exclusive(work, progress):
            if is_done():
                return
            stamp = files.stamp()
            target.unlink(missing_ok=True)  # it may hold text that the store no longer does
            try:
                with private_workspace(work, Budget.of(memory), progress) as workspace:
                    workspace.workers.progress("build the search cache", 0, 1)
                    stamp = snapshot.take(workspace.connection, files, workspace.folder)
                    _write(workspace, workspace.index, {"corpus": VERSION, "stamp": stamp})
                    copy_access(files.store, workspace.index)
                    if files.stamp() == stamp:
                        workspace.index.replace(target)
            except Exception:
                if (
                    work.exists() and files.stamp() == stamp
                ):  # or else a writer cleared the folder, which held the old text
                    raise


class _Output:
    """The file's body, and where its columns lie."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.stream = stream
        self.columns: dict[str, tuple[int, int, str]] = {}

    def add(self, columns: dict[str, Array]) -> None:
        for name, values in columns.items():
            self.stream.write(bytes(-self.stream.tell() % 8))
            self.columns[name] = (self.stream.tell(), self.stream.tell() + values.nbytes, values.dtype.char)
            self.stream.write(np.ascontiguousarray(values).data)


@dataclass
class _Layout:
    """Where the segments and the shards start in the whole text, as it is written."""

    capacity: int
    size: int = 0
    cuts: list[int] = field(default_factory=lambda: [0])
    #: Rows of a start, a source and a weight.
    segments: list[Array] = field(default_factory=list)
    _last_start: int = 0

    def add(self, size: int, starts: Array, source: int, weights: Array) -> None:
        """A further block, by its records."""
        starts = starts + self.size
        new = np.diff(weights, prepend=-1) != 0
        self.segments.append(np.column_stack([starts[new], np.full(new.sum(), source), weights[new]]))
        self.size += size
        known = np.append(self._last_start, starts)
        while self.size - self.cuts[-1] > self.capacity:
            cut = int(known[known.searchsorted(self.cuts[-1] + self.capacity, "right") - 1])
            if cut <= self.cuts[-1]:
                raise NgramdbError(
                    f"a record has over {self.capacity:,} tokens, which is too many to sort in the memory "
                    "allowed; raise --memory, or ingest that source in shorter records"
                )
            self.cuts.append(cut)
        self._last_start = int(known[-1])


def _write(workspace: Workspace, path: Path, footer: dict[str, Any]) -> None:
    workers, settings = workspace.workers, catalogue.read_settings(workspace.connection)
    tokeniser = TOKENISERS[settings.tokens]
    stored = [] if settings.counts_only else catalogue.read_sources(workspace.connection)
    corpus = restored(workspace.connection, stored, workers.scratch)
    workspace.connection.exec_driver_sql("USE memory; DETACH ngramdb_old")
    named = [(source.name, name) for source, names in corpus.items() for name in names]
    try:
        found, numbering = blocks.survey(named, tokeniser, workers)
    except pa.ArrowInvalid as error:
        raise NgramdbError(f"the stored tokens cannot be read ({error}); ingest the sources again") from error
    sources = list(dict.fromkeys(block.source for block in found))
    of_text = {block.name for block in found}
    with path.open("w+b") as stream:
        output = _Output(stream)
        layout = _write_text(output, found, sources, numbering, tokeniser, workers)
        output.add(_vocabulary(numbering))
        output.add(repeats.columns(workspace, [workers.scratch.path(_records(each)) for each in found]))
        pa.default_memory_pool().release_unused()
        stride = max(64, 16 * len(sources))  # which keeps the sums to half a byte a token
        shards = _write_shards(output, layout, numbering, len(sources), stride, workers)
        stream.flush()
        footer |= {"body": stream.tell(), "checksum": file.body_checksum(stream.fileno(), stream.tell())}
    footer |= {
        "tokens": tokeniser.name,
        "counts_only": settings.counts_only,
        "sources": sources,
        "lists": list(dict.fromkeys(source for source, name in named if name not in of_text)),
        "stride": stride,
        "shards": shards,
        "columns": output.columns,
    }
    file.seal(path, footer)
    sync(path)


def shard_size(budget: Budget) -> int:
    return min((budget.memory - _RESERVED) // sorting.BYTES_EACH_TOKEN, sorting.MOST_TOKENS)


def _records(block: Block) -> str:
    return f"{block.name}.records"


def _write_text(
    output: _Output,
    found: Sequence[Block],
    sources: list[str],
    numbering: Numbering,
    tokeniser: Tokeniser,
    workers: Workers,
) -> _Layout:
    """The first column, with a break after it. Each block's short records are left in scratch space."""
    scratch, layout = workers.scratch, _Layout(shard_size(workers.budget))

    def renumber(at: int) -> tuple[int, Array, Array]:
        block = found[at]
        tokens, numbers = blocks.load(scratch, block.name), numbering.of(scratch, block)
        assert tokens
        scratch.write(block.name, numbers[tokens.ids])
        words = numbering.words.take(numbering.form_words[numbers])
        is_last_whole = at + 1 == len(found) or found[at + 1].opens
        path = scratch.path(_records(block))
        repeats.write_records(path, tokens, words, tokeniser, is_last_whole=is_last_whole)
        return len(tokens.ids), tokens.starts, tokens.weights

    done = workers.map("number the words", renumber, range(len(found)))
    for (size, starts, weights), block in zip(done, found, strict=True):
        layout.add(size, starts, sources.index(block.source), weights)
        output.stream.write(scratch.read(block.name))
        scratch.discard([block.name])
    output.stream.write(np.int32(BREAK_ID).tobytes())
    output.columns["text"] = (0, output.stream.tell(), "i")
    return layout


def _vocabulary(numbering: Numbering) -> dict[str, Array]:
    columns = {"form_words": numbering.form_words}
    for name, strings in (("word", numbering.words), ("form", numbering.forms)):
        columns[f"{name}_offsets"], columns[f"{name}_data"] = as_strings(strings)
    words = Strings(columns["word_offsets"].data, columns["word_data"].data)
    return columns | {"word_slots": np.asarray(lookups.word_slots(words))}


def _write_shards(
    output: _Output, layout: _Layout, numbering: Numbering, sources: int, stride: int, workers: Workers
) -> list[tuple[int, int, list[int]]]:
    """Returns each shard's place in the text, and its sources' in it."""
    if not layout.size:
        return []
    segments, shards = np.concatenate(layout.segments), []
    segments = segments[np.diff(segments[:, 1:], axis=0, prepend=-1).any(axis=1)]
    output.stream.flush()
    for number, (first, stop) in enumerate(pairwise([*layout.cuts, layout.size])):
        workers.progress("sort the text", number, len(layout.cuts))
        with ThreadPool(1) as pool:  # a daemon thread, so that Ctrl-C need not wait for the library's call
            shard = Path(output.stream.name), first, stop + 1 - first
            suffixes, buckets = pool.apply(sorting.suffix_array, (*shard, numbering.form_words))
        low, high = segments[:, 0].searchsorted([first + 1, stop])
        own = np.vstack([segments[low - 1 : high], [stop, sources - 1, 0]])
        starts, owners = (own[:, 0] - first).clip(0).astype(np.int32), own[:, 1].astype(np.int32)
        weights, sums = own[:, 2].copy(), np.zeros((len(suffixes) // stride + 1) * sources, np.int64)
        Segments(starts.data, owners.data, weights.data).fill_sums(suffixes.data, stride, sums.data, sources)
        columns = {"suffixes": suffixes, "buckets": buckets, "sums": sums}
        columns |= {"starts": starts, "sources": owners, "weights": weights}
        output.add({f"{name}_{number}": values for name, values in columns.items()})
        shards.append((first, stop, [*starts[owners.searchsorted(range(sources))].tolist(), stop - first]))
        del suffixes, columns
    return shards
