cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.reader cimport Ids, Reader
from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.trie cimport Trie

cdef int64_t _WINDOW, _ROW
cdef double _NEVER

@cython.final
cdef class Scorer:
    cdef Distribution distribution
    cdef Trie trie
    cdef Reader reader
    cdef Ids ids
    cdef int64_t[::1] nodes, orders
    cdef double[::1] logs
    cdef readonly int64_t tokens, unknown

    cpdef score(self, const int64_t[::1] ids, int64_t count, int64_t step, double[::1] logs, int64_t[::1] orders)
    cdef int _look_up(self, const int64_t[::1] ids, int64_t first, int64_t stop) except -1 nogil
    cdef double _log_probability(self, int64_t at) except? -1 nogil
    cpdef backoffs(self, int64_t n, int64_t first, double[::1] logs)
    @cython.locals(lines=list)
    cpdef double logprob(self, str text, bint start, bint end) except? -1
