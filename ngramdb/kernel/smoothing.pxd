cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.trie cimport Trie

@cython.final
cdef class Distribution:
    cdef readonly Trie trie
    cdef readonly str method
    cdef readonly bint interpolates, is_additive, backs_off, is_mle
    cdef double factor, additive_mass
    cdef readonly double floor
    cdef readonly int64_t outcomes, longest, order
    cdef double[48] discounts
    cdef int64_t[12] contexts, stats, first, stop, totals, values
    cdef double[12] backoffs, scales

    @cython.locals(word=int64_t)
    cpdef move_to(self, list ids, double weight=*)
    @cython.locals(first=int64_t, stop=int64_t)
    cdef void weigh(self, double weight) noexcept nogil
    cdef bint has_layer(self, int64_t depth) noexcept nogil
    cdef void scale(self, double weight) noexcept nogil
    @cython.locals(pruned=int64_t, over_0=int64_t, over_1=int64_t, over_2=int64_t)
    cdef double backoff(self, int64_t depth, int64_t stats, int64_t total) noexcept nogil
    cdef int64_t value(self, int64_t depth, int64_t node) noexcept nogil
    cdef double term(self, int64_t depth, int64_t value) noexcept nogil
    cdef int64_t node(self, int64_t depth, int64_t word) noexcept nogil
    cpdef double probability(self, int64_t word) noexcept
    cdef double probability_of_values(self) noexcept nogil
