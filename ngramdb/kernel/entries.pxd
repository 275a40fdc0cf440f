cimport cython
from libc.stdint cimport int32_t, int64_t

from ngramdb.kernel.vocabulary cimport Strings

@cython.final
cdef class Entries:
    cdef readonly Strings keys
    cdef const int64_t[::1] sums
    cdef const int32_t[::1] tree
    cdef int64_t size

    cpdef int64_t count(self, int64_t first, int64_t stop) except? -1
    @cython.locals(node=int64_t)
    cpdef fill_tree(self, int32_t[::1] tree)
    cdef inline int64_t _best_under(self, int64_t node) except -1
    @cython.locals(lead=int64_t)
    cdef inline int64_t _better(self, int64_t one, int64_t other) except -1
    @cython.locals(best=int64_t, low=int64_t, high=int64_t)
    cpdef offer(self, list heap, int64_t first, int64_t stop)
    @cython.locals(best=int64_t, first=int64_t, stop=int64_t)
    cpdef int64_t take(self, list heap) except -1
    @cython.locals(
        found=list, first=int64_t, stop=int64_t, at=int64_t, low=int64_t, high=int64_t, head=bytes, rest=bytes,
        own=bytes, swapped=bytes, branch=bytes,
    )
    cpdef list one_typo_from(self, str typed)
    @cython.locals(first=int64_t, stop=int64_t, end=int64_t)
    cdef bytes _character(self, int64_t entry, int64_t at)
    @cython.locals(first=int64_t)
    cdef _add(self, list found, bytes prefix, int64_t low, int64_t high)
