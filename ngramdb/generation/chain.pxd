cimport cython
from libc.stdint cimport int64_t, uint64_t

from ngramdb.generation.containing cimport Containing
from ngramdb.generation.draft cimport Draft
from ngramdb.generation.lexicon cimport Lexicon
from ngramdb.kernel.lanes cimport Lanes
from ngramdb.kernel.sampling cimport Sampler
from ngramdb.kernel.trie cimport Trie

cdef int64_t BLOCKED, BOUNDARY, ENCLOSES, ENDING, GROUP, LETTER, MARK, SPACE
cdef int64_t MAX_TOKEN, MOST_FAILURES, TAIL, BATCH, _WARNING, _BUDGET, _EACH_VERSION, _REDRAWING

@cython.final
cdef class Chain:
    cdef readonly object corpora
    cdef object index, prompt, options, predecessors, novelty
    cdef Trie trie
    cdef Lanes lanes
    cdef Lexicon lexicon
    cdef Sampler sampler
    cdef Containing containing
    cdef list drafts, texts
    cdef tuple shape
    cdef int64_t[::1] nodes, words, found
    cdef uint64_t seed
    cdef int64_t count, started, active, depth, limit, required, min_words, max_chars, unwanted_first
    cdef bint is_one_sentence

    cpdef list start(self, str text, options, int64_t count, uint64_t seed)
    @cython.locals(draft=Draft)
    cpdef bint advance(self) except -1
    cdef _configure(self, options)
    @cython.locals(containing=Containing)
    cdef Containing _containing(self, phrase)
    cdef int64_t _take_next(self, Draft draft) except -2
    cdef int64_t _begin(self, Draft draft, int64_t failures) except -2
    cdef int64_t _locate(self, Draft draft) except -2
    @cython.locals(draft=Draft)
    cdef _move_on(self)
    @cython.locals(word=int64_t, spelt=int64_t, is_given=bint, may_end=bint, is_cut=bint)
    cdef int64_t _step(self, Draft draft) except -2
    cdef int64_t _draw(self, Draft draft) except -2
    cdef bint _may_redraw(self, Draft draft) except -1
    @cython.locals(first=int64_t, stop=int64_t)
    cdef bint _ends_copy(self, list ids) except -1
    cdef bint _opens_sentence(self, list ids, int64_t at) except -1
    cdef bint _is_any(self, int64_t word, int64_t traits) except -1
    @cython.locals(room=int64_t)
    cdef int64_t _novel(self, Draft draft, novelty, int64_t word) except -2
    cdef bint _is_sound(self, Draft draft, int64_t word) except -1
    cdef int64_t _judge(self, Draft draft) except -2
    cdef int64_t _finish(self, Draft draft) except -2
