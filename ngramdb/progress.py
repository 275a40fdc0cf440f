"""How long jobs report on themselves."""

from collections.abc import Callable

#: Called with a stage's name, its steps done, and its steps in all.
Progress = Callable[[str, int, int], None]
