cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from ngramdb.kernel.trie cimport Trie

cdef int64_t _STEP

@cython.locals(nodes=int64_t[14], stops=int64_t[14], words=int64_t[14])
cpdef unpack(Trie trie, int64_t n, int64_t first, int32_t[::1] grams, int64_t[::1] counts)

@cython.final
cdef class Speller:
    cdef const int32_t[::1] starts
    cdef const uint8_t[::1] text
    cdef int64_t joiner

    @cython.locals(size=int64_t, start=int64_t, end=int64_t, word=int64_t, gap=int64_t, joiner=uint8_t)
    cpdef bint join(
        self, const int32_t[::1] grams, int64_t n, int64_t first, int64_t stop, int32_t[::1] offsets, uint8_t[::1] data
    ) except -1
