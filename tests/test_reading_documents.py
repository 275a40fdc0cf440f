"""Documents give the text that their reader sees, open nothing else, and cannot grow without bound."""

import io
import socket
import sys
import zipfile
from email.message import EmailMessage

import openpyxl
import pytest

from ngramdb import NgramdbError
from ngramdb.ingest.inputs.formats.documents import limits
from tests.test_reading import of, tables, unit
from tests.test_reading_tables import read

TEXTS = ["A slow start", "Tea & cake at the café.", "It was late, so we left."]
WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"

HTML = """<!DOCTYPE html><html><head><title>Site</title><style>p { color: red }</style>
<script>if (a < b) document.write("<p>no</p>")</script></head><body><!-- no --><h1>A slow start</h1>
<p>Tea &amp; <a href="https://example.org/cake">ca<b>ke</b></a>
at the caf&eacute;.<svg><svg></svg><text>no</text></svg><li>It was late, so we left."""
MARKDOWN = """---
title: no
---
# A *slow* start

Tea & [cake](https://example.org/cake)
at the **café**.![no](a.png)

```python
no = 1
```

- It was `late`, so we left.
"""
RTF = r"""{\rtf1\ansi\ansicpg1252{\fonttbl{\f0\fswiss\fcharset0 Helvetica;}}{\colortbl;\red0\green0\blue0;}
\f0\fs24 A {\b slow} start\par
Tea & {\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{cake}}} at the caf\'e9.\cell
It was late, so we left.\par}"""
SRT = """1
00:00:01,000 --> 00:00:02,000
{\\an8}<i>A slow start</i>

2
00:00:03,000 --> 00:00:04,000
Tea & cake
at the café.

3
00:00:05,000 --> 00:00:06,000
<font color="red">It was late, so we left.</font>
"""
VTT = """WEBVTT - no

intro
00:01.000 --> 00:02.000 align:start
<v Ann>A slow start

NOTE no

second cue
00:03.000 --> 00:04.000
Tea &amp; cake<00:00:03.500><c> at the café.</c>

00:05.000 --> 00:06.000
It was late, so we left.
"""


def mailbox():
    first, second = EmailMessage(), EmailMessage()
    first["Subject"] = second["Subject"] = "no"
    body = "A slow start\n\nTea & cake\nat the café.\n\nOn Monday, Ann wrote:\n> no\n> no\n\n-- \nno\n"
    first.set_content(body, charset="iso-8859-1", cte="quoted-printable")
    first.add_alternative("<p>no</p>", subtype="html")
    first.add_attachment("no", filename="a.txt")
    second.set_content(f"<p>{TEXTS[2]}</p><blockquote>no</blockquote>", subtype="html", cte="base64")
    return b"".join(b"From a@b.org Mon Jan  4 05:00:00 2027\n%s\n" % bytes(each) for each in (first, second))


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return packed.getvalue()


def docx(paragraphs, doctype=""):
    runs = (f"<w:r><w:t>{text[:3]}</w:t></w:r><w:r><w:t>{text[3:]}</w:t></w:r>" for text in paragraphs)
    body = "".join(f"<w:p>{each}</w:p>" for each in runs).replace("& ", "&amp; ")
    document = f'{doctype}<w:document xmlns:w="{WORD}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document})


def epub(chapters):
    names = [f"part {len(chapters) - at}.xhtml" for at in range(len(chapters))]
    items = "".join(f'<item id="{at}" href="{name.replace(" ", "%20")}"/>' for at, name in enumerate(names))
    spine = "".join(f'<itemref idref="{at}"/>' for at in [*range(len(names)), 0])
    return zipped(
        {
            "META-INF/container.xml": '<container xmlns="c"><rootfile full-path="book/a.opf"/></container>',
            "book/a.opf": f'<package xmlns="p"><manifest>{items}</manifest><spine>{spine}</spine></package>',
            **{f"book/{name}": chapter for name, chapter in zip(names, chapters, strict=True)},
        }
    )


