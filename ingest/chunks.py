"""A trie in scratch space, as counting and reindexing both leave it: each level cut into chunks of nodes.

A chunk's columns, of which any that is absent is all zeros:

    words, counts   the n-gram's last word, and C(s·w)
    weights         its Kneser-Ney adjusted count
    fanout          how many next words it has
    lost_count      the counts of its next words that were pruned, and
    lost_weight     their weights, and those that a list is taken to have left out
    lost_repeats    the sum of count - 1 over the pruned (n+1)-grams that end with it
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from ngramdb.arrays import Array
from ngramdb.jobs.scratch import Scratch

LOST = ("lost_count", "lost_weight", "lost_repeats")


def count_of_counts(weights: Array) -> Array:
    """How many n-grams have a weight of 1, 2, 3 and 4: what the discounts are estimated from."""
    return np.array([np.count_nonzero(weights == weight) for weight in range(1, 5)], np.int64)


@dataclass(frozen=True)
class Chunk:
    scratch: Scratch
    name: str
    size: int
    children: int
    maxima: Mapping[str, int]  # each column's greatest value
    count_of_counts: Array

    @classmethod
    def save(cls, scratch: Scratch, name: str, columns: Mapping[str, Array]) -> "Chunk":
        maxima = {key: int(values.max(initial=0)) for key, values in columns.items()}
        columns = {key: np.ascontiguousarray(columns[key], dtype) for key, dtype in _types(maxima)}
        scratch.write(name, b"".join(values.data for values in columns.values()))
        children = int(columns["fanout"].sum()) if "fanout" in columns else 0
        weights = columns.get("weights", columns["counts"])
        return cls(scratch, name, len(weights), children, maxima, count_of_counts(weights))

    def load(self) -> dict[str, Array]:
        data, offset = self.scratch.read(self.name), 0
        columns: dict[str, Array] = dict.fromkeys(("fanout", *LOST), np.zeros(self.size, np.uint8))
        for key, dtype in _types(self.maxima):
            columns[key] = np.frombuffer(data, dtype, self.size, offset)
            offset += columns[key].nbytes
        return columns


def _types(maxima: Mapping[str, int]) -> list[tuple[str, np.dtype[np.unsignedinteger]]]:
    """A chunk's columns in their narrowest types. The widest come first in its file, so all are aligned."""
    return [(key, np.min_scalar_type(maxima[key])) for key in sorted(maxima, key=lambda key: -maxima[key])]


@dataclass(frozen=True)
class CountedTrie:
    words: pa.Array
    usual: pa.Array  # each word's usual form, or ''
    levels: list[list[Chunk]]  # from the root's level, 0, to the highest order
    pruned_count_of_counts: Array  # for each order, the count_of_counts of the n-grams that were pruned
    forms_after: pa.Table  # as the store has them
    abbreviations: pa.Table  # likewise
    #: The levels that are to be packed with `leaves`, and the bits of a value there.
    leaf_widths: Mapping[int, int] = field(default_factory=dict)
    has_rankings: bool = True
