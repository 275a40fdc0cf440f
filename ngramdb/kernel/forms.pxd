cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

@cython.locals(is_inside=int32_t, after_abbreviation=int32_t, at=int64_t, token=int64_t)
cpdef void count_forms(
    const int32_t[::1] tokens, const uint8_t[::1] is_mark, int64_t stop, const uint8_t[::1] is_abbreviation,
    int32_t[::1] counts, int32_t[::1] inside,
)
