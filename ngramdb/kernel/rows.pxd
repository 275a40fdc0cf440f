cimport cython
from libc.stdint cimport int32_t, int64_t, uint64_t

from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Strings

cdef uint64_t _ALL_BITS, _BYTES, _MORE

@cython.locals(nodes=int64_t[14], stops=int64_t[14], words=int64_t[14])
cpdef unpack(Trie trie, int64_t n, int64_t first, int32_t[::1] grams, int64_t[::1] counts)

@cython.final
cdef class Speller:
    cdef Strings words
    cdef uint64_t[::1] cells
    cdef int64_t joiner

    @cython.locals(cell=uint64_t, size=uint64_t, start=int64_t, end=int64_t)
    cdef uint64_t _cell(self, int64_t word, int64_t part) except? 1 nogil
    @cython.locals(cell=uint64_t, chunk=uint64_t, pending=uint64_t, size=int64_t, length=int64_t, word=int64_t)
    cpdef bint join(
        self, const int32_t[::1] grams, int64_t n, int64_t first, int64_t stop, int32_t[::1] offsets, uint64_t[::1] data
    ) except -1
