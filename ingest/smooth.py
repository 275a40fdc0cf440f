"""In: how many n-grams have each small adjusted count. Out: Kneser-Ney's discounts.

Interpolated modified Kneser-Ney, after Chen and Goodman (1998), as KenLM estimates it.
"""

from itertools import pairwise

from ngramdb.arrays import Array

_FALLBACK = [0.0, 0.5, 1.0, 1.5]


def discounts(count_of_counts: Array) -> list[float]:
    """D(0), D(1), D(2) and D(3+), from how many n-grams have an adjusted count of 1 to 4 (equation 26).

    A tiny or unnatural corpus gives none that are usable, and gets fixed ones. Usable ones leave some
    mass for unseen words, and never rank a rarer word above a commoner.
    """
    t = count_of_counts.tolist()
    if not all(t[:3]):
        return _FALLBACK
    y = t[0] / (t[0] + 2 * t[1])
    found = [0.0, *(k - (k + 1) * y * t[k] / t[k - 1] for k in (1, 2, 3))]
    return found if min(found[1:]) > 0 and all(b - a < 1 for a, b in pairwise(found)) else _FALLBACK
