cimport cython
from libc.stdint cimport int32_t, int64_t

from ngramdb.kernel.capitals cimport Capitals
from ngramdb.kernel.joining cimport IdMap
from ngramdb.kernel.layers cimport TrieLayer
from ngramdb.kernel.reader cimport Reader
from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Vocabulary
from ngramdb.model.learned cimport Learned
from ngramdb.model.misspellings cimport Misspellings
from ngramdb.model.query cimport Query

cdef class MixedLayer(TrieLayer):
    cdef IdMap ids
    cdef int64_t[32] met
    cdef double[32] terms

    cdef void forget(self) noexcept
    cdef double term(self, int64_t word) except -1
    cdef begin(self, int64_t first, int64_t stop)
    cdef _stand_on(self, int64_t node, int64_t value)
    cdef inline double _floor(self) noexcept

@cython.final
cdef class Member:
    cdef readonly object part
    cdef str name
    cdef IdMap ids
    cdef Trie trie
    cdef readonly Distribution distribution
    cdef Vocabulary vocabulary
    cdef Capitals capitals
    cdef double share, total
    cdef list layers
    cdef dict forms

    cdef int64_t own(self, int64_t word) except -2
    @cython.locals(layer=MixedLayer)
    cdef add_layers(self, list layers)
    @cython.locals(layer=MixedLayer)
    cdef double terms(self, int64_t word) except -1

@cython.locals(member=Member)
cpdef weigh(list members, tuple shares)

cdef class MixedCapitals(Capitals):
    cdef Reader reader
    cdef list members

    @cython.locals(member=Member, found=str, form=str)
    cpdef str after(self, str previous, int64_t word)
    cdef int ask_for(self, list forms, const int32_t[::1] words, int64_t first, int64_t stop) except -1
    @cython.locals(form=str)
    cdef str _form(self, Member member, str previous, int64_t word)
    @cython.locals(member=Member, greatest=tuple, rates=tuple)
    cdef Member _likeliest(self, str previous, int64_t word)

cdef class MixedMisspellings(Misspellings):
    cdef list members, judges

    @cython.locals(member=Member, judge=Misspellings, best=int64_t, greatest=int64_t)
    cpdef tuple of_word(self, int64_t word)
    @cython.locals(member=Member, judge=Misspellings, is_name=bint)
    cpdef tuple of_spelling(self, str spelling, int64_t word)

cdef class MixedQuery(Query):
    cdef list members

    cpdef use(self, Learned learned, tuple shares)
    @cython.locals(member=Member)
    cdef _add_store_layers(self)
    @cython.locals(member=Member)
    cpdef bint is_offered(self, int64_t word) except -1
    @cython.locals(member=Member, best=Member, probability=double, greatest=double)
    cpdef suggestion(self, int64_t word, str written, double score, str kind)
