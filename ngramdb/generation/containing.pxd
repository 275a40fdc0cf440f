cimport cython
from libc.stdint cimport int32_t, int64_t

from ngramdb.generation.draft cimport Draft
from ngramdb.generation.lexicon cimport Lexicon
from ngramdb.kernel.lanes cimport Lanes
from ngramdb.kernel.sampling cimport Sampler, Walker
from ngramdb.kernel.trie cimport Trie

cdef int64_t BLOCKED, BOUNDARY, ENDING, LETTER, MARK, NUMBER, SPACE

cdef class Predecessors:
    cdef Trie trie
    cdef Lanes lanes
    cdef int64_t[::1] starts
    cdef int32_t[::1] words
    cdef dict found
    cdef int64_t remembered

    cdef tuple counted(self, tuple gram)
    @cython.locals(last=int64_t, size=int64_t, words=int64_t[::1], nodes=int64_t[::1])
    @cython.locals(kept=int64_t[::1], longer=int64_t[::1])
    cdef tuple before(self, tuple gram)

cdef class MixedPredecessors(Predecessors):
    cdef list parts

    @cython.locals(predecessors=Predecessors)
    cdef tuple counted(self, tuple gram)

cdef class Containing(Walker):
    cdef Lexicon lexicon
    cdef Sampler sampler
    cdef Predecessors predecessors
    cdef list phrase, ids
    cdef object novelty
    cdef int64_t depth
    cdef bint departs

    @cython.locals(needs_space=bint, room=int64_t)
    cdef plan(self, Draft draft)
    cdef bint join(self, Draft draft) except -1
    cdef bint is_blocked(self, int64_t word) except -1
    cdef bint allows(self, int64_t word) except -1
    cdef list _grown(self, int64_t room)
    cdef bint _can_start(self, int64_t size) except -1
    cdef int64_t _surplus(self) except -1
    cdef int64_t _previous(self) except -2
