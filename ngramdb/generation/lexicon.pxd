cimport cython
from libc.stdint cimport int32_t, int64_t

from ngramdb.kernel.capitals cimport Capitals
from ngramdb.kernel.vocabulary cimport Vocabulary
from ngramdb.model.numbers cimport GroupedNumbers

cdef extern from *:
    void _prefetch "__builtin_prefetch" (const void *address) noexcept nogil

cdef int64_t ABBREVIATION, BLOCKED, BOUNDARY, ENDING, ENDS_PHRASE, GROUP, KNOWN, MARK, STOP
cdef int64_t _REMEMBERED

@cython.final
cdef class Lexicon:
    cdef object trie
    cdef Vocabulary vocabulary
    cdef readonly Capitals capitals
    cdef GroupedNumbers numbers
    cdef object filter
    cdef readonly object traits_of
    cdef bint is_filtered, is_prose, spells
    cdef int64_t order, space
    cdef int32_t[::1] known
    cdef list forms
    cdef dict verdicts, openings

    cdef int64_t traits(self, int64_t word) except -1
    cdef int ask_for(self, int64_t word) except -1
    cdef str capitalised(self, str form)
    cdef str form(self, int64_t word, str before)
    cdef bint ends_sentence(self, int64_t before, int64_t traits) noexcept
    cpdef int64_t judge_text(self, str text) except -1
    @cython.locals(traits=int64_t, form=str)
    cdef int64_t _judge(self, int64_t word) except -1
