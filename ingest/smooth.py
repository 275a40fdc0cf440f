"""In: contexts and their next words' counts. Out: what a prediction would otherwise have to work out.

Interpolated modified Kneser-Ney, after Chen and Goodman (1998), as KenLM estimates it.
"""

from itertools import pairwise

import numpy as np

from ngramdb.arrays import Array, spans
from ngramdb.index.trie import HEAD
from ngramdb.ingest.sorting import sort_order

_FALLBACK = [0.0, 0.5, 1.0, 1.5]


def discounts(count_of_counts: Array) -> list[float]:
    """D(0), D(1), D(2) and D(3+), from how many n-grams weigh 1 to 4 (their equation 26).

    A tiny or unnatural corpus gives none that are usable, and gets fixed ones. Usable ones leave some
    mass for unseen words, and never rank a rarer word above a commoner.
    """
    t = count_of_counts.tolist()
    if not all(t[:3]):
        return _FALLBACK
    y = t[0] / (t[0] + 2 * t[1])
    found = [0.0, *(k - (k + 1) * y * t[k] / t[k - 1] for k in (1, 2, 3))]
    return found if min(found[1:]) > 0 and all(b - a < 1 for a, b in pairwise(found)) else _FALLBACK


def _run_sums(values: Array, starts: Array) -> Array:
    running = np.zeros(len(values) + 1, np.int64)
    np.cumsum(values, dtype=np.int64, out=running[1:])
    return np.diff(running[starts])


def profiles(
    starts: Array, counts: Array, weights: Array, lost: tuple[Array, Array], discount: list[float]
) -> Array:
    """A row for each context: C(s), the sum of weights, and the back-off weight gamma (equation 17).

    What was pruned keeps its place in both sums, and all of its weight goes to backing off.
    """
    lost_count, lost_weight = lost
    rows = np.empty((len(starts) - 1, 3))
    rows[:, 0] = (seen := _run_sums(counts, starts)) + lost_count
    rows[:, 1] = total = (seen if weights is counts else _run_sums(weights, starts)) + lost_weight
    freed = lost_weight.astype(np.float64)
    for k in (1, 2, 3):
        heavy = np.diff(starts) if k == 1 and weights.all() else _run_sums(weights >= k, starts)
        freed += (discount[k] - discount[k - 1]) * heavy
    rows[:, 2] = np.divide(freed, total, out=np.ones(len(freed)), where=total > 0)
    return rows


def heads(starts: Array, wide: Array, values: Array) -> Array:
    """For each wide context, the places of its HEAD greatest values, greatest first and ties by word."""
    widths = starts[wide + 1] - starts[wide]
    chosen = values[spans(starts[wide], widths)]
    order = sort_order(
        [np.repeat(np.arange(len(wide), dtype=np.uint32), widths), chosen.max(initial=0) - chosen]
    )
    firsts = (widths.cumsum() - widths)[:, None]
    places: Array = (order[firsts + np.arange(HEAD)] - firsts).ravel()
    return places
