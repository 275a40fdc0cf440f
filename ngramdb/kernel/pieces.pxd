cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t

cdef int _other, _letter, _joiner, _stop
cdef uint64_t _ALL_BITS, _GOLDEN_RATIO

@cython.locals(found=int64_t, line=int64_t, at=int64_t, byte=uint8_t, is_space=int64_t, was_space=int64_t)
cpdef void cut_at_spaces(const uint8_t[::1] text, const int64_t[::1] lines, int32_t[::1] edges, int32_t[::1] offsets)

cdef int _code_point(int first, int second, int third) noexcept nogil

@cython.locals(
    found=int64_t, piece=int64_t, at=int64_t, end=int64_t, following=int64_t, kind=int,
    is_settled=bint, after_stop=bint, in_word=bint, was_in_word=bint,
)
cpdef void cut_at_marks(
    const uint8_t[::1] text, const int32_t[::1] pieces, const uint8_t[::1] kinds, int64_t longest,
    int32_t[::1] edges, uint8_t[::1] is_word, int32_t[::1] offsets,
)

@cython.locals(shift=int64_t, low=uint64_t, high=uint64_t)
cdef uint64_t _eight_bytes(const uint64_t[::1] text, int64_t at, int64_t end) except? 1 nogil

@cython.locals(
    found=int64_t, done=int64_t, spans=int64_t, each=int64_t, start=int64_t, end=int64_t, at=int64_t, size=uint64_t,
    head=uint64_t, hashed=uint64_t, slot=uint64_t, last_slot=uint64_t, entry=uint64_t,
)
cpdef int64_t number_spans(
    const uint64_t[::1] text, const int32_t[::1] edges, int bits, uint64_t[::1] slots, uint64_t[::1] batch,
    int32_t[::1] numbers, int32_t[::1] firsts,
)

@cython.locals(at=int64_t, apart=int64_t)
cdef bint _has_same_tail(const uint64_t[::1] text, int64_t start, int64_t end, int64_t other) except -1 nogil

@cython.locals(size=int64_t, each=int64_t, at=int64_t)
cpdef void expanded_offsets(
    const int32_t[::1] items, const int32_t[::1] offsets, const int32_t[::1] inner, int32_t[::1] expanded
)

@cython.locals(size=int64_t, at=int64_t, place=int64_t)
cpdef void expand(
    const int32_t[::1] items, const int32_t[::1] inner_items, const int32_t[::1] inner, int32_t[::1] expanded
)
