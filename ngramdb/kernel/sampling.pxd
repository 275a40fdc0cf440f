cimport cython
from libc.stdint cimport int64_t, uint64_t

from ngramdb.kernel.search cimport Search
from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.tables cimport Tables
from ngramdb.kernel.trie cimport Trie

cdef int64_t _SCANNED, _LAYER, _SHAPED, _CHOSEN, _REFUSALS, _TRIES, _SEARCHED
cdef uint64_t _MASK, _STEP, _FIRST_FACTOR, _SECOND_FACTOR
cdef double _RARE, _UNIT

cdef class Walker:
    cdef int64_t[12] contexts
    cdef uint64_t state
    cdef int64_t proposal

    cdef void start_stream(self, uint64_t seed, uint64_t number) noexcept
    cdef double random(self) noexcept
    cdef list tail(self, int64_t count)
    cdef bint is_blocked(self, int64_t word) except -1
    cdef bint allows(self, int64_t word) except -1

cdef class _Likeliest(Search):
    cdef Walker walker

    cdef double weight(self, int64_t word) except -1

cdef class Sampler:
    cdef Distribution distribution
    cdef Trie trie
    cdef list layers
    cdef _Likeliest search
    cdef Tables tables
    cdef int64_t[64] depths, nodes, firsts, sizes
    cdef int64_t top_k, outcomes
    cdef double exponent, top_p
    cdef bint mixes_layers, cuts, is_listed

    cdef reshape(self, double temperature, int64_t top_k, double top_p)
    @cython.locals(walker=Walker)
    cdef propose(self, list walkers, int64_t count, int64_t longest)
    cdef int64_t _proposal(self, Walker walker, int64_t depth, int64_t first, int64_t size) except -2
    cdef int64_t draw(self, Walker walker, int64_t longest, int64_t shortest) except -2
    @cython.locals(is_used=bint)
    cdef bint _weigh(self, Walker walker, int64_t depth) except -1
    cdef int64_t choose(self, Walker walker, int64_t depth, int64_t node, list words, list counts) except -2
    cdef int64_t _draw(self, Walker walker, int64_t depth) except -2
    @cython.locals(word=int64_t)
    cdef int64_t _from_layers(self, Walker walker) except -2
    cdef int64_t _followers(self, int64_t depth) except -1
    cdef double _probability(self, int64_t word) except? -1
    cdef double _mass(self) except -1
    @cython.locals(word=int64_t)
    cdef int64_t _any_word(self, Walker walker) except -1
    @cython.locals(word=int64_t, chance=double, greatest=double)
    cdef int64_t _tempered(self, Walker walker) except -2
    @cython.locals(best=int64_t, word=int64_t, weight=double, key=double, greatest=double)
    cdef int64_t _from_all(self, Walker walker, list words, list weights) except -2
    cdef list _all(self)
    cdef list _likeliest(self, Walker walker, int64_t k)
    cdef list _probabilities(self, list words)
    cdef int64_t _shaped_table(self, Walker walker, int64_t depth) except -1
    @cython.locals(kept=list, at=Py_ssize_t, weight=double, greatest=double, total=double)
    cdef int64_t _shape(self, Walker walker, int64_t key, list words, list weights) except -1
    cdef int64_t _layer_table(self, int64_t depth) except -1

cdef int64_t _key(int64_t kind, int64_t depth, int64_t node) noexcept
cdef double _fraction(uint64_t state) noexcept
cdef uint64_t _mixed(uint64_t bits) noexcept
