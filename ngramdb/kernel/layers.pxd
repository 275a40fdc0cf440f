from libc.stdint cimport int32_t, int64_t

from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.trie cimport Trie

cdef int64_t _GATHERED

cdef class Layer:
    cdef int64_t word
    cdef double head

    cdef begin(self, int64_t first, int64_t stop)
    cdef advance(self)
    cdef double term(self, int64_t word) except -1

cdef class TrieLayer(Layer):
    cdef Distribution distribution
    cdef Trie trie
    cdef int64_t depth, narrow, first, stop, single, gathered, rank, rank_stop
    cdef int64_t[::1] nodes, values
    cdef const int32_t[::1] ranking

    cdef double term(self, int64_t word) except -1
    cdef begin(self, int64_t first, int64_t stop)
    cdef advance(self)
    cdef void _ask_ahead(self) noexcept
    cdef _stand_on(self, int64_t node, int64_t value)
