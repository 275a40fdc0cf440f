cimport cython
from libc.stdint cimport int64_t, uint8_t

from ngramdb.kernel.spelling cimport EditSearch, Spellings
from ngramdb.kernel.trie cimport Trie
from ngramdb.model.learned cimport Learned

cdef int64_t _SHORTEST, _COMMONER, _FOLLOWERS, _REMEMBERED
cdef double _MOST_SHARE

@cython.final
cdef class Verdicts:
    cdef uint8_t[::1] is_right
    cdef dict meant

cdef class Misspellings(EditSearch):
    cdef Trie trie
    cdef Spellings candidates
    cdef Learned learned
    cdef Verdicts verdicts
    cdef str spelling
    cdef int64_t total, most_count, word, count, best, cost

    cpdef tuple of_word(self, int64_t word)
    cpdef tuple of_spelling(self, str spelling, int64_t word)
    cdef tuple judged(self, str spelling, int64_t word, bint is_name)
    cdef found(self, int64_t word, int64_t cost)
    cdef int64_t _rarity(self, int64_t count) except? -1
    @cython.locals(evidence=double, node=int64_t)
    cdef bint _has_followers_of(self, int64_t common) except -1
