"""The Kneser-Ney model in the ARPA format, streamed from the index an order at a time.

An interpolated model is exact in back-off form. A context's back-off weight is its gamma, and an n-gram's
line holds its whole probability: its own share, and all that shorter contexts give it.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import Array
from ngramdb.index.index import Index
from ngramdb.index.rows import BATCH, NgramDecoder, unpack, words_of
from ngramdb.options import KNESER_NEY
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import WHITESPACE

_RESERVED = re.compile(r"\\*<(?:unk|UNK|U\+[0-9A-F]{4})>")
_SEPARATOR = re.compile(r"[\s\x00-\x1f\x7f]")
#: The customary log probability of the start marker, which is never predicted.
_NEVER = -99


def spell(word: str) -> str:
    """A stored word as the file has it: never the unknown word's name, and with nothing that parts fields."""
    return _SEPARATOR.sub(lambda found: f"<U+{ord(found[0]):04X}>", _RESERVED.sub(r"\\\g<0>", word))


def write(index: Index, output: pa.NativeFile, progress: Progress) -> None:
    sizes = [index.trie.size(n) for n in range(1, index.order + 1)]
    # KenLM loads no model below order 2, so a store of order 1 gets an empty second order.
    declared = [sizes[0] + 1, *(sizes[1:] or [0])]
    header = "".join(f"ngram {n}={size}\n" for n, size in enumerate(declared, 1))
    output.write(f"\\data\\\n{header}".encode())
    done = 0
    for lines, count in _sections(index):
        output.write(lines)
        done += count
        progress("export", done, sum(sizes))
    output.write(b"\n\\2-grams:\n" * (index.order == 1) + b"\n\\end\\\n")


def _sections(index: Index) -> Iterator[tuple[bytes | pa.Buffer, int]]:
    """The text of each order, in pieces, each with its number of n-grams."""
    decoder = NgramDecoder(pa.array(map(spell, words_of(index).to_pylist()), pa.string()), WHITESPACE)
    threads = pa.cpu_count()
    with ThreadPoolExecutor(threads) as executor:
        for n in range(1, index.order + 1):
            yield f"\n\\{n}-grams:\n".encode(), 0
            if n == 1:
                yield f"{_log_probabilities(index, np.array([[-1]]))[0]:.8g}\t<unk>\n".encode(), 0
            firsts = range(0, index.trie.size(n), BATCH)
            # A few batches at a time, so that a slow disk does not leave the whole text waiting in memory.
            for at in range(0, len(firsts), 4 * threads):
                yield from executor.map(partial(_lines, index, decoder, n), firsts[at : at + 4 * threads])
                index.release()


def _lines(index: Index, decoder: NgramDecoder, n: int, first: int) -> tuple[pa.Buffer, int]:
    grams, _ = unpack(index, n, first, min(first + BATCH, index.trie.size(n)))
    logs = _log_probabilities(index, grams).clip(max=0).astype(np.float32)
    logs[grams[:, -1] == index.vocabulary.start] = _NEVER
    ends = _line_ends(index, n, first, len(grams)) if n < index.order else "\n"
    lines = pc.binary_join_element_wise(
        pa.array(logs).cast(pa.string()), "\t", decoder.contexts(grams, n), ends, ""
    )
    _, offsets, data = lines.buffers()
    return data[: int(np.frombuffer(offsets, np.int32)[len(lines)])], len(lines)


def _log_probabilities(index: Index, grams: Array) -> Array:
    """That of each n-gram's last word, after its others. An unknown word keeps the n-grams apart."""
    ids = np.pad(grams.astype(np.int64), ((0, 0), (1, 0)), constant_values=-1)
    logs, orders = np.empty(len(grams)), np.empty(len(grams), np.int64)
    index.scorer(KNESER_NEY).score(ids.ravel().data, ids.size, ids.shape[1], logs.data, orders.data)
    return logs


def _line_ends(index: Index, n: int, first: int, size: int) -> pa.Array:
    """What follows each n-gram on its line: its back-off weight, unless that is 1."""
    logs = np.empty(size)
    index.scorer(KNESER_NEY).log_backoffs(n, first, logs.data)
    distinct = pa.array(logs).dictionary_encode()
    ends = [f"\t{log:.7g}\n" if log else "\n" for log in distinct.dictionary.to_pylist()]
    return pa.array(ends, pa.string()).take(distinct.indices)
