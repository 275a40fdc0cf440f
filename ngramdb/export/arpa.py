"""The Kneser-Ney model in the ARPA format, streamed from the index an order at a time.

An interpolated model is exact in back-off form. A context's back-off weight is its gamma, and an n-gram's
line holds its whole probability: its own share, plus gamma times the probability of its suffix.
"""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.index.arrays import BATCH, Grams, arrow
from ngramdb.index.trie import Index, Level
from ngramdb.model import batch
from ngramdb.model.smoothing import outcomes
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import Tokeniser

_RESERVED = re.compile(r"\\*<(?:unk|UNK|U\+[0-9A-F]{4})>")
_SEPARATOR = re.compile(r"[\s\x00-\x1f\x7f]")
#: The customary log probability of the start marker, which is never predicted.
_NEVER = -99
_NOTHING, _TAB = pa.scalar("", TEXT), pa.scalar("\t", TEXT)


def spell(word: str) -> str:
    """A stored word as the file has it: never the unknown word's name, and with nothing that parts fields."""
    return _SEPARATOR.sub(lambda found: f"<U+{ord(found[0]):04X}>", _RESERVED.sub(r"\\\g<0>", word))


@dataclass(frozen=True)
class _Order:
    """What the next order needs to know of each n-gram."""

    probabilities: Array
    suffixes: Array  # the node of the n-gram without its first word, or -1


def write(index: Index, output: pa.NativeFile, progress: Progress) -> None:
    sizes = [len(level.words) for level in index.levels]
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
    spellings = pa.array(map(spell, arrow(index.vocabulary.words).to_pylist()), TEXT)
    columns = ([np.asarray(getattr(level, name)) for level in index.levels] for name in ("words", "starts"))
    grams = Grams(next(columns), next(columns), spellings, Tokeniser())
    root, threads = index.levels[0], pa.cpu_count()
    shorter = _Order(np.array([1 / outcomes(index)]), np.zeros(1, np.intp))
    with ThreadPoolExecutor(threads) as executor:
        for n, level in enumerate(index.levels, 1):
            yield f"\n\\{n}-grams:\n".encode(), 0
            if n == 1:
                yield (
                    f"{np.log10(root.backoffs[root.profiles[0]] / outcomes(index)):.8g}\t<unk>\n".encode(),
                    0,
                )
            size = len(level.words)
            kept = size * (n < index.order)
            own = _Order(np.empty(kept, np.float32), np.empty(kept, np.int32 if size < 2**31 else np.int64))
            work = partial(_lines, index, grams, n, shorter, own, _line_ends(index, n))
            firsts = range(0, size, BATCH)
            # A few batches at a time, so that a slow disk does not leave the whole text waiting in memory.
            for at in range(0, len(firsts), 4 * threads):
                yield from executor.map(work, firsts[at : at + 4 * threads])
                index.release()
            shorter = own


def _line_ends(index: Index, n: int) -> pa.Array:
    """What follows an n-gram on its line, for each profile that it can have as a context."""
    if n == index.order:
        return pa.scalar("\n", TEXT)
    weights = np.log10(index.levels[n].backoffs).tolist()
    return pa.array([f"\t{weight:.7g}\n" if weight else "\n" for weight in weights], TEXT)


def _parents(level: Level, nodes: Array) -> Array:
    starts = np.asarray(level.starts)
    return starts.searchsorted(nodes.astype(starts.dtype), "right") - 1


def _lines(
    index: Index, grams: Grams, n: int, shorter: _Order, own: _Order, ends: pa.Array, first: int
) -> tuple[pa.Buffer, int]:
    level = index.levels[n - 1]
    stop = min(first + BATCH, len(level.words))
    probabilities, suffixes = _probabilities(index, n, shorter, first, stop)
    if n < index.order:
        own.probabilities[first:stop], own.suffixes[first:stop] = probabilities, suffixes
        ends = ends.take(np.asarray(index.levels[n].profiles[first:stop]))
    logs = np.log10(np.minimum(probabilities, 1)).astype(np.float32)
    if n == 1 and first <= index.vocabulary.start < stop:
        logs[index.vocabulary.start - first] = _NEVER
    fields = (pa.array(logs).cast(TEXT), _TAB, grams.as_contexts(n, first, stop), ends)
    lines = pc.binary_join_element_wise(*fields, _NOTHING)
    _, offsets, data = lines.buffers()
    return data[: int(np.frombuffer(offsets, np.int64)[len(lines)])], len(lines)


def _probabilities(index: Index, n: int, shorter: _Order, first: int, stop: int) -> tuple[Array, Array]:
    """Those of a range of n-grams, and their suffixes."""
    level, nodes = index.levels[n - 1], np.arange(first, stop)
    parents, words = _parents(level, nodes), np.asarray(level.words[first:stop]).astype(np.intp)
    suffixes = batch.children(index, n - 2, shorter.suffixes[parents], words) if n > 1 else parents
    profiles, weights = np.asarray(level.profiles).take(parents), np.asarray(level.weights[first:stop])
    shares = weights - np.take(level.discounts, np.minimum(weights, 3).astype(np.intp))
    probabilities = shares / np.maximum(np.asarray(level.weight_totals).take(profiles), 1)
    probabilities += np.asarray(level.backoffs).take(profiles) * shorter.probabilities[suffixes]

    orphans = np.flatnonzero(suffixes < 0)  # rows edited by hand can lack theirs
    if len(orphans):
        above, ids = parents[orphans], []
        for each in reversed(index.levels[: n - 1]):
            ids.append(np.asarray(each.words).take(above).astype(np.intp))
            above = _parents(each, above)
        contexts = batch.endings(index, np.column_stack(ids[::-1]))
        probabilities[orphans] = batch.scores(index, contexts, words[orphans]).probabilities
    return probabilities, suffixes
