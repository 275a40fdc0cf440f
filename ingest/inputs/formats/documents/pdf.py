"""PDF, which holds lines on pages. Its paragraphs are told from the lengths of the lines."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import IO

from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs.formats.documents import limits
from ngramdb.ingest.inputs.request import Request

_BROKEN_WORD = re.compile(r"(?<=[^\W\d_])[-\xad]\n(?=[^\W\d_A-Z])")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})

# pypdf logs each flaw that it reads past.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def paragraphs(binary: IO[bytes], request: Request, label: str) -> Iterator[str]:
    with limits.needs_documents_extra(label):
        import pypdf  # which bounds what each stream may unpack to

    allowance = limits.Allowance(label)
    lines: list[str] = []
    for page in pypdf.PdfReader(limits.whole_file(binary, label)).pages:
        text = page.extract_text()
        allowance.spend(len(text))
        own = [line.strip() for line in text.translate(_LIGATURES).split("\n") if line.strip()]
        edges = (0, len(own) - 1)  # where the page's number stands
        lines += [line for at, line in enumerate(own) if not (at in edges and line.isdecimal())]
    if not lines:
        raise NgramdbError(
            f"{label} holds no text, as a scan does not; run OCR on it, or leave it out with --exclude"
        )
    yield from lines if request.unit == "line" else _unwrapped(lines)


def _unwrapped(lines: Sequence[str]) -> Iterator[str]:
    """A paragraph ends at a line that ends a sentence or is short, unless the next goes on in lower case."""
    width = sorted(map(len, lines))[len(lines) * 9 // 10]
    held = []
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        held.append(line)
        is_closed = line.rstrip("\"'’”)").endswith((".", "!", "?", "。"))
        may_end = len(line) < 0.7 * width or (is_closed and (len(line) < 0.9 * width or width < 40))
        if not following or (may_end and not following[0].islower()):
            yield _BROKEN_WORD.sub("", "\n".join(held))
            held = []
