"""Counting the forms in a block of tokens: alone, in pairs, and around full stops.

A token is a place in its block's `numbers` and `kinds`. Place 0 is the break before a record.
Where `times` says how often each token counts, an empty one means once each.
"""

import cython

# The bits of a form's kind. Python reads them too, so the loops take copies.
MARK = 1  # a sentence may open after it
UNUSUAL = 2  # it is not its word's usual form
VARIES = 4  # its word has an unusual form inside some sentence
UPPER = 8  # it starts with a capital
LOWER = 16
GOES_ON = 32  # sentences seldom open with it
OPENS = 64  # its capital is that of a sentence, not of a name
STOP = 128
OFTEN_STOPPED = 256

# The cells in a row of pairs.
_CONTEXT, _WORD, _CONTEXT_FORM, _FORM, _COUNT, _DEFICIT, _WIDTH = range(7)


def count_forms(
    tokens: memoryview,
    times: memoryview,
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
        is_weighted = len(times) > 0
        is_inside, after_abbreviation = 1, 0
        for at in range(len(tokens)):
            token, count = tokens[at], times[at] if is_weighted else 1
            counts[token] += count
            inside[token] += count * is_inside
            is_inside = (1 - is_mark[token]) | ((token == stop) & after_abbreviation)
            after_abbreviation = is_abbreviation[token]


def find_unusual_pairs(tokens: memoryview, numbers: memoryview, kinds: memoryview, pairs: memoryview) -> int:
    """List the pairs with an unusual form, whose second word varies and opens no sentence. Says how many."""
    mark, unusual, varies = MARK, UNUSUAL, VARIES
    with cython.nogil:
        found, before, kind_before = 0, 0, mark
        for at in range(len(tokens)):
            number, kind = numbers[tokens[at]], kinds[tokens[at]]
            pairs[found] = before << 32 | number  # overwritten unless it is wanted, which spares a branch
            found += ((kind | kind_before) & unusual != 0) & (kind & varies != 0) & (kind_before & mark == 0)
            before, kind_before = number, kind
    return found


def count_pairs(
    pairs: memoryview, ids: memoryview, kinds: memoryview, deficits: memoryview, rows: memoryview
) -> None:
    """Write a row for each run of equal pairs. `ids`, `kinds` and `deficits` go by the numbers of forms."""
    unusual = UNUSUAL
    with cython.nogil:
        row = -_WIDTH
        for at in range(len(pairs)):
            if at == 0 or pairs[at] != pairs[at - 1]:
                row += _WIDTH
                first, second = pairs[at] >> 32, pairs[at] - (pairs[at] >> 32 << 32)
                rows[row + _CONTEXT], rows[row + _WORD] = ids[first], ids[second]
                rows[row + _CONTEXT_FORM] = first * (kinds[first] & unusual != 0)
                rows[row + _FORM] = second * (kinds[second] & unusual != 0)
                rows[row + _COUNT], rows[row + _DEFICIT] = 0, deficits[second]
            rows[row + _COUNT] += 1


def choose_forms(
    rows: memoryview, grams: memoryview, counts: memoryview, min_count: int, prior: float, chosen: memoryview
) -> int:
    """Of the sorted rows of each context form and word, copy one of the form that beats the usual one, if
    any does. A form scores its count, less `prior` times its deficit. Says how many were copied."""
    with cython.nogil:
        found = gram = row = 0
        while row < len(rows):
            key = rows[row + _CONTEXT]
            key = key << 32 | rows[row + _WORD]
            while grams[gram] < key:
                gram += 1
            stop = _end_of_run(rows, row, _WORD)
            both_usual = counts[gram] - _total(rows, row, stop)
            while row < stop and counts[gram] >= min_count:
                end = _end_of_run(rows, row, _CONTEXT_FORM)
                best = _best(rows, row, end, both_usual * (rows[row + _CONTEXT_FORM] == 0), prior)
                if best >= 0:
                    for cell in range(_WIDTH):
                        chosen[found * _WIDTH + cell] = rows[best + cell]
                    found += 1
                row = end
            row = stop
    return found


def _best(rows: memoryview, row: int, stop: int, usual: int, prior: float) -> int:
    """The row of the best unusual form, or -1. `usual` is a count of the usual one that no row has."""
    best, most = -1, 100.0 * usual
    while row < stop:
        end = _end_of_run(rows, row, _FORM)
        deficit = rows[row + _DEFICIT]
        score = 100 * _total(rows, row, end) - prior * deficit
        if score > most:
            best, most = row if rows[row + _FORM] else -1, score
        row = end
    return best


def _end_of_run(rows: memoryview, row: int, last_cell: int) -> int:
    """The first later row that differs from this one, as far as a cell."""
    end = row + _WIDTH
    while end < len(rows):
        for cell in range(last_cell + 1):
            if rows[end + cell] != rows[row + cell]:
                return end
        end += _WIDTH
    return end


def _total(rows: memoryview, row: int, stop: int) -> int:
    total = 0
    while row < stop:
        total += rows[row + _COUNT]
        row += _WIDTH
    return total


def find_stops(
    tokens: memoryview, times: memoryview, kinds: memoryview, places: memoryview, others: memoryview
) -> int:
    """Look at the full stops of the records whose first letter is a capital. List the places of those
    that could be abbreviations', and say how many. Count the others that go on, and that end a sentence."""
    stop, often_stopped, upper, lower, goes_on, opens = STOP, OFTEN_STOPPED, UPPER, LOWER, GOES_ON, OPENS
    with cython.nogil:
        found = first_letter = 0
        for at in range(len(tokens) - 1):
            kind = kinds[tokens[at]]
            first_letter = (first_letter or kind & (upper | lower)) * (tokens[at] != 0)
            if kind & stop and first_letter == upper:
                before, after = tokens[at - 1], tokens[at + 1]
                if not kinds[before] & often_stopped:
                    count = times[at] if len(times) else 1
                    others[0] += count * (kinds[after] & goes_on != 0)
                    others[1] += count * (kinds[after] & opens != 0)
                elif kinds[after] & (goes_on | upper):
                    places[found] = at
                    found += 1
    return found
