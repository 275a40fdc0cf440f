"""Arrays of numbers for the kernel's loops, made without NumPy."""

from typing import Any


def integers(size: int) -> "memoryview[int]":
    return memoryview(bytearray(8 * size)).cast("q")


def small_integers(size: int) -> "memoryview[int]":
    return memoryview(bytearray(4 * size)).cast("i")


def floats(size: int) -> "memoryview[float]":
    return memoryview(bytearray(8 * size)).cast("d")


def small_floats(size: int) -> "memoryview[float]":
    return memoryview(bytearray(4 * size)).cast("f")


def doubled(numbers: Any) -> "memoryview[Any]":
    """The same numbers, and as many zeros after them."""
    view = memoryview(numbers)
    longer = bytearray(2 * view.nbytes)
    longer[: view.nbytes] = view.cast("B")
    return memoryview(longer).cast(view.format)  # type: ignore[call-overload, no-any-return]
