cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.vocabulary cimport Vocabulary

cdef int64_t _REMEMBERED, _LONGEST, _LOOK_BACK

@cython.final
cdef class Ids:
    cdef int64_t[::1] items
    cdef int64_t size

    cdef append(self, int64_t word)

@cython.final
cdef class Reader:
    cdef Vocabulary vocabulary
    cdef object tokeniser
    cdef readonly bint is_prose, is_spaced
    cdef dict forms, ids

    @cython.locals(is_letters=bint, char=Py_UCS4, forms=list)
    cpdef list tail(self, str text, int64_t count)
    @cython.locals(last=str, letter=str, typed=str)
    cpdef tuple unfinished(self, str text)
    cpdef list split(self, str piece)
    @cython.locals(is_lower=bint)
    cpdef str fold(self, str form)
    @cython.locals(raw=bytes, folded=bytes, ends_in_mark=bint)
    cdef read(self, str line, Ids ids)
    cdef list _ids_of(self, bytes piece)

cdef bint _is_letter(int64_t code) noexcept
cdef bint _is_mark(int64_t code) noexcept
