cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

cdef uint64_t _CELL, _ALL_BITS
cdef uint8_t _NEW, _ENDED

@cython.locals(found=int64_t, step=int64_t)
cdef int64_t _range_of(const uint64_t[::1] bounds, uint64_t key) noexcept nogil

@cython.locals(window=int64_t, first=uint64_t, pair=uint64_t, part=int64_t)
cpdef void find_parts(
    const uint32_t[::1] stream, uint64_t start, uint64_t end, const uint64_t[::1] bounds,
    uint32_t[::1] parts, int64_t[::1] sizes,
)

@cython.locals(
    window=int64_t, part=int64_t, first=uint64_t, place=int64_t, held=uint64_t, held_bits=int64_t, field=int64_t
)
cpdef void pack(
    const uint32_t[::1] stream, uint64_t start, uint64_t end, const uint64_t[::1] bounds, const uint32_t[::1] parts,
    int64_t order, int64_t first_bits, int64_t bits, int64_t[::1] places, uint32_t[::1] cells,
)

@cython.locals(
    high=int64_t, middle=int64_t, low=int64_t, unwanted=int64_t, mask=uint64_t, row_mask=uint64_t, row=int64_t,
    key=uint64_t,
)
cpdef void sort_keys(
    const uint32_t[::1] cells, int64_t width, int64_t first, int64_t stop, int64_t row_bits, uint64_t[::1] keys
)

@cython.locals(row=int64_t, group=int64_t, place=int64_t, cell=int64_t)
cpdef void deal_rows(
    const uint32_t[::1] cells, int64_t width, const uint64_t[::1] bounds, uint64_t[::1] keys, int64_t[::1] places,
    uint32_t[::1] dealt,
)

@cython.locals(mask=uint64_t, at=int64_t, first=int64_t, cell=int64_t)
cpdef void take_rows(
    const uint32_t[::1] cells, int64_t width, int64_t row_bits, const uint64_t[::1] keys, uint32_t[::1] taken
)

@cython.locals(row=int64_t, before=uint64_t)
cpdef void link_tokens_before(
    const uint32_t[::1] cells, int64_t width, int64_t first, int64_t stop, uint32_t[::1] last_rows,
    uint32_t[::1] previous,
)

cdef uint64_t _id_of(uint64_t high, uint64_t low, int64_t first, int64_t stop) noexcept nogil

@cython.locals(
    high=int64_t, low=int64_t, is_weighted=bint, context=int64_t, gram=int64_t,
    word=uint64_t, word_above=uint64_t, first_row=int64_t, fanout=int64_t, count=int64_t, weight=int64_t,
    row=int64_t, state=int64_t, is_new=int64_t,
)
cpdef int64_t count_level(
    const uint32_t[::1] cells, int64_t width, int64_t first, int64_t stop, uint64_t end, const int64_t[::1] times,
    const uint32_t[::1] previous, uint8_t[::1] states, uint32_t[::1] context_fanouts, uint32_t[::1] words,
    int64_t[::1] counts, int64_t[::1] weights,
)

@cython.locals(
    is_weighted=bint, gram=int64_t, row=int64_t, first_row=int64_t, uncounted=int64_t, lost=int64_t,
    occurrences=int64_t, earlier=int64_t,
)
cpdef void count_lost_repeats(
    const uint8_t[::1] states, const int64_t[::1] counts, const int64_t[::1] times, const uint32_t[::1] previous,
    int64_t min_count, int64_t[::1] tallies, int64_t[::1] lost_repeats,
)

@cython.locals(
    first=int64_t, context=int64_t, stop=int64_t, kept=int64_t, lost_count=int64_t, lost_weight=int64_t,
    gram=int64_t, is_rare=int64_t,
)
cpdef void prune(
    const int64_t[::1] counts, const int64_t[::1] weights, int64_t min_count, uint32_t[::1] fanouts,
    int64_t[::1] lost_counts, int64_t[::1] lost_weights,
)
