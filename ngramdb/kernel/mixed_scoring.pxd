cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.joining cimport IdMap
from ngramdb.kernel.scoring cimport Scorer

cdef double _NEVER

cdef class MixedScorer(Scorer):
    cdef list parts
    cdef int64_t[::1] own_ids, own_orders
    cdef double[::1] own_logs, of_known, of_unknown

    cdef _make_room(self, int64_t size)
    @cython.locals(scorer=Scorer, own=IdMap, share=double, probability=double)
    cpdef score(self, const int64_t[::1] ids, int64_t count, int64_t step, double[::1] logs, int64_t[::1] orders)
