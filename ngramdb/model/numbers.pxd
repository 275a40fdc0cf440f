cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Vocabulary

cdef int64_t _MOST_FOLLOWERS, _FEW_FOLLOWERS

cdef class GroupedNumbers:
    cdef object filter
    cdef Trie trie
    cdef Vocabulary vocabulary
    cdef int64_t a, after_z
    cdef dict usual_before, digits, commonest

    @cython.locals(digits=int64_t, word=int64_t)
    cdef bint is_short(self, list ids) except -1
    cdef int64_t _digits(self, int64_t word) except -2
    cdef list _likeliest_after(self, list ids)
    @cython.locals(depth=int64_t, first=int64_t, stop=int64_t)
    cdef int64_t _likeliest_next(self, list ids) except -2
    @cython.locals(best=int64_t, greatest=int64_t, node=int64_t)
    cdef int64_t _commonest(self, int64_t n, int64_t first, int64_t stop) except -2
    cdef list _usually_before(self, int64_t word)
    @cython.locals(trie=Trie, first=int64_t, digits=int64_t, stop=int64_t, word=int64_t)
    cdef dict _find_usual_before(self)
    cdef bint _is_usual(self, int64_t n, int64_t node) except -1

cdef class MixedNumbers(GroupedNumbers):
    cdef list parts

    @cython.locals(numbers=GroupedNumbers)
    cdef bint is_short(self, list ids) except -1
