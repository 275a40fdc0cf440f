"""Held-out text as a person would type it. It knows nothing of any tool's tokeniser, so it is fair to all."""

import re
from itertools import islice


def lines(path):
    with path.open(encoding="utf-8", newline="\n") as file:
        yield from file


def targets(lines):
    """Each piece between white space, from its first letter or digit to its last, with the line before it."""
    for line in lines:
        for piece in re.finditer(r"\S+", line):
            if places := [at for at in range(*piece.span()) if line[at].isalnum()]:
                yield line[: places[0]], line[places[0] : places[-1] + 1]


def first(count, paths):
    """The first targets of each file."""
    return [target for path in paths for target in islice(targets(lines(path)), count)]


def is_among(word, offered):
    return word.lower().replace("’", "'") in map(str.lower, offered)
