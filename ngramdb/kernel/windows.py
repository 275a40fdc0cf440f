"""Dealing windows of word ids out to parts, and counting the n-grams of a part's sorted windows.

A window is an n-gram of the highest order, and then the token before it. Its ids are packed end to end
into a row of 32-bit cells, highest bit first, so that rows sort as their n-grams do. The first id is
stored less the lowest first id of its part, in `first_bits` bits; the others take `bits` each. A row
has `width` cells.

Where `times` says how often each window occurs, an empty one means once each.

Bounds checks are off only in loops where they take a fifth of the time or more, and where no id, whatever
its value, can put an index out of range.
"""

import cython

_CELL = 2**32 - 1
_ALL_BITS = 2**64 - 1

# The bits of a row's state, at the order last counted.
_NEW = 1  # it is the first row of its n-gram
_ENDED = 2  # its record has ended, so it has no longer n-gram


@cython.boundscheck(False)  # type: ignore[no-untyped-call]
def _range_of(bounds: memoryview, key: int) -> int:
    """The last of the sorted bounds that is not above the key. Their number is a power of two."""
    found, step = 0, len(bounds) >> 1
    while step:  # a binary search with no branch to mispredict
        found += step * (bounds[found + step] <= key)
        step >>= 1
    return found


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
            part = _range_of(bounds, pair)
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


def sort_keys(cells: memoryview, width: int, first: int, stop: int, row_bits: int, keys: memoryview) -> None:
    """Fill in each row's bits from `first` to `stop`, above `row_bits` bits of the row's number."""
    with cython.nogil:
        high, low, unwanted, mask = first >> 5, (stop - 1) >> 5, -stop & 31, _ALL_BITS >> (64 - stop + first)
        middle, row_mask = max(high, low - 1), _ALL_BITS >> 1 >> (63 - row_bits)
        for row in range(len(keys)):
            key = cells[row * width + high]
            key = key << 32 | cells[row * width + middle]
            key = (key << (32 - unwanted) | cells[row * width + low] >> unwanted) & mask
            keys[row] = key << row_bits | row & row_mask


def deal_rows(
    cells: memoryview, width: int, bounds: memoryview, keys: memoryview, places: memoryview, dealt: memoryview
) -> None:
    """Copy the rows, grouped by the range that their keys lie in. Each key becomes its row's new place.

    `places` starts as zeros, and ends as the row that each range stops at.
    """
    with cython.nogil:
        for row in range(len(keys)):
            group = keys[row] = _range_of(bounds, keys[row])
            places[group] += 1
        place = 0
        for group in range(len(places)):
            places[group], place = place, place + places[group]
        for row in range(len(keys)):
            group = keys[row]
            place = keys[row] = places[group]
            places[group] += 1
            for cell in range(width):
                dealt[place * width + cell] = cells[row * width + cell]


@cython.boundscheck(False)  # type: ignore[no-untyped-call]
def take_rows(cells: memoryview, width: int, row_bits: int, keys: memoryview, taken: memoryview) -> None:
    """Copy the rows in the order that their sort keys now have."""
    with cython.nogil:
        mask = _ALL_BITS >> (64 - row_bits)
        for at in range(len(keys)):
            first = (keys[at] & mask) * width
            for cell in range(width):
                taken[at * width + cell] = cells[first + cell]


def link_tokens_before(
    cells: memoryview, width: int, first: int, stop: int, last_rows: memoryview, previous: memoryview
) -> None:
    """Note for each row the nearest row above with the same token before, counted from 1, or else 0.

    That token is in the bits from `first` to `stop`. `last_rows` has a zero for each word.
    """
    with cython.nogil:
        for row in range(len(previous)):
            before = _id_of(cells[row * width + (first >> 5)], cells[row * width + width - 1], first, stop)
            previous[row] = last_rows[before]
            last_rows[before] = row + 1


def _id_of(high: int, low: int, first: int, stop: int) -> int:
    """The id in a row's bits from `first` to `stop`, given the cells that it starts and ends in."""
    return (high << 32 | low) >> (-stop & 31) & _ALL_BITS >> (64 - stop + first)


@cython.boundscheck(False)  # type: ignore[no-untyped-call]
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
        high, low = first >> 5, (stop - 1) >> 5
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
            word = _id_of(cells[row * width + high], cells[row * width + low], first, stop)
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
