cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

cdef int64_t _LETTER, _CHILD, _SIBLING, _WORD, _RARITY, _BELOW, _FOLLOWING, _FIELDS, _HAS_DOUBLE, _LONGEST, _MOST_STEPS, _SPACING, _LEAST_COST

cdef int64_t letter_of(Py_UCS4 char) except -1
cdef int64_t _shift_for(int64_t length) noexcept
cdef int64_t _as_set(int64_t letter) noexcept

@cython.final
cdef class Spellings:
    cdef const int32_t[::1] nodes

    cdef inline int64_t letter(self, int64_t node) noexcept
    cdef inline int64_t child(self, int64_t node) noexcept
    cdef inline int64_t sibling(self, int64_t node) noexcept
    cdef inline int64_t word(self, int64_t node) noexcept
    cdef inline int64_t rarity(self, int64_t node, int64_t shift) noexcept
    cdef inline int64_t below(self, int64_t node) noexcept
    cdef inline int64_t following(self, int64_t node) noexcept
    cdef inline int64_t child_for(self, int64_t node, int64_t letter, int64_t rarest) noexcept
    cdef inline int64_t _field(self, int64_t node, int64_t field) noexcept

@cython.final
cdef class SpellingsBuilder:
    cdef int32_t[::1] nodes
    cdef int64_t size
    cdef readonly Spellings spellings

    @cython.locals(letters=int64_t[41], from_here=int64_t[41])
    cpdef add(self, str spelling, int64_t word, int64_t rarity)
    @cython.locals(packed=int32_t[::1], place_of=int32_t[::1])
    cpdef compacted(self)

cdef class EditSearch:
    cdef Spellings spellings
    cdef const uint8_t[::1] replaced, left_out, added, like_spellings
    cdef int64_t undoubled, doubled, swapped, first_letter, unfinished, like_spelling
    cdef int64_t length, shift, edits, limit, steps
    cdef int64_t[42] typed, next_typed, still_typed, by_ear
    cdef bint may_be_unfinished

    cdef found(self, int64_t word, int64_t cost)
    cdef bint read(self, str typed, bint may_be_unfinished) except -1
    cdef search(self, Spellings spellings, int64_t edits)
    cdef inline _go_on(self, int64_t node, int64_t at, int64_t cost, int64_t edits)
    cdef inline bint _may_edit(self, int64_t at, int64_t edits) noexcept
    cdef inline _visit(self, int64_t node, int64_t at, int64_t cost, int64_t edits)
    cdef inline _edit(self, int64_t child, int64_t at, int64_t cost, int64_t edits)
    cdef inline _spell_by_ear(self, int64_t node, int64_t at, int64_t cost, int64_t edits)
    @cython.locals(rules=int64_t)
    cdef inline int64_t _like_spellings_at(self, int64_t at) except -1
    cdef inline int64_t _typed_length(self, int64_t at, int64_t start) except -1
    cdef inline _report(self, int64_t node, int64_t cost, int64_t unfinished, int64_t depth)
