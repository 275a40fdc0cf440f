cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from ngramdb.kernel.trie cimport Trie
from ngramdb.kernel.vocabulary cimport Strings

@cython.final
cdef class IdMap:
    cdef Strings strings
    cdef readonly int64_t size, joint_size
    cdef readonly int32_t[::1] joint_ids
    cdef int32_t[::1] before

    cpdef int64_t joint(self, int64_t word) except -1
    cpdef int64_t own(self, int64_t word) except -2
    cpdef list own_ids(self, list words)
    cpdef int64_t first_from(self, int64_t word) except -1

@cython.locals(maps=list, ids=IdMap, least=IdMap, size=int64_t, holders=int64_t, order=int64_t, at=int64_t)
cpdef list join(list columns, bint distinct)
@cython.locals(start=int64_t, length=int64_t, other_start=int64_t, other_length=int64_t, step=int64_t)
cdef int64_t _compare(Strings first, int64_t at, Strings second, int64_t other) except? -1
@cython.locals(ids=IdMap, rival_ids=IdMap, trie=Trie, rival=Trie, chosen=uint8_t[::1], joint=int64_t)
cpdef bytearray choose_columns(list maps, list tries)
@cython.locals(column=Strings, strings=Strings, ids=IdMap, ends=int32_t[::1], joined=uint8_t[::1])
@cython.locals(size=int64_t, current=int64_t, at=int64_t)
cpdef Strings gathered(list columns, list maps, bytearray chosen)
cpdef place_words(IdMap places, const int32_t[::1] words, IdMap ids, int32_t[::1] joined)
