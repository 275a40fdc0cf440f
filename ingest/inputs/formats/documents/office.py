"""DOCX, EPUB and XLSX, each of which is a zip of XML files."""

import posixpath
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO, Any
from urllib.parse import unquote
from xml.etree.ElementTree import ParseError

from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs.formats.documents import limits, markup
from ngramdb.ingest.inputs.request import Request

_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".emf", ".wmf", ".ttf", ".otf", ".mp3", ".mp4")
_EXCEL_ROWS = 1 << 20


def docx(binary: IO[bytes], request: Request, label: str) -> list[str]:
    with limits.needs_documents_extra(label):
        import mammoth

    converted = mammoth.convert_to_html(
        _checked(binary, label),
        convert_image=lambda _: [],
        include_embedded_style_map=False,
        external_file_access=False,
    )
    return markup.html_paragraphs(converted.value)


def epub(binary: IO[bytes], request: Request, label: str) -> Iterator[str]:
    """The chapters, in reading order."""
    with limits.needs_documents_extra(label):
        from defusedxml.ElementTree import fromstring

    with zipfile.ZipFile(_checked(binary, label)) as book:
        path = fromstring(book.read("META-INF/container.xml")).find(".//{*}rootfile").get("full-path")
        package = fromstring(book.read(path))
        items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
        spine = [items[each.get("idref")] for each in package.iterfind(".//{*}itemref")]
        links = (
            item.get("href")
            for item in spine
            if "html" in item.get("media-type", "html") and "nav" not in item.get("properties", "").split()
        )
        names = (posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(link))) for link in links)
        for name in dict.fromkeys(names):
            try:
                with book.open(name) as chapter:
                    text = limits.whole_text(chapter, "utf-8", label)
            except UnicodeError:
                raise NgramdbError(
                    f"the chapters of {label} are not text, as in a book with DRM; "
                    "leave it out with --exclude"
                ) from None
            yield from markup.html_paragraphs(text)


def sheets(binary: IO[bytes], label: str) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """The title and the rows of each sheet that is not hidden. A formula gives its last value."""
    with limits.needs_documents_extra(label):
        import openpyxl

    allowance = limits.Allowance(label)

    def rows(sheet: Any) -> Iterator[list[str]]:
        with limits.parsing(label, ".xlsx"):
            sheet.reset_dimensions()  # or each row is padded to the width that the file claims
            for values in islice(sheet.iter_rows(values_only=True), _EXCEL_ROWS):
                row = ["" if value is None else str(value) for value in values]
                allowance.spend(len(row) + sum(map(len, row)))
                while row and not row[-1]:
                    row.pop()
                yield row

    # It warns of each feature that it could not save again, and nothing is saved here.
    warnings.filterwarnings("ignore", module="openpyxl")
    with limits.parsing(label, ".xlsx"):
        book = openpyxl.load_workbook(
            _checked(binary, label), read_only=True, data_only=True, keep_links=False
        )
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield sheet.title, rows(sheet)


def _checked(binary: IO[bytes], label: str) -> IO[bytes]:
    """The zip, unless it unpacks to too much or defines XML entities, which can nest to any size."""
    with limits.needs_documents_extra(label):
        from defusedxml.ElementTree import iterparse

    file = limits.whole_file(binary, label)
    with zipfile.ZipFile(file) as package:
        parts = package.infolist()  # zipfile reads no more of a part than its stated size
        if (
            sum(part.file_size for part in parts if not part.filename.lower().endswith(_MEDIA))
            > limits.MAX_TEXT
        ):
            raise limits.too_large(label, limits.MAX_TEXT)
        if sum(part.file_size for part in parts) > limits.MAX_TEXT + limits.MAX_FILE:
            raise limits.too_large(label, limits.MAX_FILE)
        for part in parts:
            if part.filename.endswith((".xml", ".rels")):
                with package.open(part) as xml, suppress(ParseError):
                    next(iterparse(xml, ["start"]), None)  # entities are defined before the first element
    file.seek(0)
    return file
