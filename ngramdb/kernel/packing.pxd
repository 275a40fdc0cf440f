cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

cdef uint64_t _ALL_BITS

@cython.locals(value=uint64_t)
cpdef int64_t pack(const int64_t[::1] rows, const int64_t[::1] widths, uint64_t[::1] packed, int64_t bit) except -1

@cython.final
cdef class Nodes:
    cdef const int64_t[::1] counts, adjusted_counts, fanout, lost_count, lost_adjusted

@cython.locals(has_one_child=bint, over_1=int64_t, adjusted_over_0=int64_t, adjusted_over_1=int64_t, adjusted_over_2=int64_t)
cpdef int64_t describe(
    Nodes nodes,
    const int64_t[::1] child_counts,
    const int64_t[::1] child_adjusted,
    bint is_last_level,
    int64_t greatest_leaf,
    uint8_t[::1] listed,
    int64_t[::1] stats,
) except -1

@cython.locals(total=uint64_t, place=uint64_t)
cpdef object weighted_sum(const int64_t[::1] values, int64_t first)
