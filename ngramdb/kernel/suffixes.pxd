cimport cython
from libc.stdint cimport int32_t, int64_t

cdef extern from *:
    void _prefetch "__builtin_prefetch" (const void *address) noexcept nogil

@cython.final
cdef class Segments:
    cdef const int32_t[::1] starts, sources
    cdef const int64_t[::1] weights

    @cython.locals(first=int64_t, size=int64_t, half=int64_t)
    cpdef int64_t of(self, int64_t position) except -1 nogil
    @cython.locals(at=int64_t, segment=int64_t)
    cdef int add_up(
        self, const int32_t[::1] positions, int64_t first, int64_t stop, int64_t[::1] totals, int64_t row
    ) except -1 nogil
    @cython.locals(row=int64_t, source=int64_t)
    cpdef fill_sums(self, const int32_t[::1] suffixes, int64_t stride, int64_t[::1] sums, int64_t width)

@cython.final
cdef class Shard:
    cdef const int32_t[::1] text, words, suffixes, buckets
    cdef readonly Segments segments
    cdef const int64_t[::1] sums
    cdef int64_t stride

    cdef inline int64_t word(self, int64_t position) except? -1 nogil
    @cython.locals(size=int64_t, word=int64_t, last=int64_t, first=int64_t, stop=int64_t, step=int64_t)
    cpdef (int64_t, int64_t) span(self, list ids, int64_t last_stop)
    @cython.locals(middle=int64_t)
    cdef int64_t _bisect(self, list ids, int64_t last, int64_t low, int64_t high) except -1
    @cython.locals(at=int64_t, word=int64_t, wanted=int64_t)
    cdef inline bint _is_before(self, int64_t position, list ids, int64_t last) except -1
    @cython.locals(position=int64_t)
    cdef inline int _ask_for(self, int64_t low, int64_t high) except -1 nogil
    @cython.locals(low=int64_t, high=int64_t, width=int64_t, source=int64_t)
    cpdef count(self, int64_t first, int64_t stop, int64_t[::1] totals)
    @cython.locals(
        word=int64_t, wanted=int64_t, low=int64_t, high=int64_t, below=int64_t, above=int64_t, middle=int64_t,
        position=int64_t, shared=int64_t,
    )
    cdef int64_t _reach(self, const int32_t[::1] ids, int64_t first, int64_t stop) except -1 nogil
    @cython.locals(
        record=int64_t, first=int64_t, stop=int64_t, best=int64_t, probe=int64_t, end=int64_t, length=int64_t
    )
    cpdef longest_runs(self, const int32_t[::1] ids, const int64_t[::1] edges, int64_t[::1] starts, int64_t[::1] lengths)
    @cython.locals(kept=list, worst=int64_t, worst_words=list, at=int64_t, position=int64_t, order=int64_t)
    cpdef list first_matches(
        self, const int32_t[::1] positions, int64_t low, int64_t high, int64_t k, int64_t step, int64_t offset,
        int64_t width,
    )
    @cython.locals(at=int64_t, word=int64_t)
    cdef list _context(self, int64_t position, int64_t step, int64_t width)
    @cython.locals(at=int64_t, word=int64_t, other=int64_t)
    cdef inline int64_t _compare(self, int64_t position, int64_t step, list words) except? -1
    @cython.locals(size=int64_t)
    cpdef int64_t around(self, int64_t position, int64_t step, int64_t most) except -1
    @cython.locals(found=int64_t, position=int64_t)
    cpdef int64_t occurrences(self, int64_t word, int64_t first, int64_t stop) except -1
