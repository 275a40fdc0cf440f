cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

@cython.final
cdef class Strings:
    cdef const int32_t[::1] offsets
    cdef const uint8_t[::1] data
    cdef object view
    cdef readonly int64_t size

    cpdef str get(self, int64_t at)
    cpdef (int64_t, int64_t) starting(self, str prefix)
    cdef int64_t _bisect(self, bytes prefix, int64_t low, int64_t high, int64_t least) except -1
    @cython.locals(byte=uint8_t)
    cdef int64_t _compare(self, int64_t at, bytes text, int64_t first, int64_t stop) except -2

@cython.final
cdef class Vocabulary:
    cdef readonly Strings words, forms, plain
    cdef const int32_t[::1] slots, plain_ids
    cdef dict short_prefixes
    cdef readonly int64_t size, start, end

    cpdef int64_t id(self, str word) except -2
    cdef int64_t find(self, bytes text, int64_t first, int64_t stop) except -2
    cpdef str form(self, int64_t word)
    @cython.locals(first=int64_t, stop=int64_t, low=int64_t, high=int64_t)
    cpdef tuple matching(self, str prefix, str bare)

cpdef fill_slots(Strings words, int32_t[::1] slots)
cdef int64_t _hashed(int64_t code, uint8_t byte) noexcept nogil
cdef int64_t _slot(int64_t code, int64_t probe, int64_t size) noexcept nogil
