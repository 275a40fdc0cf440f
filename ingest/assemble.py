"""In: a trie in chunks. Out: the index file."""

import shutil
import tempfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.index import file
from ngramdb.index.index import Index
from ngramdb.index.rows import as_strings
from ngramdb.ingest import smooth
from ngramdb.ingest.chunks import Trie
from ngramdb.ingest.forms import has_dotless_i
from ngramdb.ingest.pack import LevelPacker
from ngramdb.jobs.workers import Workers
from ngramdb.kernel.capitals import fill_pair_slots
from ngramdb.kernel.spelling import SpellingsBuilder
from ngramdb.kernel.vocabulary import Strings, fill_slots
from ngramdb.text.plain import plain
from ngramdb.text.tokenisers import Tokeniser

#: So many of the commonest words can be offered as corrections.
_CORRECTIONS = 100_000
#: The columns that the digest covers, besides the levels. An empty one adds nothing to it.
_DIGESTED = ("word_data", "form_data", "pair_words", "pair_data", "abbreviation_data")


def assemble(path: Path, trie: Trie, tokeniser: Tokeniser, workers: Workers) -> Index:
    footer: dict[str, Any] = {"tokens": tokeniser.name, "levels": [], "columns": {}}
    footer["discounts"] = [
        smooth.discounts(sum((chunk.count_of_counts for chunk in chunks), pruned))
        for chunks, pruned in zip(trie.levels[1:], trie.pruned_count_of_counts, strict=True)
    ]
    counts = np.concatenate([chunk.load()["counts"] for chunk in trie.levels[1]]).astype(np.int64)
    footer["dotless_i"] = has_dotless_i(trie.words, counts)
    digest = 0
    with tempfile.TemporaryDirectory(dir=path.parent) as folder, path.open("w+b") as output:
        packers = [LevelPacker(Path(folder), trie.levels, n) for n in range(len(trie.levels))]
        vocabulary = workers.executor.submit(_vocabulary, trie, counts, tokeniser)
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
    file.seal(path, footer | {"digest": f"{digest % 2**64:016x}"})
    return Index(file.IndexFile(path))


def _copy(column: Path, output: IO[bytes]) -> int:
    """Returns where the column starts."""
    start = output.tell()
    with column.open("rb") as source:
        shutil.copyfileobj(source, output, 1 << 20)
    return start


def _vocabulary(trie: Trie, counts: Array, tokeniser: Tokeniser) -> dict[str, Array]:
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
    slots = columns["word_slots"] = np.zeros(1 << (3 * len(trie.words) // 2).bit_length(), np.int32)
    fill_slots(Strings(columns["word_offsets"].data, columns["word_data"].data), slots.data)
    return columns | {"spellings": _spellings(trie, counts)} | _capitals(trie)


def _capitals(trie: Trie) -> dict[str, Array]:
    """The columns that `kernel.capitals` reads."""
    rows = trie.forms_after
    words = pc.index_in(rows["next_word"], trie.words)
    pairs = pc.binary_join_element_wise(rows["context_form"], rows["form"], pa.scalar(" ", TEXT))
    table = pa.table({"word": words, "pair": pairs}).drop_null()
    table = table.sort_by([("word", "ascending"), ("pair", "ascending")])
    columns = {"pair_words": table["word"].to_numpy().astype(np.int32)}
    for name, strings in (("pair", table["pair"]), ("abbreviation", trie.abbreviations["form"].sort())):
        columns[f"{name}_offsets"], columns[f"{name}_data"] = as_strings(strings.combine_chunks())
    slots = columns["pair_slots"] = np.zeros(1 << (3 * len(table) // 2).bit_length(), np.int32)
    fill_pair_slots(table["pair"].to_pylist(), columns["pair_words"].data, slots.data)
    return columns


def _spellings(trie: Trie, counts: Array) -> Array:
    is_word = pc.match_substring_regex(trie.words, r"^\pL").to_numpy(zero_copy_only=False)
    ids = np.flatnonzero(is_word & (counts > 0))
    ids = ids[np.argsort(-counts[ids], kind="stable")[:_CORRECTIONS]]
    rarities = (10 * np.log(counts.sum() / counts[ids])).astype(np.int64)
    builder = SpellingsBuilder()
    for entry in zip(trie.words.take(ids).to_pylist(), ids.tolist(), rarities.tolist(), strict=True):
        builder.add(*entry)
    return np.asarray(builder.compacted())
