cimport cython
from libc.stdint cimport int64_t

@cython.final
cdef class Lanes:
    cdef int64_t size
    cdef int64_t[256] nodes, words, places, records, stats, firsts, stops, fanouts
    cdef int64_t[256] steps, owners, sought, floors, lasts
    cdef int64_t[32] needing
