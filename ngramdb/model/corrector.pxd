from libc.stdint cimport int64_t

from ngramdb.kernel.joining cimport IdMap
from ngramdb.kernel.spelling cimport EditSearch, Spellings
from ngramdb.model.query cimport Query

cdef int64_t _NONE_UP_TO, _ONE_UP_TO, _TWO_UP_TO, _CONTEXT_GAIN, _LESS_EACH_EDIT
cdef double _LEAST

cdef class Corrector(EditSearch):
    cdef list stored
    cdef IdMap ids
    cdef Query query
    cdef double threshold
    cdef int64_t unfinished_cost, relief, gain

    cdef correct(self, Query query, str typed)
    cdef found(self, int64_t word, int64_t cost)
    cdef _set_limit(self)
