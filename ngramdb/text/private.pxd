cimport cython

@cython.locals(text=str)
cpdef bint is_private(str form, count) except -1
@cython.locals(text=str)
cpdef bint is_group(str form) except -1
cdef str _plain(str text)
@cython.locals(digits=Py_ssize_t)
cdef Py_ssize_t _digits(str text) except -1
