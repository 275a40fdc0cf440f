cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t

from ngramdb.kernel.trie cimport Trie

cpdef count_counts(Trie trie, int64_t n, int64_t[::1] histogram)
@cython.locals(child=int64_t, stop=int64_t)
cpdef mark_common(Trie trie, int64_t n, int64_t least, const uint8_t[::1] below, uint8_t[::1] marks)
cpdef describe(
    Trie trie, int64_t n, const int64_t[::1] nodes,
    int32_t[::1] words, int64_t[::1] counts, int64_t[::1] totals, int64_t[::1] first_children,
)
cdef _check_level(Trie trie, int64_t n)
