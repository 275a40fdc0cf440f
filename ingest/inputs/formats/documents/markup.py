"""HTML, Markdown and RTF."""

import re
from collections.abc import Collection
from html.parser import HTMLParser
from typing import IO

from ngramdb.ingest.inputs.formats.documents import limits
from ngramdb.ingest.inputs.request import Request

_UNSEEN = {"script", "style", "title", "template", "noscript", "svg", "math", "iframe", "select", "rt", "rp"}
_BLOCKS = re.compile(
    r"address|article|aside|blockquote|body|br|button|caption|center|d[dlt]|details|div|fieldset|figcaption"
    r"|figure|footer|form|h[1-6r]|header|legend|li|main|nav|[ou]l|p|pre|section|summary|table|t[dhr]"
)
#: The links between a note and its mark, as they come out of a DOCX file.
_NOTE_LINK = re.compile(r"#(foot|end)note-(ref-)?\d+")
_FRONT_MATTER = re.compile(
    r"\A(---|\+\+\+)[ \t]*\n(?=[\w\"#-]+.*[:=]).*?\n\1[ \t]*$", re.DOTALL | re.MULTILINE
)


class _Paragraphs(HTMLParser):
    """It builds no tree, so neither deep nor unclosed tags multiply."""

    def __init__(self, left_out: Collection[str]) -> None:
        super().__init__()
        self._left_out = left_out
        self.found: list[str] = []
        self._pieces: list[str] = []
        self._unseen: str | None = None  # the tag whose content is being passed over
        self._depth = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._unseen:
            self._depth += tag == self._unseen
            return
        if _BLOCKS.fullmatch(tag):
            self.end_paragraph()
        if tag in self._left_out or (tag == "a" and _NOTE_LINK.fullmatch(dict(attrs).get("href") or "")):
            self._unseen, self._depth = tag, 1

    def handle_endtag(self, tag: str) -> None:
        if tag == self._unseen:
            self._depth -= 1
            if not self._depth:
                self._unseen = None
        elif _BLOCKS.fullmatch(tag) or tag == "ruby":
            if self._unseen in ("rt", "rp"):  # their end tags are optional
                self._unseen = None
            if tag != "ruby":
                self.end_paragraph()

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._pieces.append(data)

    def end_paragraph(self) -> None:
        if paragraph := " ".join("".join(self._pieces).split()):
            self.found.append(paragraph)
        self._pieces = []


def html_paragraphs(text: str, *left_out: str) -> list[str]:
    parser = _Paragraphs({*_UNSEEN, *left_out})
    parser.feed(text + "<p>")  # not close(), which takes quadratic time over tags that never end
    parser.end_paragraph()
    return parser.found


def html(binary: IO[bytes], request: Request, label: str) -> list[str]:
    return html_paragraphs(limits.whole_text(binary, request.encoding, label))


def markdown(binary: IO[bytes], request: Request, label: str) -> list[str]:
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"breaks": request.unit == "line"}).enable(["table", "strikethrough"])
    for rule in ("fence", "image", "link_open", "link_close"):
        parser.add_render_rule(rule, lambda *_: "")
    text = limits.whole_text(binary, request.encoding, label)
    return html_paragraphs(parser.render(_FRONT_MATTER.sub("", text)))


def rtf(binary: IO[bytes], request: Request, label: str) -> list[str]:
    from striprtf.striprtf import rtf_to_text

    text = limits.whole_text(binary, request.encoding, label)
    # The library would put each link's address after its words, and a bar after each cell of a table.
    text = re.sub(r"(\\fldinst\s*\{?\s*)HYPERLINK", r"\1", text)
    shown: str = rtf_to_text(re.sub(r"(?<!\\)\\(nest)?cell\b", r"\\par", text))  # type: ignore[no-untyped-call]
    # RTF spells an emoji as two halves.
    return shown.encode("utf-16", "surrogatepass").decode("utf-16", "replace").split("\n")
