"""Mailboxes and single messages: what each writer wrote, without headers, attachments or quoted replies."""

import email
import email.policy
import re
from collections.abc import Iterator
from functools import partial
from typing import IO

import webencodings

from ngramdb.ingest.inputs import decoding, units
from ngramdb.ingest.inputs.formats.documents import limits, markup
from ngramdb.ingest.inputs.request import Request

#: It ends with a time, which tells it from a sentence that starts with "From".
_SEPARATOR = re.compile(rb"(\xef\xbb\xbf)?From \S+ .*\d:\d\d")
_QUOTED = re.compile(r"^(?:.*:\n+)?>.*(?:\n>.*)*", re.MULTILINE)  # with the line that says who wrote it
_SIGNATURE = re.compile(r"^(-- |-+ ?Original Message ?-+)$", re.MULTILINE)


def mailbox(binary: IO[bytes], request: Request, label: str) -> Iterator[str]:
    """A message at a time, so a mailbox can be of any size."""
    held = bytearray()
    for line in iter(partial(binary.readline, 1 << 20), b""):
        if _SEPARATOR.match(line):
            yield from _paragraphs(bytes(held), request)
            held.clear()
        else:
            held += line[1:] if line.startswith(b">From ") else line
            if len(held) > limits.MAX_FILE:
                raise limits.too_large(f"a message in {label}", limits.MAX_FILE)
    yield from _paragraphs(bytes(held), request)


def message(binary: IO[bytes], request: Request, label: str) -> list[str]:
    return _paragraphs(limits.whole_file(binary, label).getvalue(), request)


def _paragraphs(data: bytes, request: Request) -> list[str]:
    body = email.message_from_bytes(data, policy=email.policy.default).get_body(("plain", "html"))
    content = body.get_payload(decode=True) if body is not None else None
    if body is None or not isinstance(content, bytes):
        return []
    # One message with a wrong charset is no reason to refuse a mailbox of thousands.
    declared = webencodings.lookup(body.get_content_charset(""))
    encoding = declared.codec_info.name if declared else request.encoding
    text = "".join(decoding.decode([content], encoding, "replace")).replace("\r\n", "\n")
    if body.get_content_subtype() == "html":
        return markup.html_paragraphs(text, "blockquote")
    text = _QUOTED.sub("", _SIGNATURE.split(text)[0])
    _, records = units.records(iter([text]), "line" if request.unit == "line" else "paragraph")
    return "".join(records).split("\n")
