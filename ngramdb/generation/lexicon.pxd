cimport cython
from libc.stdint cimport int32_t, int64_t

from ngramdb.kernel.capitals cimport Capitals
from ngramdb.kernel.smoothing cimport Distribution
from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Vocabulary
from ngramdb.model.numbers cimport GroupedNumbers

cdef int64_t ABBREVIATION, BLOCKED, BOUNDARY, ENDING, GROUP, JOINS_GROUPS, KNOWN, MARK, STOP
cdef int64_t REACH, _REMEMBERED

@cython.final
cdef class Lexicon:
    cdef Trie trie
    cdef Vocabulary vocabulary
    cdef Capitals capitals
    cdef Distribution counts
    cdef GroupedNumbers numbers
    cdef object filter
    cdef readonly object traits_of
    cdef bint is_filtered, is_prose, spells
    cdef int64_t space
    cdef int32_t[::1] known
    cdef list forms
    cdef dict verdicts

    cdef int64_t traits(self, int64_t word) except -1
    cdef str form(self, int64_t word, str before)
    cdef bint ends_sentence(self, int64_t before, int64_t traits) noexcept
    @cython.locals(digits=int64_t)
    cdef bint is_short_number(self, list ids) except -1
    cdef int64_t _digits(self, int64_t word) except -1
    cpdef int64_t judge_text(self, str text) except -1
    @cython.locals(traits=int64_t, form=str)
    cdef int64_t _judge(self, int64_t word) except -1
