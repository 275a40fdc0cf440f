"""Counting the forms in a block of tokens."""

import cython


def count_forms(
    tokens: memoryview,
    is_mark: memoryview,
    stop: int,
    is_abbreviation: memoryview,
    counts: memoryview,
    inside: memoryview,
) -> None:
    """Count each form, and how often it stands inside a sentence, where its capitals are its own.

    A sentence may open after any mark, but not after the full stop of an abbreviation.
    """
    with cython.nogil:
        is_inside, after_abbreviation = 1, 0
        for at in range(len(tokens)):
            token = tokens[at]
            counts[token] += 1
            inside[token] += is_inside
            is_inside = (1 - is_mark[token]) | ((token == stop) & after_abbreviation)
            after_abbreviation = is_abbreviation[token]
