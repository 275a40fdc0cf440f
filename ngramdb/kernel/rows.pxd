cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Strings

@cython.locals(nodes=int64_t[14], stops=int64_t[14], words=int64_t[14])
cpdef unpack(Trie trie, int64_t n, int64_t first, int32_t[::1] grams, int64_t[::1] counts)

@cython.final
cdef class Speller:
    cdef Strings words
    cdef int64_t[::1] cells
    cdef int64_t joiner

    cdef int64_t _chunk(self, int64_t start, int64_t length) except -1 nogil
    cpdef int64_t size(self, const int32_t[::1] grams, int64_t n, int64_t first, int64_t stop) except -1
    cpdef join(
        self, const int32_t[::1] grams, int64_t n, int64_t first, int64_t stop, int32_t[::1] offsets, uint64_t[::1] data
    )

cdef int64_t _top(int64_t byte) noexcept nogil
cdef int64_t _append(uint64_t[::1] data, int64_t size, uint64_t chunk, int64_t length) except -1 nogil
