cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.reader cimport Reader
from ngramdb.kernel.vocabulary cimport Vocabulary
from ngramdb.model.corrector cimport Corrector
from ngramdb.model.query cimport Query

cdef int64_t _LONGEST_SPLIT
cdef double _LIKELY

@cython.final
cdef class Completion:
    cdef Vocabulary vocabulary
    cdef Reader reader
    cdef readonly Query query
    cdef Query second
    cdef Corrector corrector
    cdef object make_second
    cdef double space_left_out, space_mistyped, unfinished

    @cython.locals(typed=str, replaces=str)
    cpdef stand_in(self, str text, bint personal, bint capitals)
    @cython.locals(found=list, others=list)
    cpdef list complete(self, int64_t k)
    cpdef list with_typed_word(self, list found, int64_t k)
    cdef Query _second(self)
    cdef list _default_corrections(self, int64_t k)
    cdef list _splits(self)
    cdef _split(self, int64_t left, int64_t at, double score, list found)
    @cython.locals(at=int64_t)
    cdef list _compounds(self, int64_t k)

cdef bint _has_letter(str text) except -1
