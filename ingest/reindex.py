"""In: a store's tables, perhaps edited in SQL. Out: their index, the same that ingestion would write.

A row gives its own n-gram a count, and adds to the Kneser-Ney weight of the shorter n-gram that it ends with.
These *facts* are spilled in parts, by their first two words. Within a part, each level is summed from them
and from the level below.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array, narrow
from ngramdb.database import catalogue, snapshot
from ngramdb.database.connection import reason
from ngramdb.files import Files, copy_access, sync
from ngramdb.index import current
from ngramdb.index.index import Index
from ngramdb.ingest import scan
from ngramdb.ingest.assemble import assemble
from ngramdb.ingest.capitals import FORMS_AFTER, word_pairs
from ngramdb.ingest.chunks import Chunk, CountedTrie
from ngramdb.ingest.scan import BadTables, Rows, Scan, UnknownWords
from ngramdb.ingest.smooth import adjusted_counts
from ngramdb.ingest.sorting import changes, sort_order
from ngramdb.ingest.vocabulary import ABBREVIATIONS
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.failures import translate_errors
from ngramdb.jobs.scratch import Scratch, pack
from ngramdb.jobs.workers import Workers
from ngramdb.jobs.workspace import Workspace, exclusive, private_workspace
from ngramdb.progress import Progress
from ngramdb.text.markers import END, START
from ngramdb.text.tokenisers import TOKENISERS, Tokeniser

__all__ = ["BadTables", "from_tables", "rebuild"]

_STAGE = "rebuild the index"
_SUMS = ("counts", "fanout", "lost_count", "lost_weight", "repeats", "extensions", "pinned")


@dataclass(frozen=True)
class _Facts:
    """A file of facts about one level. Part p has the bytes from offsets[p] to offsets[p + 1]."""

    name: str
    n: int
    offsets: list[int]

    def load(self, scratch: Scratch, part: int) -> list[Rows]:
        start, stop = self.offsets[part : part + 2]
        if start == stop:
            return []
        table = pa.ipc.open_stream(scratch.read(self.name, start, stop)).read_all()
        return [{name: table[name].to_numpy() for name in table.column_names}]


def rebuild(files: Files, memory: str | int | None, progress: Progress | None) -> Index:
    """Put a current index beside the store, or in the user's cache when its folder is read-only."""
    target, work = files.writable(files.index), files.writable(files.rebuild)
    with translate_errors(target):
        target.parent.mkdir(0o700, parents=True, exist_ok=True)
        with exclusive(work, progress):
            if index := current.find(files, files.stamp()):  # made by the process that we waited for
                return index
            with private_workspace(work, Budget.of(memory), progress) as workspace:
                stamp = snapshot.take(workspace.connection, files, workspace.folder)
                index = from_tables(workspace, workspace.index)
                current.bind(workspace.index, index, stamp)
                sync(workspace.index)
                copy_access(files.store, workspace.index)
                if files.stamp() == stamp:
                    workspace.index.replace(target)
                return index


def from_tables(workspace: Workspace, path: Path) -> Index:
    """Index the workspace's private copy of the store."""
    driver: Any = workspace.connection.connection.driver_connection
    workers, scratch = workspace.workers, workspace.workers.scratch
    settings = catalogue.read_settings(workspace.connection)
    order, tokeniser = settings.order, TOKENISERS[settings.tokens]
    try:
        words, parts, facts = _scanned(driver, tokeniser, order, workers)
        forms = driver.execute("SELECT word, form FROM ngramdb_forms").to_arrow_table()
        forms_after = _text_table(driver, "ngramdb_forms_after", FORMS_AFTER)
        abbreviations = _text_table(driver, "ngramdb_abbreviations", ABBREVIATIONS)
        pruned_counts = np.zeros((order, 4), np.int64)
        for n, weight, grams in driver.execute(
            "SELECT n, weight, grams FROM ngramdb_pruned_weights"
        ).fetchall():
            pruned_counts[n - 1, weight - 1] = grams
    except duckdb.ProgrammingError as error:
        raise BadTables(f"the store's tables cannot be read ({reason(error)})") from error

    summed = list(
        workers.map("sort the rows", partial(_levels, scratch, facts, range(order, 1, -1), []), range(parts))
    )
    every_word: Rows = {"w1": np.arange(len(words)), "pinned": np.ones(len(words), np.uint8)}
    top, _ = _levels(
        scratch, facts, (1, 0), [every_word, *chain.from_iterable(above for _, above in summed)], 0
    )
    scratch.discard(each.name for each in facts)
    levels = [
        [top[0]],
        [top[1]],
        *([chunks[n] for chunks, _ in summed if n in chunks] for n in range(2, order + 1)),
    ]
    usual = forms["form"].cast(TEXT).take(pc.index_in(words, forms["word"].cast(TEXT))).fill_null("")
    trie = CountedTrie(words, usual.combine_chunks(), levels, pruned_counts, forms_after, abbreviations)
    return assemble(path, trie, tokeniser, workers)


def _text_table(driver: Any, table: str, columns: pa.Schema) -> pa.Table:
    """A table's rows, but for any that an edit left a gap in."""
    query = f"FROM (SELECT {', '.join(columns.names)} FROM {table}) WHERE COLUMNS(*) <> ''"
    return driver.execute(query).to_arrow_table().cast(columns)


