cimport cython
from libc.stdint cimport int32_t, int64_t

cdef extern from *:
    void _prefetch "__builtin_prefetch" (const void *address) noexcept nogil

cdef int64_t _ENTRIES, _SLOTS, _CERTAIN

@cython.final
cdef class Tables:
    cdef double[::1] slots, weights
    cdef int32_t[::1] entries, words, stack
    cdef int64_t mask, tables, used, added

    cdef clear(self)
    cdef int64_t find(self, int64_t key) except -2
    cdef double total(self, int64_t table) except -1
    @cython.locals(size=int64_t, place=int64_t, at=int64_t, is_other=int64_t)
    cdef int64_t draw(self, int64_t table, double random) except -2
    cdef int ask_for_table(self, int64_t key) except -1
    cdef int ask_for_entry(self, int64_t key, double random) except -1
    cdef int add(self, int64_t word, double weight) except -1
    @cython.locals(total=double)
    cdef int64_t finish(self, int64_t key) except -1
    @cython.locals(light=int64_t, heavy=int64_t, chance=int32_t)
    cdef _pair_up(self, int64_t size, double total)
    @cython.locals(size=int64_t, place=int64_t, start=int64_t)
    cdef inline int64_t _entry(self, int64_t table, double random) except -1
    cdef inline int64_t _home(self, int64_t key) noexcept
    cdef inline int64_t _slot(self, int64_t key) except -1
