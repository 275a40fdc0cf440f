"""The inner loops. Each module is plain Python, which Cython compiles with the C types in its `.pxd` file.

Uncompiled, a module gives the same results more slowly. So the code never relies on a number wrapping
around, and never indexes from the end of a sequence.
"""

from importlib.util import find_spec


def is_compiled() -> bool:
    return find_spec(f"{__name__}._runtime") is not None
