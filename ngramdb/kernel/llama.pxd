cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.matrix cimport Matrix

@cython.final
cdef class DecoderLayer:
    cdef Matrix query, key, value, output, gate, up, down
    cdef const float[::1] attention_norm, mlp_norm
    cdef float[::1] normed, residual, gates, inner
    cdef double epsilon

    @cython.locals(half=int64_t, head=int64_t, first=int64_t, values_at=int64_t, at=int64_t, x=float, y=float)
    cpdef before_attention(self, const float[::1] hidden, const float[::1] cosines, const float[::1] sines, float[::1] heads)
    cpdef after_attention(self, const float[::1] hidden, const float[::1] attended, float[::1] result)
    @cython.locals(squares=double, scale=double)
    cdef _normalise(self, const float[::1] vector, const float[::1] weights)
