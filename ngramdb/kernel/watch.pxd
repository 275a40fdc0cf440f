cimport cython
from libc.stdint cimport int64_t

cdef int64_t _BILLION

@cython.final
cdef class Watch:
    cdef list files
    cdef int64_t[24] seen
    cdef bint has_changed

    cpdef bint changed(self) except -1
    @cython.locals(inode=int64_t, size=int64_t, time=int64_t)
    cdef int _look(self, Py_ssize_t at) except -1
