cimport cython
from libc.stdint cimport int32_t, int64_t

from ngramdb.generation.lexicon cimport Lexicon
from ngramdb.kernel.sampling cimport Walker

cdef int64_t AFTER_APOSTROPHE, BEFORE_APOSTROPHE, BLOCKED, BOUNDARY, ENCLOSES, ENDS_EMOTICON, ENDS_PHRASE, GROUP
cdef int64_t LEANS_LEFT, LEANS_RIGHT, MARK, NUMBER, OPENED, PASSES_CAPITAL, RESPELT, RUNS
cdef int64_t COMMA, SAYS, SLASH, SPACE, SPEAKER, REACH, TAIL, _DEEPEST, _REDRAWS

cdef class Draft(Walker):
    cdef Lexicon lexicon
    cdef object prompt, departing
    cdef int32_t[::1] ids, traits
    cdef dict spellings
    cdef list given, waiting, refused
    cdef str unclosed, begun, saved_unclosed
    cdef int64_t number, spent, failures, unwanted, limit, size, made, last
    cdef int64_t first, fixed, unjudged, opened, frown, saved_size, saved_made, saved_last, redraws
    cdef bint closers_count

    cdef begin(self, prompt, int64_t limit)
    cdef int64_t room(self) except? -1
    cdef list tail(self, int64_t count)
    cdef bint is_blocked(self, int64_t word) except -1
    cdef bint allows(self, int64_t word) except -1
    cdef bint _is_private(self, int64_t word) except -1
    cdef str unjudged_text(self)
    cdef save(self)
    cdef take_back(self)
    cdef append(self, int64_t word, bint is_required)
    @cython.locals(marks=str)
    cdef end_record(self, bint is_last)
    cdef inline int _push(self, int64_t word, int64_t traits) except -1
    cdef str _form(self, int64_t at)
    cdef _respell(self, int64_t at, str form, int64_t traits)
    cdef _leave_out(self, int64_t at)
    cdef bint _ends_emoticon(self) except -1
    @cython.locals(written=str, unclosed=str, opens=bint)
    cdef bint _enclose(self, int64_t at, bint is_required) except -1
    cdef tuple _balanced(self, int64_t at, str form)
    @cython.locals(is_stray=bint, is_reported=bint)
    cdef _review_opener(self, int64_t following)
    @cython.locals(form=str, before=int64_t, traits=int64_t, opens=bint)
    cdef str written(self)

cdef bint _is_tight(int64_t before, int64_t traits) noexcept
