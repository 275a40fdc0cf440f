cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

cdef int64_t _CONTEXT, _WORD, _CONTEXT_FORM, _FORM, _COUNT, _DEFICIT, _WIDTH

@cython.locals(
    is_weighted=bint, is_inside=int32_t, after_abbreviation=int32_t, at=int64_t, token=int64_t, count=int64_t
)
cpdef void count_forms(
    const int32_t[::1] tokens, const int64_t[::1] times, const uint8_t[::1] is_mark, int64_t stop,
    const uint8_t[::1] is_abbreviation, int64_t[::1] counts, int64_t[::1] inside,
)

@cython.locals(
    mark=int64_t, unusual=int64_t, varies=int64_t, found=int64_t, before=uint64_t, number=uint64_t,
    kind=int64_t, kind_before=int64_t, at=int64_t,
)
cpdef int64_t find_unusual_pairs(
    const int32_t[::1] tokens, const int32_t[::1] numbers, const uint16_t[::1] kinds, uint64_t[::1] pairs,
) except -1

@cython.locals(unusual=int64_t, row=int64_t, at=int64_t, first=int64_t, second=int64_t)
cpdef void count_pairs(
    const uint64_t[::1] pairs, const uint32_t[::1] ids, const uint16_t[::1] kinds, const uint8_t[::1] deficits,
    uint32_t[::1] rows,
)

@cython.locals(
    found=int64_t, gram=int64_t, row=int64_t, key=uint64_t, stop=int64_t, end=int64_t, both_usual=int64_t,
    best=int64_t, cell=int64_t,
)
cpdef int64_t choose_forms(
    const uint32_t[::1] rows, const uint64_t[::1] grams, const int64_t[::1] counts, int64_t min_count,
    double prior, uint32_t[::1] chosen,
) except -1

@cython.locals(best=int64_t, most=double, end=int64_t, deficit=int64_t, score=double)
cdef int64_t _best(const uint32_t[::1] rows, int64_t row, int64_t stop, int64_t usual, double prior) except -2 nogil

@cython.locals(end=int64_t, cell=int64_t)
cdef int64_t _end_of_run(const uint32_t[::1] rows, int64_t row, int64_t last_cell) except -1 nogil

@cython.locals(total=int64_t)
cdef int64_t _total(const uint32_t[::1] rows, int64_t row, int64_t stop) except -1 nogil

@cython.locals(
    stop=int64_t, often_stopped=int64_t, upper=int64_t, lower=int64_t, goes_on=int64_t, opens=int64_t,
    found=int64_t, first_letter=int64_t, at=int64_t, kind=int64_t, before=int64_t, after=int64_t, count=int64_t,
)
cpdef int64_t find_stops(
    const int32_t[::1] tokens, const int64_t[::1] times, const uint16_t[::1] kinds, int64_t[::1] places,
    int64_t[::1] others,
) except -1
