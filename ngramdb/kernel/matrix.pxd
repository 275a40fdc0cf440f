cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, int64_t

cdef int64_t _LARGEST, _BLOCK

@cython.final
cdef class Matrix:
    cdef const int8_t[::1] weights
    cdef const float[::1] scales
    cdef int16_t[::1] rounded
    cdef readonly int64_t rows, columns

    @cython.locals(block=int32_t, total=int64_t, first=int64_t, start=int64_t, at=int64_t, peak=double)
    cpdef multiply(self, const float[::1] vector, float[::1] result)
