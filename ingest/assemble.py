"""In: a trie in chunks. Out: the index file."""

import shutil
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.index import file
from ngramdb.index.index import Index
from ngramdb.index.lookups import pair_slots, spellings, word_slots
from ngramdb.index.rows import as_strings
from ngramdb.ingest import smooth
from ngramdb.ingest.chunks import CountedTrie
from ngramdb.ingest.forms import has_dotless_i
from ngramdb.ingest.pack import LevelPacker
from ngramdb.jobs.workers import Workers
from ngramdb.kernel.vocabulary import Strings
from ngramdb.text.plain import plain
from ngramdb.text.tokenisers import Tokeniser

Columns = dict[str, Array]

#: The columns that the digest covers, besides the levels. An empty one adds nothing to it.
_DIGESTED = ("word_data", "form_data", "pair_words", "pair_data", "abbreviation_data")


def assemble(path: Path, trie: CountedTrie, tokeniser: Tokeniser, workers: Workers) -> Index:
    footer = write_body(path, b"", trie, tokeniser, workers, _with_lookups)
    footer["discounts"] = [
        smooth.discounts(sum((chunk.count_of_counts for chunk in chunks), pruned))
        for chunks, pruned in zip(trie.levels[1:], trie.pruned_count_of_counts, strict=True)
    ]
    file.seal(path, footer)
    return Index(file.IndexFile(path))


def write_body(
    path: Path,
    header: bytes,
    trie: CountedTrie,
    tokeniser: Tokeniser,
    workers: Workers,
    finish: Callable[[Columns, Array], Columns],
) -> dict[str, Any]:
    """Write the columns, after a header of whole 64-bit numbers. Returns the footer, less the discounts.

    `finish` takes the vocabulary's columns and the words' counts, and gives the columns to store.
    """
    footer: dict[str, Any] = {"tokens": tokeniser.name, "levels": [], "columns": {}}
    counts = np.concatenate([chunk.load()["counts"] for chunk in trie.levels[1]]).astype(np.int64)
    footer["dotless_i"] = has_dotless_i(trie.words, counts)
    digest = 0
    with tempfile.TemporaryDirectory(dir=path.parent) as folder, path.open("w+b") as output:
        output.write(header)
        packers = [LevelPacker(Path(folder), trie, n) for n in range(len(trie.levels))]
        vocabulary = workers.executor.submit(lambda: finish(_vocabulary(trie, tokeniser), counts))
        for level in reversed(list(workers.map("index", LevelPacker.pack, reversed(packers)))):
            starts = {name: 8 * _copy(column, output) for name, column in level.files.items()}
            footer["levels"].append(level.facts | starts)
            digest += level.digest
        for name, values in vocabulary.result().items():
            footer["columns"][name] = (output.tell(), output.tell() + values.nbytes, values.dtype.char)
            output.write(values.tobytes() + bytes(-values.nbytes % 8))
            digest += zlib.crc32(values.data) * (name in _DIGESTED)
        output.flush()
        footer |= {"body": output.tell(), "checksum": file.body_checksum(output.fileno(), output.tell())}
    return footer | {"digest": f"{digest % 2**64:016x}"}


def _copy(column: Path, output: IO[bytes]) -> int:
    """Returns where the column starts."""
    start = output.tell()
    with column.open("rb") as source:
        shutil.copyfileobj(source, output, 1 << 20)
    return start


def _vocabulary(trie: CountedTrie, tokeniser: Tokeniser) -> Columns:
    marked = pc.match_substring_regex(trie.words, "'|[^\\x00-\\x7f]").to_numpy(zero_copy_only=False)
    ids = np.flatnonzero(marked & tokeniser.is_prose)
    plains = pa.array(map(plain, trie.words.take(ids).to_pylist()), TEXT, size=len(ids))
    differs = pc.not_equal(plains, trie.words.take(ids))
    table = pa.table({"plain": plains, "id": ids}).filter(differs).sort_by("plain")
    columns = {"plain_ids": table["id"].to_numpy().astype(np.int32)}
    for name, strings in (
        ("word", trie.words),
        ("form", trie.usual),
        ("plain", table["plain"].combine_chunks()),
    ):
        columns[f"{name}_offsets"], columns[f"{name}_data"] = as_strings(strings)
    return columns | _capitals(trie)


def _capitals(trie: CountedTrie) -> Columns:
    """The columns that `kernel.capitals` reads."""
    rows = trie.forms_after
    words = pc.index_in(rows["next_word"], trie.words)
    pairs = pc.binary_join_element_wise(rows["context_form"], rows["form"], pa.scalar(" ", TEXT))
    table = pa.table({"word": words, "pair": pairs}).drop_null()
    table = table.sort_by([("word", "ascending"), ("pair", "ascending")])
    columns = {"pair_words": table["word"].to_numpy().astype(np.int32)}
    for name, strings in (("pair", table["pair"]), ("abbreviation", trie.abbreviations["form"].sort())):
        columns[f"{name}_offsets"], columns[f"{name}_data"] = as_strings(strings.combine_chunks())
    return columns


def _with_lookups(columns: Columns, counts: Array) -> Columns:
    words, pairs = (
        Strings(columns[f"{name}_offsets"].data, columns[f"{name}_data"].data) for name in ("word", "pair")
    )
    ids = np.argsort(-counts, kind="stable")
    commonest = zip(ids.data, counts[ids].data, strict=True)
    return columns | {
        "word_slots": np.asarray(word_slots(words)),
        "pair_slots": np.asarray(pair_slots(pairs, columns["pair_words"].data)),
        "spellings": np.asarray(spellings(words, commonest, int(counts.sum()))),
    }
