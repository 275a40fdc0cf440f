cimport cython
from libc.stdint cimport int64_t

cdef int64_t _BILLION, _INODE_BITS

@cython.final
cdef class Watch:
    cdef list files
    cdef int64_t[24] seen

    cpdef bint changed(self) except -1

cdef (int64_t, int64_t, int64_t) _look(file) except *
