cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.layers cimport Layer

cdef int64_t _FEW
cdef double _SLACK

cdef class Search:
    cdef list layers
    cdef readonly double floor
    cdef double least, chance
    cdef bint sums
    cdef int64_t k, size, tag
    cdef int64_t[64] recent
    cdef int64_t[::1] words, tags
    cdef double[::1] scores

    cdef double weight(self, int64_t word) except -1
    cdef bint is_ruled_out(self, int64_t word) except -1
    cdef begin(self, int64_t k)
    cdef among(self, int64_t first, int64_t stop)
    cdef consider(self, int64_t word)
    @cython.locals(layer=Layer)
    cpdef double terms(self, int64_t word) except -1
    @cython.locals(layer=Layer, turn=Layer)
    cdef _threshold_search(self, int64_t first, int64_t stop)
    @cython.locals(layer=Layer)
    cdef _score_unless_beaten(self, int64_t word, Layer turn, double heads)
    @cython.locals(layer=Layer)
    cdef _merge(self, int64_t first, int64_t stop)
    @cython.locals(layer=Layer)
    cdef bint _is_seen_before(self, Layer last, int64_t word) except -1
    cdef bint _could_enter(self, int64_t word, double score) except -1
    cdef bint _precedes(self, int64_t word, double score, int64_t at) except -1
    cdef bint _gives_way(self, int64_t word, double score) except -1
    cdef _move(self, int64_t source, int64_t target)
    cdef _offer(self, int64_t word, double terms)
