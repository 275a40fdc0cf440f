"""In: sources. Out: their count tables as a Parquet data set, a file for each order of each part.

The workers write the rows, and no store is made, so the counts never pass through the client.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.parquet as pq

from ngramdb.arrays import Array
from ngramdb.config import Config
from ngramdb.database import schema
from ngramdb.database.catalogue import Settings
from ngramdb.errors import NgramdbError
from ngramdb.files import Files
from ngramdb.index.rows import BATCH, ROWS, NgramDecoder
from ngramdb.ingest import count, sources, stages
from ngramdb.ingest.chunks import Chunk
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.cluster import connect
from ngramdb.jobs.cluster.shared import UNFINISHED, SharedScratch
from ngramdb.jobs.failures import translate_errors
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.urls import located
from ngramdb.jobs.workers import Workers
from ngramdb.jobs.workspace import exclusive, private_workspace
from ngramdb.permissions import Readers
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import TOKENISERS

#: Written last, so a data set without it is incomplete.
MANIFEST = "_ngramdb.json"


@dataclass(frozen=True)
class Branch:
    """One worker's task: the chunks below some nodes, and those nodes' words and fanouts."""

    number: int
    above: Mapping[str, Array] | None  # None for the root, whose chunk holds the 1-grams
    chunks: list[Chunk]


def ingest(
    files: Files, paths: Sequence[str], options: Mapping[str, Any], config: Config, progress: Progress | None
) -> dict[str, Any]:
    began = time.perf_counter()
    chosen = {**config.settings, **options}
    settings = stages.settled(Settings(), chosen)
    requests = sources.requests(paths, options.get("source"), options, config, files, [])
    url = located(options["parquet"], Path.cwd())
    target = SharedScratch(url)
    readers = sources.readers(requests, files, Path(url).parent if target.is_local else files.store.parent)
    opened = [url, *(path for each in requests for path in each.paths)]
    tables = [schema.count_table(n) for n in range(1, settings.order + 1)]
    with translate_errors(Path(target.label)):
        files.store.parent.mkdir(parents=True, exist_ok=True)
        with (
            exclusive(files.work, progress),
            private_workspace(files.work, Budget.of(chosen.get("memory")), progress) as workspace,
            _empty_folders(target, tables, readers),
            connect.workers_for(workspace, files, options, config, readers, opened) as workers,
        ):
            connect.check_folder(workers, target, "--parquet")
            corpus = stages.tokenised(requests, settings, files, workers)
            written = _write(target, corpus, settings, workers)
            target.discard([name for name in target.names() if name.endswith(UNFINISHED)])
            manifest = {
                "order": settings.order,
                "tokens": settings.tokens,
                "min_count": settings.min_count.plain(settings.order),
                "sources": [asdict(source) for source in corpus],
                "rows": dict(zip(tables, written[:, 0].tolist(), strict=True)),
                "bytes": {"parquet": int(written[:, 1].sum())},
            }
            target.write(MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2))
    ingested = [asdict(source) | {"replaced": False} for source in corpus]
    return {"ingested": ingested, "parquet": target.label, **manifest, "seconds": time.perf_counter() - began}


@contextmanager
def _empty_folders(target: SharedScratch, tables: Sequence[str], readers: Readers) -> Iterator[None]:
    """An empty folder for each table, as private as the text. After a failure they are removed again."""
    if target.names():
        raise NgramdbError(f"{target.label} is not empty; remove it, or give --parquet a new folder")
    is_new = target.is_local and not Path(target.root).exists()
    try:
        for table in tables:
            target.make(table)
        if target.is_local:
            for name in ["", *tables] if is_new else tables:
                readers.restrict(Path(target.path(name)))
        yield
    except BaseException:
        for name in [""] if is_new else [*tables, "probe"]:
            target.remove(name)
        raise


def _write(target: SharedScratch, corpus: stages.Corpus, settings: Settings, workers: Workers) -> Array:
    """Each table's rows and bytes."""
    scratch = workers.scratch
    vocabulary, parts = stages.counted_parts(corpus, settings, workers)
    stages.check_not_all_pruned(vocabulary.counts.max(), settings)
    scratch.put("spellings", pa.table({"word": vocabulary.words}))
    root = Branch(0, None, count.join(scratch, vocabulary, 1, settings.min_count.at(1), []).levels[1])
    branches = (Branch(number, part.firsts, part.chunks) for number, part in enumerate(parts))
    work = partial(_write_branch, scratch, target, settings)
    written: Array = sum(workers.map("write Parquet", work, chain([root], branches)), np.zeros(2, np.int64))
    for n in np.flatnonzero(written[:, 0] == 0).tolist():  # a pattern that matches no file cannot be queried
        written[n] = _write_file(target, n + 1, 0, iter(()))
    return written


def _write_branch(scratch: Scratch, target: SharedScratch, settings: Settings, branch: Branch) -> Array:
    levels = [chunk.load() for chunk in branch.chunks]
    if branch.above is not None:
        used = branch.above["fanout"] > 0  # a pruned word has no spelling
        levels.insert(0, {key: values[used] for key, values in branch.above.items()})
    decoder = NgramDecoder(scratch.get("spellings")["word"].combine_chunks(), TOKENISERS[settings.tokens])
    written = np.zeros((settings.order, 2), np.int64)
    grams = np.empty((len(levels[0]["words"]), 0), np.int32)
    for n, level in enumerate(levels, 1):
        grams, counts = np.column_stack([grams, level["words"].astype(np.int32)]), level.get("counts")
        if n > len(levels) - len(branch.chunks) and counts is not None and counts.any():
            cuts = (slice(at, at + BATCH) for at in range(0, len(grams), BATCH))
            batches = map(decoder.rows, *zip(*((grams[cut], counts[cut]) for cut in cuts), strict=True))
            written[n - 1] = _write_file(target, n, branch.number, batches)
        grams = grams.repeat(level["fanout"], axis=0)
    return written


def _write_file(
    target: SharedScratch, n: int, number: int, batches: Iterator[pa.RecordBatch]
) -> tuple[int, int]:
    sink, rows = pa.BufferOutputStream(), 0
    with pq.ParquetWriter(sink, ROWS, compression="zstd", use_dictionary=["next_word", "count"]) as writer:
        for batch in batches:
            writer.write_batch(batch)
            rows += len(batch)
    data = sink.getvalue()
    target.write(f"{schema.count_table(n)}/part-{number:06}.parquet", data)
    return rows, len(data)
