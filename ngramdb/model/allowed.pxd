cimport cython
from libc.stdint cimport int64_t, uint8_t

from ngramdb.kernel.vocabulary cimport Vocabulary
from ngramdb.model.learned cimport Learned

cdef int _UNKNOWN, _NEVER, _PRIVATE, _DEPENDS, _ALWAYS

@cython.final
cdef class AllowedForms:
    cdef object trie
    cdef Vocabulary vocabulary
    cdef bint is_prose, is_spaced
    cdef readonly object filter, numbers, dictionary
    cdef uint8_t[::1] verdicts
    cdef dict forms

    cpdef str form(self, int64_t word, Learned learned)
    cdef bint is_never_offered(self, int64_t word) except -1
    cpdef bint is_always_offered(self, int64_t word, Learned learned) except -1
    cpdef bint is_offered(self, int64_t word, list before, Learned learned, bint personal) except -1
    cdef int _verdict(self, int64_t word, Learned learned) except -1
    cdef int _judge(self, str form, int64_t count) except -1
