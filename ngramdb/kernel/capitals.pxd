cimport cython
from libc.stdint cimport int32_t, int64_t

from ngramdb.kernel.vocabulary cimport Strings, Vocabulary, _hashed, _slot

cdef extern from *:
    void _prefetch "__builtin_prefetch" (const void *address) noexcept nogil

cdef int64_t _ASKED

cdef class Capitals:
    cdef Vocabulary vocabulary
    cdef Strings pairs
    cdef const int32_t[::1] words, slots
    cdef readonly frozenset abbreviations
    cdef readonly bint has_dotless_i
    cdef dict decoded

    cpdef bint opens_sentence(self, list forms) except -1
    @cython.locals(last=str, before=str)
    cpdef bint is_shouting(self, list forms) except -1
    @cython.locals(word=int64_t)
    cdef bint _is_shouted(self, str form) except -1
    @cython.locals(code=int64_t, probe=int64_t, at=int64_t, pair=tuple)
    cpdef str after(self, str previous, int64_t word)
    @cython.locals(count=int64_t, form=str, asked=int64_t[64])
    cdef int ask_for(self, list forms, const int32_t[::1] words, int64_t first, int64_t stop) except -1
    cpdef str capitalise(self, str form)
    cpdef str upper(self, str form)

@cython.locals(code=int64_t, probe=int64_t, at=int64_t)
cpdef fill_pair_slots(list pairs, const int32_t[::1] words, int32_t[::1] slots)
@cython.locals(code=int64_t)
cdef int64_t _code(str previous, int64_t word) except -1
cdef void _prefetch_entry(const int32_t[::1] numbers, int64_t at) noexcept
