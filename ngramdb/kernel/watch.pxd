cimport cython
from libc.stdint cimport int64_t

cdef int64_t _BILLION, _SETTLED, _INODE_BITS

@cython.final
cdef class Watch:
    cdef public Watch also
    cdef object folder, __weakref__
    cdef int64_t folder_time
    cdef list files, missing
    cdef int64_t[24] seen

    cpdef bint changed(self) except -1

cdef (int64_t, int64_t, int64_t) _look(file) except *
