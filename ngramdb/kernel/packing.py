"""The loops that turn a level's counts into the columns that `trie` reads."""

import cython

from ngramdb.kernel.trie import UNLISTED

#: The columns of a row of stats that `describe` leaves for the rankings' starts.
RANKINGS = slice(4, 6)
#: The column that only tells the size of a ranking.
RANKING_SIZE = 6
_ALL_BITS = 2**64 - 1


def pack(rows: "memoryview[int]", widths: "memoryview[int]", packed: "memoryview[int]", bit: int) -> int:
    """Write rows of numbers, each at its column's width, from a bit of `packed` on. Returns the next bit."""
    columns = len(widths)
    with cython.nogil:
        column = 0
        for at in range(len(rows)):
            value = rows[at]
            packed[bit >> 6] |= value << (bit & 63) & _ALL_BITS
            packed[(bit >> 6) + 1] = value >> 1 >> (63 - (bit & 63))
            bit += widths[column]
            column = column + 1 if column + 1 < columns else 0
    return bit


class Nodes:
    """A run of one level's nodes. Each column has an entry for each node."""

    def __init__(
        self,
        counts: "memoryview[int]",
        adjusted_counts: "memoryview[int]",
        fanout: "memoryview[int]",
        lost_count: "memoryview[int]",
        lost_adjusted: "memoryview[int]",
    ) -> None:
        self.counts, self.adjusted_counts, self.fanout = counts, adjusted_counts, fanout
        self.lost_count, self.lost_adjusted = lost_count, lost_adjusted


def describe(
    nodes: Nodes,
    child_counts: "memoryview[int]",
    child_adjusted: "memoryview[int]",
    is_last_level: bool,
    greatest_leaf: int,
    listed: "memoryview[int]",
    stats: "memoryview[int]",
) -> int:
    """Flag the nodes that must be listed, and write their `stats`, but for the rankings' starts.
    Returns how many there are. `greatest_leaf` is the greatest value that `leaves` holds, or 0 for none."""
    width = len(UNLISTED)
    child = found = 0
    with cython.nogil:
        for node in range(len(listed)):
            count, adjusted, fanout = nodes.counts[node], nodes.adjusted_counts[node], nodes.fanout[node]
            total, adjusted_total = nodes.lost_count[node], nodes.lost_adjusted[node]
            over_1 = adjusted_over_0 = adjusted_over_1 = adjusted_over_2 = 0
            for at in range(child, child + fanout):
                total += child_counts[at]
                adjusted_total += child_adjusted[at]
                over_1 += child_counts[at] > 1
                adjusted_over_0 += child_adjusted[at] > 0
                adjusted_over_1 += child_adjusted[at] > 1
                adjusted_over_2 += child_adjusted[at] > 2
            child += fanout
            has_one_child = fanout == total == adjusted_total == adjusted_over_0 == 1
            if greatest_leaf:
                listed[node] = not (fanout == total == 0 and 0 < adjusted <= count <= greatest_leaf)
            else:
                listed[node] = not (count == adjusted == 1 and (has_one_child or is_last_level))
            if listed[node]:
                row = found * width
                stats[row], stats[row + 1] = count, adjusted
                stats[row + 2], stats[row + 3] = total, adjusted_total
                stats[row + 4] = stats[row + 5] = 0
                stats[row + 6], stats[row + 7] = over_1, adjusted_over_1
                stats[row + 8], stats[row + 9] = adjusted_over_0, adjusted_over_2
                stats[row + 10] = nodes.lost_adjusted[node]
                found += 1
    return found


def weighted_sum(values: "memoryview[int]", first: int) -> int:
    """A column's part in the digest of the counts, which stores keep. So this must never change."""
    total = 0
    with cython.nogil:
        for at in range(len(values)):
            place = first + at + 1
            total = (total + place * (place | 1) * values[at]) & _ALL_BITS
    return total
