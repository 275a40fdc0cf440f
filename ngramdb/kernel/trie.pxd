cimport cython
from libc.stdint cimport int64_t, uint64_t

from ngramdb.kernel.lanes cimport Lanes

cdef extern from *:
    void _prefetch "__builtin_prefetch" (const void *address) noexcept nogil
    int _leading_zeros "__builtin_clzll" (uint64_t bits) noexcept nogil

cdef int64_t _MOST_SIBLINGS, _VALUE, _TOTAL, _RANKING, _OVER_1, _OVER_0, _OVER_2, _PRUNED, _STATS, _LEVELS, LANES

@cython.final
cdef class Trie:
    cdef const uint64_t[::1] data
    cdef readonly int64_t order
    cdef int64_t word_width
    cdef int64_t[14] sizes, words_at, flags_at, records_at, stats_at, rankings_at, leaves_at, small_stats_at
    cdef int64_t[14] sum_width, row_width, leaf_width, first_small_row
    cdef int64_t[14] stats_width, small_stats_width
    cdef int64_t[154] stat_at, stat_width, small_stat_at, small_stat_width
    cdef int64_t[11] unlisted
    cdef bint stores_rankings
    cdef dict sorted_rankings

    cpdef int64_t size(self, int64_t n) noexcept
    cdef int64_t word(self, int64_t n, int64_t node) noexcept nogil
    cdef int64_t stats(self, int64_t n, int64_t node) noexcept nogil
    cdef int64_t value(self, int64_t n, int64_t node, bint adjusted) noexcept nogil
    cdef int64_t total(self, int64_t n, int64_t stats, bint adjusted) noexcept nogil
    cdef int64_t value_of(self, int64_t n, int64_t stats, bint adjusted) noexcept nogil
    cdef (int64_t, int64_t, int64_t, int64_t) discounted(self, int64_t n, int64_t stats) noexcept nogil
    cdef int64_t ranking_start(self, int64_t n, int64_t stats, bint adjusted) noexcept nogil
    cdef int64_t ranking_size(self, int64_t n, int64_t stats, bint adjusted) noexcept nogil
    cdef int64_t first_child(self, int64_t n, int64_t node) noexcept nogil
    cdef (int64_t, int64_t) span(self, int64_t n, int64_t node) noexcept nogil
    cdef void ask_for_word(self, int64_t n, int64_t node) noexcept nogil
    cdef void ask_for_flags(self, int64_t n, int64_t node) noexcept nogil
    cdef int64_t ask_for_record(self, int64_t n, int64_t node) noexcept nogil
    cdef void ask_for_stats(self, int64_t n, int64_t node) noexcept nogil
    cdef int64_t ranked(self, int64_t n, int64_t at) noexcept nogil
    @cython.locals(first=int64_t, stop=int64_t, child=int64_t, place=int64_t)
    cdef sorted_ranking(self, int64_t n, int64_t node, bint adjusted)
    cdef int64_t seek(self, int64_t n, int64_t first, int64_t stop, int64_t word) noexcept nogil
    cdef int64_t among(self, int64_t n, int64_t first, int64_t stop, int64_t word) noexcept nogil
    @cython.locals(first=int64_t, stop=int64_t)
    cdef int64_t child(self, int64_t n, int64_t node, int64_t word) noexcept nogil
    @cython.locals(at=int64_t, used=int64_t)
    cdef int children(
        self, int64_t n, const int64_t[::1] nodes, const int64_t[::1] words, int64_t[::1] found, int64_t count, Lanes lanes
    ) except -1 nogil
    @cython.locals(first=int64_t, stop=int64_t)
    cdef void find_spans(self, int64_t n, Lanes lanes) noexcept nogil
    cdef void find_stats(self, int64_t n, Lanes lanes) noexcept nogil
    @cython.locals(stride=int64_t, steps=int64_t, node=int64_t)
    cdef void descend(self, int64_t n, Lanes lanes) noexcept nogil
    cpdef int64_t find(self, ids) except? -2
    cpdef int64_t count(self, ids) except -1
    cpdef int64_t total_count(self) except -1
    cdef int64_t parent(self, int64_t n, int64_t node) noexcept nogil

    @cython.locals(most=int64_t, steps=int64_t, longer=int64_t)
    cdef int64_t _line_up(self, Lanes lanes) noexcept nogil
    @cython.locals(steps=int64_t)
    cdef inline int64_t _floor(self, int64_t n, int64_t first, int64_t stop, int64_t word) noexcept nogil
    cdef inline int64_t _step(
        self, int64_t column, int64_t width, int64_t node, int64_t last, int64_t stride, int64_t word
    ) noexcept nogil
    @cython.locals(is_found=int64_t)
    cdef inline int64_t _if_found(self, int64_t n, int64_t node, int64_t stop, int64_t word) noexcept nogil
    cdef inline int64_t _stats(self, int64_t n, int64_t node, int64_t listed) noexcept nogil
    cdef inline int64_t _stat(self, int64_t n, int64_t stats, int64_t column) noexcept nogil
    @cython.locals(width=int64_t)
    cdef int64_t _compact_stats(self, int64_t n, int64_t node, int64_t listed) noexcept nogil
    @cython.locals(at=int64_t, found=int64_t, adjusted=int64_t)
    cdef int64_t _compact_stat(self, int64_t n, int64_t stats, int64_t column) noexcept nogil
    cdef inline int64_t _word(self, int64_t n, int64_t node) noexcept nogil
    cdef inline int64_t _record(self, int64_t n, int64_t listed) noexcept nogil
    cdef inline (int64_t, int64_t) _span(self, int64_t n, int64_t node, int64_t listed) noexcept nogil
    cdef inline int64_t _start(self, int64_t n, int64_t node, int64_t listed) noexcept nogil
    cdef inline int64_t _is_listed(self, int64_t n, int64_t node) noexcept nogil
    cdef inline uint64_t _flags(self, int64_t n, int64_t node) noexcept nogil
    cdef inline void _ask_for(self, int64_t bit) noexcept nogil
    @cython.locals(one=uint64_t, ones=uint64_t, block=uint64_t)
    cdef inline int64_t _listed_before(self, int64_t n, int64_t node) noexcept nogil
    @cython.locals(one=uint64_t)
    cdef inline int64_t _read(self, int64_t bit, int64_t width) noexcept nogil

@cython.locals(span=int64_t)
cdef int64_t _steps(int64_t size) noexcept nogil
