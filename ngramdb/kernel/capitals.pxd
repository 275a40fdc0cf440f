cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.vocabulary cimport Vocabulary

@cython.final
cdef class Capitals:
    cdef Vocabulary vocabulary

    cpdef bint opens_sentence(self, list forms) except -1
    @cython.locals(last=str, before=str)
    cpdef bint is_shouting(self, list forms) except -1
    cdef bint _is_shouted(self, str form) except -1
    cpdef str after(self, str previous, int64_t word)
    cpdef str capitalise(self, str form)
    cpdef str upper(self, str form)
