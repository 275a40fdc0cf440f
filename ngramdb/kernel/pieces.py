"""Cutting UTF-8 text into pieces, and finding the distinct ones, so that few need the tokeniser.

Spans of text are held as `edges`: span i has the bytes from edges[2 * i] to edges[2 * i + 1].
Lists of lists are held as items and `offsets`: list i has the items from offsets[i] to offsets[i + 1].

Bounds checks are off in `number_spans`, where they take a third of the time. Its spans come from the
functions that cut them, which are checked.
"""

import cython

# The kinds of character, for `cut_at_marks`.
OTHER = 0
LETTER = 1  # always part of a word
JOINER = 2  # part of a word when it stands alone between two letters
SEPARATOR = 3  # never part of a word
STOP = 4  # not part of a word if only separators and stops follow it

#: The table of kinds has an entry for each code point up to the end of the dashes and quotation marks.
CODE_POINTS = 0x2040

_other, _letter, _joiner, _stop = OTHER, LETTER, JOINER, STOP  # as C numbers
_ALL_BITS = 2**64 - 1
_GOLDEN_RATIO = 0x9E3779B97F4A7C15


def cut_at_spaces(text: memoryview, lines: memoryview, edges: memoryview, offsets: memoryview) -> None:
    """Fill in the spans between ASCII white space, as a list for each line. `lines` holds their offsets."""
    with cython.nogil:
        found = 0
        offsets[0] = 0
        for line in range(len(lines) - 1):
            was_space = 1
            for at in range(lines[line], lines[line + 1]):
                byte = text[at]
                is_space = (byte == 32) | ((byte >= 9) & (byte <= 13))
                edges[found] = at  # always written and seldom kept, which is quicker than a branch
                found += is_space ^ was_space
                was_space = is_space
            edges[found] = lines[line + 1]
            found += 1 - was_space
            offsets[line + 1] = found >> 1


def _code_point(first: int, second: int, third: int) -> int:
    """The character that these bytes start with, if it is ASCII, a dash or a quotation mark; else 0."""
    if first < 0x80:
        return first
    return 0x2000 + (third & 0x3F) if first == 0xE2 and second == 0x80 else 0


def cut_at_marks(
    text: memoryview,
    pieces: memoryview,
    kinds: memoryview,
    longest: int,
    edges: memoryview,
    is_word: memoryview,
    offsets: memoryview,
) -> None:
    """Fill in a list of spans for each piece: its words, and the runs of marks around them.

    A piece that the kinds of its characters do not settle is left as one span, which is no word.
    `text` has two bytes to spare.
    """
    with cython.nogil:
        found = 0
        offsets[0] = 0
        for piece in range(len(pieces) >> 1):
            at, end = pieces[2 * piece], pieces[2 * piece + 1]
            is_settled, after_stop, in_word = end - at <= longest, False, False
            while is_settled and at < end:
                kind = kinds[_code_point(text[at], text[at + 1], text[at + 2])]
                following = at + (1 if text[at] < 0x80 else 3)
                is_settled = kind != _other and not (after_stop and kind <= _joiner)
                after_stop = after_stop or kind == _stop
                was_in_word = in_word
                in_word = kind == _letter or (
                    kind == _joiner
                    and in_word
                    and following < end
                    and kinds[_code_point(text[following], 0, 0)] == _letter
                )
                if in_word != was_in_word or found == offsets[piece]:
                    edges[2 * found] = at
                    is_word[found] = in_word
                    found += 1
                edges[2 * found - 1] = at = following
            if not is_settled:
                found = offsets[piece] + 1
                edges[2 * found - 2], edges[2 * found - 1] = pieces[2 * piece], end
                is_word[found - 1] = False
            offsets[piece + 1] = found


