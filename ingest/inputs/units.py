"""What a record is: a line, or a paragraph of hard-wrapped lines."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from ngramdb.ingest.inputs import decoding

#: Characters at the head of a file that decide its unit.
HEAD = 1 << 18

_BLANKS = " \t\f\v\0\x1a\xa0\ufeff"
_BLANK_LINES = re.compile(rf"\n(?:[{_BLANKS}]*\n)+")
_WRAP = re.compile(r"\n[ \t]*")
_CLOSED = re.compile(r"[.!?][\"'’”)]?$")
#: Where the parts average more lines than this, the blank lines between them are strays.
_PARAGRAPH_LINES = 50


def records(chunks: Iterator[str], unit: str) -> tuple[str | None, Iterator[str]]:
    """The unit that a text gets, unless it is blank, and the text with one record on each line."""
    head = decoding.take(chunks, HEAD)
    unit = detect(head[:HEAD]) if unit == "auto" else unit
    text = chain([head], chunks)
    return unit if head.strip() else None, unwrap(text) if unit == "paragraph" else text


def detect(head: str) -> str:
    """`paragraph` when blank lines part the text, and most lines inside the parts were wrapped:
    they stop mid-sentence, where the next word would take them to about one common width."""
    parts = [
        part.strip("\n" + _BLANKS).split("\n") for part in _BLANK_LINES.split(head.strip("\n" + _BLANKS))
    ]
    inner = [(line.rstrip(), after) for lines in parts for line, after in pairwise(lines)]
    if len(parts) < 2 or not 0 < len(inner) < _PARAGRAPH_LINES * len(parts):
        return "line"
    width = sorted(len(line) for line, _ in inner)[len(inner) * 9 // 10]
    wrapped = sum(
        len(line) + 1 + len(after.lstrip().partition(" ")[0]) > 0.9 * width and not _CLOSED.search(line[-2:])
        for line, after in inner
    )
    return "paragraph" if 30 <= width <= 140 and wrapped > len(inner) / 2 else "line"


def unwrap(chunks: Iterable[str]) -> Iterator[str]:
    """The same text with each paragraph on one line."""
    held = ""  # a chunk's trailing blanks, which may turn out to be half of a blank line
    for chunk in chunks:
        text = held + chunk
        body = text.rstrip("\n" + _BLANKS)
        held = text[len(body) :]
        if len(held) > HEAD:  # blanks without end must not pile up
            held = "\n" * min(held.count("\n"), 2) or " "
        yield "\n".join(_WRAP.sub(" ", part.replace(" \n", "\n")) for part in _BLANK_LINES.split(body))
