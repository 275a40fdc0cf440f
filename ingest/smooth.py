"""Kneser-Ney's adjusted counts, and the discounts that follow from how many n-grams have each small one.

Interpolated modified Kneser-Ney, after Chen and Goodman (1998), as KenLM estimates it.
"""

from itertools import pairwise

import numpy as np

from ngramdb.arrays import Array

_FALLBACK = [0.0, 0.5, 1.0, 1.5]


def adjusted_counts(counts: Array, repeats: Array, extensions: Array) -> Array:
    """The weights of n-grams, from their counts and the rows, one token longer, that end with them:
    the sum of those rows' counts less one each, and how many they are.

    A weight counts the distinct words before an n-gram, plus its occurrences that no longer row
    accounts for: all of them at the highest order and after <s>, and those of a row added by hand.
    """
    counts, repeats, extensions = (each.astype(np.int64) for each in (counts, repeats, extensions))
    weights: Array = np.minimum(np.maximum(counts - repeats, extensions).clip(1), counts)
    return weights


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
