"""What is cut from text before it is counted: stray markup in cells, and whatever --strip matches."""

import html
import re
from collections.abc import Iterable, Iterator
from html.entities import html5

import regex

_PAGE = 1 << 18
#: Line breaks, and the halves of surrogate pairs that JSON and Python can spell but Unicode text cannot hold.
_GAPS = re.compile(r"[\r\n\ud800-\udfff]+")
_MARKUP = re.compile(r"<br ?/?>|</br>|&(#\d{1,7};|#x[\da-f]{1,6};|\w{2,32};)", re.IGNORECASE | re.ASCII)


def without_markup(cell: str) -> str:
    """A cell as a browser would show its <br> and its entities. `&copy=1` in a link is no entity."""
    return _MARKUP.sub(_shown, cell) if "&" in cell or "<" in cell else cell


def _shown(markup: re.Match[str]) -> str:
    if not markup[1]:
        return "\n"
    return html.unescape(markup[0]) if markup[1].startswith("#") else html5.get(markup[1], markup[0])


def stripped(lines: Iterable[str], pattern: str) -> Iterator[str]:
    """The lines, without their breaks or the matches. One that is cut whole leaves no blank line behind."""
    cut = regex.compile(pattern).sub
    for line in lines:
        line = line.removesuffix("\n")
        rest = cut("", line)
        if rest.strip() or not line.strip():
            yield rest


def one_line(text: str) -> str:
    return text if text.isprintable() else _GAPS.sub(" ", text)


def records(texts: Iterable[str], strip: str | None) -> Iterator[str]:
    """Each text as one line, even if nothing is left of it."""
    if strip:
        texts = (" ".join(stripped(text.split("\n"), strip)) for text in texts)
    return map(one_line, texts)


def pages(lines: Iterable[str]) -> Iterator[str]:
    """Many lines at a time, each with a line break."""
    page, size = [], 0
    for line in lines:
        page.append(line)
        if (size := size + len(line) + 1) >= _PAGE:
            yield "\n".join(page) + "\n"
            page, size = [], 0
    if page:
        yield "\n".join(page) + "\n"
