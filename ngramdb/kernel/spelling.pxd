cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

cdef int64_t _LETTER, _CHILD, _SIBLING, _WORD, _RARITY, _FIELDS, _MOST_STEPS

cdef int64_t letter_of(Py_UCS4 char) except -1

@cython.final
cdef class Spellings:
    cdef const int32_t[::1] nodes

    cdef inline int64_t letter(self, int64_t node) except? -2
    cdef inline int64_t child(self, int64_t node) except? -2
    cdef inline int64_t sibling(self, int64_t node) except? -2
    cdef inline int64_t word(self, int64_t node) except? -2
    cdef inline int64_t rarity(self, int64_t node) except? -2

@cython.final
cdef class SpellingsBuilder:
    cdef int32_t[::1] nodes
    cdef int64_t size
    cdef readonly Spellings spellings

    cpdef add(self, str spelling, int64_t word, int64_t rarity)
    @cython.locals(packed=int32_t[::1])
    cpdef compacted(self)

cdef class EditSearch:
    cdef Spellings spellings
    cdef const uint8_t[::1] replaced, left_out, added
    cdef int64_t undoubled, doubled, swapped, first_letter, unfinished, length, limit, steps
    cdef int64_t[42] typed
    cdef bint may_be_unfinished

    cdef found(self, int64_t word, int64_t cost)
    cdef bint read(self, str typed, bint may_be_unfinished) except -1
    cdef search(self, Spellings spellings, int64_t edits)
    cdef _visit(self, int64_t node, int64_t at, int64_t cost, int64_t edits)
    cdef inline _edit(self, int64_t node, int64_t at, int64_t cost, int64_t edits)
    cdef inline int64_t _child_for(self, int64_t child, int64_t letter, int64_t cost) except? -2
    cdef _report(self, int64_t node, int64_t cost, int64_t unfinished, int64_t depth)
