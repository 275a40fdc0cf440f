"""Dealing windows of word ids out to parts, and counting the n-grams of a part's sorted windows.

A window is an n-gram of the highest order, and then the token before it. Its ids are packed end to end
into a row of 32-bit cells, highest bit first, so that rows sort as their n-grams do. The first id is
stored less the lowest first id of its part, in `first_bits` bits; the others take `bits` each.

Where `times` says how often each window occurs, an empty one means once each.
"""

import cython

_CELL = 2**32 - 1
_ALL_BITS = 2**64 - 1

# The bits of a row's state, at the order last counted.
_NEW = 1  # it is the first row of its n-gram
_ENDED = 2  # its record has ended, so it has no longer n-gram


def find_parts(
    stream: memoryview, start: int, end: int, bounds: memoryview, parts: memoryview, sizes: memoryview
) -> None:
    """Note the part of each window, and count each part's windows. Window i has stream[i] before it.

    `bounds` holds each part's lowest pair of ids. Its length is a power of two.
    """
    with cython.nogil:
        for window in range(len(parts)):
            first = stream[window + 1]
            pair = (start if first == end else first) << 32 | stream[window + 2]
            part, step = 0, len(bounds) >> 1
            while step:  # a binary search with no branch to mispredict
                part += step * (bounds[part + step] <= pair)
                step >>= 1
            parts[window] = part
            sizes[part] += 1


def pack(
    stream: memoryview,
    start: int,
    end: int,
    bounds: memoryview,
    parts: memoryview,
    order: int,
    first_bits: int,
    bits: int,
    places: memoryview,
    cells: memoryview,
) -> None:
    """Write each window at the next free cell of its part, which `places` holds."""
    with cython.nogil:
        for window in range(len(parts)):
            part, first = parts[window], stream[window + 1]
            place = places[part]
            held, held_bits = (start if first == end else first) - (bounds[part] >> 32), first_bits
            for field in range(1, order + 1):
                held = (held & _CELL) << bits | stream[window + 1 + field if field < order else window]
                held_bits += bits
                if held_bits > 32:
                    held_bits -= 32
                    cells[place] = held >> held_bits & _CELL
                    place += 1
            cells[place] = held << (32 - held_bits) & _CELL
            places[part] = place + 1


def read_bits(cells: memoryview, width: int, first: int, stop: int, digits: memoryview) -> None:
    """Fill in each row's bits from `first` to `stop`, which are fewer than 64. A row has `width` cells."""
    with cython.nogil:
        high, low, unwanted, mask = first >> 5, (stop - 1) >> 5, -stop & 31, _ALL_BITS >> (64 - stop + first)
        middle = max(high, low - 1)
        for row in range(len(digits)):
            digit = cells[row * width + high]
            digit = digit << 32 | cells[row * width + middle]
            digits[row] = (digit << (32 - unwanted) | cells[row * width + low] >> unwanted) & mask


def take_rows(cells: memoryview, width: int, rows: memoryview, taken: memoryview) -> None:
    """As NumPy's `take`, which is slow for short rows."""
    with cython.nogil:
        for at in range(len(rows)):
            first = rows[at] * width
            for cell in range(width):
                taken[at * width + cell] = cells[first + cell]


def link_equal(ids: memoryview, last_rows: memoryview, previous: memoryview) -> None:
    """Note for each row the nearest row above with the same id, counted from 1, or else 0.

    `last_rows` has a zero for each id.
    """
    with cython.nogil:
        for row in range(len(ids)):
            previous[row] = last_rows[ids[row]]
            last_rows[ids[row]] = row + 1


def count_level(
    cells: memoryview,
    width: int,
    first: int,
    stop: int,
    end: int,
    times: memoryview,
    previous: memoryview,
    states: memoryview,
    context_fanouts: memoryview,
    words: memoryview,
    counts: memoryview,
    weights: memoryview,
) -> int:
    """Count the n-grams of the next order, whose last words are the rows' bits from `first` to `stop`.

    `states` is brought on from the order below, and starts as zeros after one _NEW. `previous` links rows
    that have the same token before them. An n-gram's weight is its adjusted count: the number of distinct
    tokens seen before it (Chen and Goodman, 1998, §3). Returns the number of distinct n-grams.
    """
    with cython.nogil:
        high, low, unwanted, mask = first >> 5, (stop - 1) >> 5, -stop & 31, _ALL_BITS >> (64 - stop + first)
        is_weighted = len(times) > 0
        context = gram = -1
        word_above = first_row = fanout = count = weight = 0
        for row in range(len(states)):
            state = states[row]
            is_new = state & _NEW
            context += is_new
            if state & _ENDED:
                states[row] = _ENDED
                continue
            word = cells[row * width + high]
            word = (word << 32 | cells[row * width + low]) >> unwanted & mask
            # A branch would often be mispredicted, so `& (is_new - 1)` resets a sum, or else keeps it.
            fanout &= is_new - 1
            is_new |= word != word_above
            word_above = word
            states[row] = is_new + _ENDED * (word == end)
            gram += is_new
            fanout += is_new
            first_row = max(first_row, row * is_new)
            count = (count & (is_new - 1)) + (times[row] if is_weighted else 1)
            weight = (weight & (is_new - 1)) + (previous[row] <= first_row)
            context_fanouts[context], words[gram], counts[gram], weights[gram] = fanout, word, count, weight
    return gram + 1


def count_lost_repeats(
    states: memoryview,
    counts: memoryview,
    times: memoryview,
    previous: memoryview,
    min_count: int,
    tallies: memoryview,
    lost_repeats: memoryview,
) -> None:
    """For each n-gram just counted, sum count - 1 over the pruned (n+1)-grams that end with it.

    `tallies` gets, for each row, how often its n-gram has so far followed its token before.
    """
    with cython.nogil:
        is_weighted = len(times) > 0
        row = 0
        for gram in range(len(counts)):
            while not states[row] & _NEW:
                row += 1
            first_row, uncounted, lost = row, counts[gram], 0
            while uncounted > 0:
                occurrences = times[row] if is_weighted else 1
                earlier = tallies[previous[row] - 1] if previous[row] > first_row else 0
                tallies[row] = earlier + occurrences
                if 0 < earlier < min_count:
                    lost -= earlier - 1
                if tallies[row] < min_count:
                    lost += tallies[row] - 1
                uncounted -= occurrences
                row += 1
            lost_repeats[gram] = lost


def prune(
    counts: memoryview,
    weights: memoryview,
    min_count: int,
    fanouts: memoryview,
    lost_counts: memoryview,
    lost_weights: memoryview,
) -> None:
    """Take the rare n-grams out of their contexts' fanouts, and sum what each context loses with them."""
    with cython.nogil:
        first = 0
        for context in range(len(fanouts)):
            stop = first + fanouts[context]
            kept = lost_count = lost_weight = 0
            for gram in range(first, stop):
                is_rare = counts[gram] < min_count
                kept += 1 - is_rare
                lost_count += counts[gram] * is_rare
                lost_weight += weights[gram] * is_rare
            fanouts[context], lost_counts[context], lost_weights[context] = kept, lost_count, lost_weight
            first = stop
