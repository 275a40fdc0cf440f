cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.joining cimport IdMap
from ngramdb.kernel.sampling cimport Sampler, Walker
from ngramdb.kernel.smoothing cimport Distribution

cdef int64_t _SEARCHED, _NUMBERED

cdef class _Store(Walker):
    cdef Walker walker
    cdef Distribution distribution
    cdef Sampler sampler
    cdef IdMap ids
    cdef double share, weight, mass

    cdef bint is_blocked(self, int64_t word) except -1

cdef class MixedSampler(Sampler):
    cdef list stores
    cdef dict numbers
    cdef int64_t start
    cdef double mass

    cdef propose(self, list walkers, int64_t count, int64_t longest)
    cdef int64_t draw(self, Walker walker, int64_t longest, int64_t shortest) except -2
    @cython.locals(store=_Store, total=double)
    cdef bint _weigh(self, Walker walker, int64_t depth) except -1
    @cython.locals(store=_Store)
    cdef int64_t _number(self) except -1
    @cython.locals(store=_Store, followers=int64_t)
    cdef int64_t _followers(self, int64_t depth) except -1
    cdef double _mass(self) except -1
    @cython.locals(store=_Store)
    cdef int64_t _from_layers(self, Walker walker) except -2
    @cython.locals(store=_Store, probability=double)
    cdef double _probability(self, int64_t word) except? -1
    @cython.locals(store=_Store)
    cdef list _all(self)
    @cython.locals(store=_Store, rest=double)
    cdef list _likeliest(self, Walker walker, int64_t k)
    cdef list _ranked(self, list words)