def _scanned(
    driver: Any, tokeniser: Tokeniser, order: int, workers: Workers
) -> tuple[pa.Array, int, list[_Facts]]:
    """The vocabulary, the number of parts, and every fact."""
    scans = scan.scans(driver, order)
    listed = driver.execute(
        "SELECT next_word FROM ngrams_1 WHERE count > 0 AND next_word <> ''"
    ).to_arrow_table()
    unlisted = [START, END]
    while True:
        words = pa.chunked_array([*listed[0].cast(TEXT).chunks, pa.array(unlisted, TEXT)]).unique().sort()
        bounds = _bounds(driver, words, tokeniser, order, workers.budget)
        work = partial(_spill, driver, workers.scratch, tokeniser, words, bounds)
        outcomes = list(workers.map(_STAGE, work, enumerate(scans)))
        if not (unknown := [word for _, found in outcomes for word in found]):
            return words, len(bounds) + 1, [each for facts, _ in outcomes for each in facts]
        unlisted += unknown


def _keys(rows: Rows) -> Array:
    return word_pairs(rows["w1"], rows["w2"])


def _bounds(driver: Any, words: pa.Array, tokeniser: Tokeniser, order: int, budget: Budget) -> Array:
    """Where to cut the pairs of first words, from a sample of the longest table."""
    stride = 101
    try:
        longest = Scan(f"ngrams_{order}", order, "next_word", f"rowid % {stride} = 0")
        rows = scan.read(driver, tokeniser, words, longest)
    except UnknownWords:  # the scan will find them too, and start again
        return np.empty(0, np.uint64)
    keys = np.sort(_keys(rows)) if order > 1 else np.empty(0, np.uint64)
    step = max(1, budget.part_size(len(keys) * stride, order) // 2 // stride)
    return np.unique(keys[step::step])


def _spill(
    driver: Any,
    scratch: Scratch,
    tokeniser: Tokeniser,
    words: pa.Array,
    bounds: Array,
    task: tuple[int, Scan],
) -> tuple[list[_Facts], list[str]]:
    """What a range of rows says, or else the words in it that the vocabulary lacks."""
    try:
        rows = scan.read(driver, tokeniser, words, task[1])
    except UnknownWords as unknown:
        return [], unknown.words
    n = sum(name not in _SUMS for name in rows)
    said = {n: rows}
    if "counts" in rows and n > 1:
        ending = {f"w{at}": rows[f"w{at + 1}"] for at in range(1, n)}
        said[n - 1] = ending | {
            "repeats": rows["counts"] - 1,
            "extensions": np.ones(len(rows["counts"]), np.uint8),
        }
    facts = []
    for level, rows in said.items():
        rows = rows if level > 1 else _summed([rows], level)  # levels 0 and 1 are small, and all in part 0
        table = pa.table(rows)
        parts = (
            narrow(bounds.searchsorted(_keys(rows), "right")) if level > 1 else np.zeros(len(table), np.uint8)
        )
        table = table.take(parts.argsort(kind="stable"))
        sizes = np.bincount(parts, minlength=len(bounds) + 1)
        pieces = [
            pack(table[stop - size : stop]) if size else b""
            for size, stop in zip(sizes, sizes.cumsum(), strict=True)
        ]
        facts.append(_Facts(f"facts-{task[0]}-{level}", level, np.cumsum([0, *map(len, pieces)]).tolist()))
        scratch.write(facts[-1].name, b"".join(pieces))
    return facts, []


def _summed(found: Sequence[Rows], n: int) -> Rows:
    """One row for each distinct n-gram, in order, with the sum of each of its columns."""
    sizes = [len(next(iter(rows.values()))) for rows in found]
    ids = [np.concatenate([rows[f"w{at}"] for rows in found]).astype(np.uint32) for at in range(1, n + 1)]
    order = sort_order(ids or [np.zeros(sum(sizes), np.uint8)])
    ids = [column[order] for column in ids]
    firsts = np.flatnonzero(np.any([np.arange(len(order)) == 0, *map(changes, ids)], axis=0))
    summed = {f"w{at}": column[firsts] for at, column in enumerate(ids, 1)}
    for name in (name for name in _SUMS if any(name in rows for rows in found)):
        values = np.concatenate(
            [rows.get(name, np.zeros(size, np.uint8)) for rows, size in zip(found, sizes, strict=True)]
        )
        summed[name] = narrow(
            np.diff(np.append(0, values[order].cumsum(dtype=np.int64))[np.append(firsts, len(order))])
        )
    return summed


def _levels(
    scratch: Scratch, facts: Sequence[_Facts], levels: Sequence[int], above: list[Rows], part: int
) -> tuple[dict[int, Chunk], list[Rows]]:
    """A part's chunks, from the deepest level up, and what the last of them says of the level above it."""
    chunks = {}
    for n in levels:
        found = [*above, *(rows for each in facts if each.n == n for rows in each.load(scratch, part))]
        if not found:
            continue
        rows = _summed(found, n)
        zeros = np.zeros(len(next(iter(rows.values()))), np.uint8)
        sums = {name: rows.get(name, zeros) for name in _SUMS}
        weights = adjusted_counts(sums["counts"], sums.pop("repeats"), sums.pop("extensions"))
        kept = np.any([column > 0 for column in sums.values()], axis=0)
        del sums["pinned"]
        sums["weights"] = weights
        columns = sums | ({"words": rows[f"w{n}"]} if n else {})
        chunks[n] = Chunk.save(
            scratch, f"level-{n}-{part}", {name: column[kept] for name, column in columns.items()}
        )
        parents = {f"w{at}": rows[f"w{at}"][kept] for at in range(1, n)} | {
            "fanout": np.ones(chunks[n].size, np.uint8)
        }
        above = [_summed([parents], 1) if n == 2 else parents]
    return chunks, above
