cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.learned cimport LearnedLayer
from ngramdb.kernel.reader cimport Reader
from ngramdb.kernel.search cimport Search
from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Vocabulary
from ngramdb.model.allowed cimport AllowedForms
from ngramdb.model.learned cimport Learned

cdef class Query(Search):
    cdef Trie trie
    cdef Vocabulary vocabulary
    cdef Reader reader
    cdef object tokeniser
    cdef Learned learned
    cdef readonly AllowedForms allowed
    cdef readonly Distribution distribution
    cdef list trie_layers, learned_layers
    cdef readonly list forms, context
    cdef readonly str text, typed, replaces
    cdef readonly bint personal, opens_sentence, expects_name
    cdef readonly double store_share

    @cython.locals(last=str)
    cpdef move_to(self, str text, bint personal)
    @cython.locals(layer=LearnedLayer, ids=list)
    cdef _make_layers(self)
    cdef bint is_ruled_out(self, int64_t word) except -1
    cpdef bint is_offered(self, int64_t word) except -1
    cpdef list words_before(self)
    cdef double weight(self, int64_t word) except -1
    cpdef rank_every_word(self, int64_t k)
    cpdef list found(self)
    cpdef list suggestions(self)
    cpdef suggestion(self, int64_t word, str form, double score, str kind)
    cdef str _spelt(self, int64_t depth)
