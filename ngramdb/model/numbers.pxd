cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Vocabulary

@cython.final
cdef class GroupedNumbers:
    cdef object index, filter
    cdef Trie trie
    cdef Vocabulary vocabulary
    cdef dict usual_before

    cdef int64_t _commonest(self, Distribution distribution) except -2
    @cython.locals(trie=Trie, first=int64_t, digits=int64_t, stop=int64_t, word=int64_t)
    cdef dict _find_usual_before(self)
    cdef bint _is_usual(self, int64_t n, int64_t node) except -1
