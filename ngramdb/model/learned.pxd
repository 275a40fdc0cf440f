cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.learned cimport Counts
from ngramdb.kernel.reader cimport Reader
from ngramdb.kernel.spelling cimport SpellingsBuilder
from ngramdb.kernel.vocabulary cimport Vocabulary

@cython.final
cdef class Learned:
    cdef Vocabulary vocabulary
    cdef Reader reader
    cdef object tokeniser
    cdef readonly Counts counts
    cdef readonly dict new_ids, by_letter, times
    cdef readonly list new_words
    cdef dict votes
    cdef SpellingsBuilder spellings

    @cython.locals(forms=list, ids=list)
    cpdef add(self, str phrase, bint opens)
    cpdef int64_t id(self, str word) except -2
    cpdef str word(self, int64_t word)
    cpdef str form(self, int64_t word)
    @cython.locals(spellings=dict, spelling=str)
    cpdef list starting(self, str bare)