@cython.boundscheck(False)  # type: ignore[no-untyped-call]
def _eight_bytes(text: memoryview, at: int, end: int) -> int:
    """The bytes from `at` as one number: eight of them, or as many as come before `end`."""
    shift = (at & 7) << 3
    low, high = text[at >> 3], text[(at >> 3) + 1]
    return (low >> shift | high << 1 << (63 - shift)) & _ALL_BITS >> (64 - 8 * min(end - at, 8))


@cython.boundscheck(False)  # type: ignore[no-untyped-call]
def number_spans(
    text: memoryview,
    edges: memoryview,
    bits: int,
    slots: memoryview,
    batch: memoryview,
    numbers: memoryview,
    firsts: memoryview,
) -> int:
    """Give equal spans one number, and note the first span that has each. No span may be empty.

    `text` holds eight bytes in each item, and has an item to spare. `slots` is a hash table of 2**bits
    pairs of zeros, and `batch` is room to work in. Returns how many spans are distinct, or -1 if `firsts`
    has no room for them.
    """
    with cython.nogil:
        found = done = 0
        last_slot = (len(slots) >> 1) - 1
        while done < len(numbers) and found >= 0:
            spans = min(len(batch) // 3, len(numbers) - done)
            for each in range(spans):
                start, end = edges[2 * (done + each)], edges[2 * (done + each) + 1]
                head = _eight_bytes(text, start, end)
                hashed = head * _GOLDEN_RATIO & _ALL_BITS
                at = start + 8
                while at < end:
                    hashed = (hashed ^ hashed >> 32 ^ _eight_bytes(text, at, end)) * _GOLDEN_RATIO & _ALL_BITS
                    at += 8
                batch[3 * each], batch[3 * each + 1] = head, hashed >> (64 - bits)
            # Reading the slots in a loop of their own lets the waits for memory overlap.
            for each in range(spans):
                batch[3 * each + 2] = slots[2 * batch[3 * each + 1]]

            # A slot holds a span's first eight bytes, and then its size above its number.
            for each in range(spans):
                start, end = edges[2 * (done + each)], edges[2 * (done + each) + 1]
                head, slot, size = batch[3 * each], batch[3 * each + 1], end - start
                entry = slots[2 * slot + 1]
                while entry and not (
                    slots[2 * slot] == head
                    and entry >> 32 == size
                    and (size <= 8 or _has_same_tail(text, start, end, edges[2 * firsts[entry & 0x7FFFFFFF]]))
                ):
                    slot = (slot + 1) & last_slot
                    entry = slots[2 * slot + 1]
                if not entry:
                    if found == len(firsts):
                        found = -1
                        break
                    entry = size << 32 | found
                    slots[2 * slot], slots[2 * slot + 1], firsts[found] = head, entry, done + each
                    found += 1
                numbers[done + each] = entry & 0x7FFFFFFF
            done += spans
    return found


def _has_same_tail(text: memoryview, start: int, end: int, other: int) -> bool:
    """Whether a span's bytes after the first eight are those of the span that starts at `other`."""
    at, apart = start + 8, other - start
    while at < end and _eight_bytes(text, at, end) == _eight_bytes(text, at + apart, end + apart):
        at += 8
    return at >= end


def expanded_offsets(items: memoryview, offsets: memoryview, inner: memoryview, expanded: memoryview) -> None:
    """Fill in the offsets that lists will have once `expand` has replaced their items."""
    with cython.nogil:
        size = 0
        expanded[0] = 0
        for each in range(len(offsets) - 1):
            for at in range(offsets[each], offsets[each + 1]):
                size += inner[items[at] + 1] - inner[items[at]]
            expanded[each + 1] = size


def expand(items: memoryview, inner_items: memoryview, inner: memoryview, expanded: memoryview) -> None:
    """Replace each item with the inner list that has its number. `inner` holds the offsets of those."""
    with cython.nogil:
        size = 0
        for at in range(len(items)):
            for place in range(inner[items[at]], inner[items[at] + 1]):
                expanded[size] = inner_items[place]
                size += 1
