cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.scoring cimport Scorer
from ngramdb.model.allowed cimport AllowedForms
from ngramdb.model.learned cimport Learned
from ngramdb.model.query cimport Query

@cython.final
cdef class Predictor:
    cdef readonly object index
    cdef readonly Learned learned
    cdef object make_filter
    cdef dict by_level, queries, scorers
    cdef readonly dict derived

    cpdef AllowedForms allowed(self, str level)
    cpdef Query query(self, str method, str level)
    cpdef list predict(self, str text, int64_t k, str method, str level, bint personal)
    @cython.locals(scorer=Scorer)
    cpdef double logprob(self, str text, str method, bint start, bint end) except? -1
