cimport cython
from libc.stdint cimport int64_t

from ngramdb.kernel.capitals cimport Capitals
from ngramdb.kernel.layers cimport Layer
from ngramdb.kernel.learned cimport LearnedLayer
from ngramdb.kernel.reader cimport Reader
from ngramdb.kernel.search cimport Search
from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Vocabulary
from ngramdb.model.allowed cimport AllowedForms
from ngramdb.model.learned cimport Learned
from ngramdb.model.misspellings cimport Misspellings

cdef class Query(Search):
    cdef int64_t order
    cdef tuple shares
    cdef Vocabulary vocabulary
    cdef Reader reader
    cdef readonly object tokeniser
    cdef Capitals capitals_in_context
    cdef Learned learned
    cdef Misspellings misspellings
    cdef readonly AllowedForms allowed
    cdef readonly Distribution distribution
    cdef list trie_layers, learned_layers
    cdef readonly list forms, context, ids
    cdef readonly str text, typed, replaces, prefix, marked
    cdef readonly bint personal, capitals, opens_sentence, is_shouting, expects_name, expects_lower_case, mends
    cdef readonly double store_share
    cdef str spelt
    cdef int64_t spelt_depth

    @cython.locals(layer=LearnedLayer)
    cpdef use(self, Learned learned, tuple shares)
    cpdef move_to(self, str text, bint personal, bint capitals)
    cdef _add_to_context(self, str form)
    @cython.locals(layer=LearnedLayer)
    cdef _make_layers(self)
    cdef _add_store_layers(self)
    cpdef begin_word(self, str typed, str replaces)
    cpdef int64_t id(self, str spelling) except -2

    cpdef rank_every_word(self, int64_t k)
    cpdef rank_matches(self, str prefix, int64_t k)
    @cython.locals(first=int64_t, stop=int64_t, bare=str)
    cdef bring_in_matches(self, str prefix)
    @cython.locals(first=int64_t, stop=int64_t)
    cdef bint has_words_starting(self, str prefix) except -1
    @cython.locals(first=int64_t, stop=int64_t, word=int64_t)
    cdef _among_runs(self, list words)
    cdef bint is_ruled_out(self, int64_t word) except -1
    cpdef bint is_offered(self, int64_t word) except -1
    cpdef list words_before(self)
    cdef double weight(self, int64_t word) except -1
    cpdef double misspelling_weight(self, int64_t word) except -1
    cpdef list found(self)
    @cython.locals(layer=Layer)
    cpdef double learned_terms(self, int64_t word) except -1
    cpdef fill(self, const int64_t[::1] words, double[::1] probabilities)

    cpdef list suggestions(self)
    cpdef str form(self, int64_t word)
    cpdef str usual_form(self, int64_t word)
    cpdef str written(self, str form, str typed)
    cpdef suggestion(self, int64_t word, str written, double score, str kind)
    @cython.locals(trie=Trie)
    cdef _with_evidence(self, Distribution distribution, int64_t word, str written, double score, str kind, str store)
    cdef str _spelt(self, int64_t depth)