def pdf(*pages):
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    file = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}), PdfPages(file) as document:
        for lines in pages:
            figure = Figure()
            for at, line in enumerate(lines):
                figure.text(0.1, 0.9 - at / 10, line)
            document.savefig(figure)
    return file.getvalue()


def xlsx(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


DOCUMENTS = {
    "html": lambda: HTML,
    "md": lambda: MARKDOWN,
    "rtf": lambda: RTF,
    "srt": lambda: SRT.replace("\n", "\r\n").encode("utf-16"),
    "vtt": lambda: VTT,
    "mbox": mailbox,
    "docx": lambda: docx(TEXTS),
    "epub": lambda: epub([f"<p>{text}</p>" for text in TEXTS]),
    "pdf": lambda: pdf([*TEXTS[:2], "It was late, so we le-", "1"], ["ft.", "2"]),
    "xlsx": lambda: xlsx([["My export"], [], ["id", "remark", "stars"], *enumerate(TEXTS)]),
}


@pytest.mark.parametrize("kind", DOCUMENTS)
def test_the_text_alone(kind):
    assert read(DOCUMENTS[kind](), kind) == TEXTS


def test_documents_in_an_archive_are_counted_and_stripped():
    store = of(zipped({"a.HTML": HTML, "b.docx": docx(TEXTS)}), "both.zip", strip="^A slow ")
    assert unit(store) == "paragraph"
    assert tables(store) == tables(of("\n".join(["start", *TEXTS[1:]] * 2)))


def test_field_chooses_among_sheets():
    book = xlsx([["year", "total"], [2026, 3]], [["name", "said"], *(["Ann Lee", text] for text in TEXTS)])
    assert read(book, "xlsx", field="said") == TEXTS
    with pytest.raises(NgramdbError, match="no text column 'body'"):
        read(book, "xlsx", field="body")


@pytest.mark.parametrize(
    ("kind", "module"),
    [("docx", "mammoth"), ("pdf", "pypdf"), ("epub", "defusedxml.ElementTree"), ("xlsx", "openpyxl")],
)
def test_without_the_extra_the_error_names_it(monkeypatch, kind, module):
    content = DOCUMENTS[kind]()
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(NgramdbError, match=r"the file.*\[documents\]"):
        read(content, kind)


@pytest.mark.parametrize("kind", ["docx", "pdf", "epub", "xlsx", "srt"])
def test_a_file_that_is_not_what_its_suffix_says_is_refused(kind):
    with pytest.raises(NgramdbError, match=f"cannot read the file as {kind.upper()}") as caught:
        read("Just some words.", kind)
    assert "--encoding" not in str(caught.value)


def test_a_scan_is_refused():
    with pytest.raises(NgramdbError, match="OCR"):
        read(pdf([]), "pdf")


def test_nothing_that_a_document_links_to_is_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        page = f'<!DOCTYPE html SYSTEM "{url}"><link href="{url}"><img src="{url}"><p>a b'
        assert read(page, "html") == read(epub([page]), "epub") == ["a b"]
        assert read(f"![]({url})a b", "md") == ["a b"]
        assert read(docx(["one two"], f'<!DOCTYPE d SYSTEM "{url}">'), "docx") == ["one two"]
        with pytest.raises(NgramdbError, match="EntitiesForbidden"):
            read(docx(["one&far;"], f'<!DOCTYPE d [<!ENTITY far SYSTEM "{url}">]>'), "docx")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_entities_are_not_expanded():
    with pytest.raises(NgramdbError, match="EntitiesForbidden"):
        read(docx(["one&b;"], '<!DOCTYPE d [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>'), "docx")


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        ("html", lambda: "a b " * 50_000),
        ("docx", lambda: docx(["a b " * 50_000])),
        ("epub", lambda: epub(["a b " * 50_000])),
        ("xlsx", lambda: xlsx([{"A": "a b", "XFD": 1}] * 10)),
    ],
)
def test_a_document_has_a_limit(monkeypatch, kind, make):
    monkeypatch.setattr(limits, "MAX_TEXT", 100_000)
    with pytest.raises(NgramdbError, match=r"holds over 0\.1 MB"):
        read(make(), kind)
