"""In: a document, known by its suffix. Out: the paragraphs that its reader would see.

Nothing that a document links to is opened, on disk or on the network.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import IO

from ngramdb.ingest.inputs.formats.documents import limits, mail, markup, office, pdf, subtitles
from ngramdb.ingest.inputs.request import Request

Reader = Callable[[IO[bytes], Request, str], Iterable[str]]

READERS: dict[str, Reader] = {
    **dict.fromkeys((".html", ".htm", ".xhtml"), markup.html),
    **dict.fromkeys((".md", ".markdown"), markup.markdown),
    **dict.fromkeys((".srt", ".vtt", ".ass", ".ssa"), subtitles.cues),
    ".rtf": markup.rtf,
    ".mbox": mail.mailbox,
    ".eml": mail.message,
    ".docx": office.docx,
    ".epub": office.epub,
    ".pdf": pdf.paragraphs,
}


def paragraphs(binary: IO[bytes], suffix: str, request: Request, label: str) -> Iterator[str]:
    with limits.parsing(label, suffix):
        yield from READERS[suffix](binary, request, label)
