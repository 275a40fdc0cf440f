"""Bytes to text, and text to lines."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import IO

import webencodings

from ngramdb.errors import NgramdbError

#: Characters in a line that has to be held whole, such as a table's row. This bounds memory.
MAX_LINE = 16_000_000

_CHUNK = 1 << 16
_CONTROLS = re.compile(r"[\x00-\x08\x0e-\x1f]+")


def decode(data: Iterable[bytes], encoding: str, errors: str = "strict") -> Iterator[str]:
    """A byte-order mark decides the encoding. Without one, it is `encoding`."""
    codec = codecs.lookup(encoding)
    if codec.name.startswith("utf-32"):  # the web has no UTF-32, whose mark starts like UTF-16's
        return codecs.iterdecode(data, encoding, errors)
    text: Iterator[str] = webencodings.iter_decode(data, webencodings.Encoding(encoding, codec), errors)[0]
    return text


def chunks(binary: IO[bytes], encoding: str) -> Iterator[str]:
    """A stream's text, with \\n for each kind of line end. Raises UnicodeError if it is not text."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    text = decode(iter(partial(binary.read, _CHUNK), b""), encoding)
    start = take(text, 1000).removeprefix("\ufeff")
    # UTF-16 with no mark, and some binary files, are valid UTF-8 by chance.
    if len(_CONTROLS.findall(start[:1000])) > 1 + 0.2 * len(start[:1000]) or start.startswith("%PDF-"):
        raise UnicodeError
    yield newlines.decode(start)
    yield from map(newlines.decode, text)
    yield newlines.decode("", final=True)


def take(chunks: Iterator[str], size: int) -> str:
    """The next chunks, until they hold `size` characters or more."""
    taken = []
    for chunk in chunks:
        taken.append(chunk)
        if (size := size - len(chunk)) <= 0:
            break
    return "".join(taken)


def lines(chunks: Iterable[str], label: str) -> Iterator[str]:
    """Each line, with its line break."""
    unfinished: list[str] = []
    size = 0
    for chunk in chunks:
        first, *rest = chunk.split("\n")
        unfinished.append(first)
        if (size := size + len(first)) > MAX_LINE:
            raise NgramdbError(
                f"{label} has a row of over {MAX_LINE:,} characters; put each row on its own line"
            )
        if rest:
            yield "".join(unfinished) + "\n"
            unfinished = [rest.pop()]
            size = len(unfinished[0])
            yield from [line + "\n" for line in rest]
    if size:
        yield "".join(unfinished)
