cimport cython

cpdef str key(str word)
@cython.locals(at=Py_ssize_t)
cdef bint _is_stretched(str word) except -1
