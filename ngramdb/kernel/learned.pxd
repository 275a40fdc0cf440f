cimport cython
from libc.stdint cimport int32_t, int64_t

from ngramdb.kernel.layers cimport Layer

@cython.final
cdef class Counts:
    cdef readonly int64_t order, size
    cdef int64_t pooled
    cdef int32_t[::1] slots, pool, pool_words, parents, words, counts, places, totals, fanouts, lists

    @cython.locals(contexts=int64_t[13], word=int64_t, counting=bint)
    cpdef add(self, list ids, int64_t start)
    cdef int64_t child(self, int64_t node, int64_t word) except -2
    cdef int64_t count(self, int64_t node, int64_t word) except -1
    cdef int64_t _slot(self, int64_t node, int64_t word) except -1
    cdef int64_t _made(self, int64_t node, int64_t word) except -1
    cdef _grow(self)
    cdef _count(self, int64_t node)
    cdef _enlist(self, int64_t parent, int64_t node)
    cdef _put(self, int64_t node, int64_t place)

cdef class LearnedLayer(Layer):
    cdef readonly Counts counts
    cdef int64_t depth, context, at, first, stop
    cdef double scale, discount

    @cython.locals(a=double, b=double, c=double, is_whole_line=bint)
    cdef double move_to(self, list ids, int64_t start, double weight) except -1
    cdef double term(self, int64_t word) except -1
    cdef begin(self, int64_t first, int64_t stop)
    cdef advance(self)
