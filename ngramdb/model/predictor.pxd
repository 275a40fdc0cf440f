cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.scoring cimport Scorer
from ngramdb.model.allowed cimport AllowedForms
from ngramdb.model.completion cimport Completion
from ngramdb.model.learned cimport Learned
from ngramdb.model.query cimport Query

@cython.final
cdef class Shared:
    cdef readonly object index, model, verdicts
    cdef object make_allowed
    cdef dict alone, by_level, completions, scorers
    cdef readonly dict derived

@cython.final
cdef class Predictor:
    cdef readonly Shared shared
    cdef readonly object index
    cdef readonly tuple shares
    cdef readonly Learned learned

    cpdef AllowedForms allowed(self, str level)
    cpdef Query query(self, str method, str level)
    @cython.locals(completion=Completion)
    cpdef Completion borrow(self, str method, str level)
    cpdef give_back(self, Completion completion, str method, str level)
    cpdef list predict(self, str text, int64_t k, str method, str level, bint personal, bint capitals)
    cpdef list complete(self, str text, int64_t k, str method, str level, bint personal, bint capitals)
    @cython.locals(scorer=Scorer)
    cpdef double logprob(self, str text, str method, bint start, bint end) except? -1
