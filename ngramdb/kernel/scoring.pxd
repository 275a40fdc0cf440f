cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.lanes cimport Lanes
from ngramdb.kernel.reader cimport Ids, Reader
from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.trie cimport Trie

cdef int64_t _WINDOW, _REACH, _PLACE_BITS, _RUNS, LANES
cdef double _NEVER

cdef class Scorer:
    cdef readonly Distribution distribution
    cdef Trie trie
    cdef Reader reader
    cdef Ids ids
    cdef Lanes lanes
    cdef int64_t room
    cdef int64_t[1025] starts
    cdef int64_t[::1] values, totals, lookups, spare, orders
    cdef double[::1] backoffs, logs
    cdef readonly int64_t tokens, unknown

    cdef _widen(self, int64_t tokens)
    cpdef score(self, const int64_t[::1] ids, int64_t count, int64_t step, double[::1] logs, int64_t[::1] orders)
    @cython.locals(count=int64_t)
    cdef int _look_up(self, const int64_t[::1] ids, int64_t first, int64_t stop) except -1 nogil
    @cython.locals(shift=int64_t)
    cdef int _sort(self, int64_t count, int64_t nodes) except -1 nogil
    @cython.locals(done=int64_t, seen=int64_t)
    cdef int64_t _extend(
        self, int64_t n, int64_t count, const int64_t[::1] ids, int64_t first, int64_t stop
    ) except -1 nogil
    @cython.final
    cdef inline int64_t _cell(self, int64_t depth, int64_t token) noexcept nogil
    cdef int _read_stats(self, int64_t n) except -1 nogil
    cdef double _log_probability(self, int64_t token) except? -1 nogil
    cpdef log_backoffs(self, int64_t n, int64_t first, double[::1] logs)
    @cython.locals(lines=list)
    cpdef double logprob(self, str text, bint start, bint end) except? -1
