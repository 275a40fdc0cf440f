"""SubRip, WebVTT and SubStation Alpha."""

import re
from collections.abc import Iterator
from typing import IO

from ngramdb.ingest.inputs import cleaning
from ngramdb.ingest.inputs.formats.documents import limits
from ngramdb.ingest.inputs.request import Request

#: From a cue's times to the blank line after it.
_WEBVTT_CUE = re.compile(r"^[\d:.]+[ \t]+-->.*(?:\n.+)*", re.MULTILINE)
_TIME_TAG = re.compile(r"<[\d:.]+>")


def cues(binary: IO[bytes], request: Request, label: str) -> Iterator[str]:
    import pysubs2

    text = limits.whole_text(binary, request.encoding, label)
    if text.startswith("WEBVTT"):  # the library would take notes, styles and cues' names for text
        text = "\n\n".join(["WEBVTT", *_WEBVTT_CUE.findall(_TIME_TAG.sub("", text))])
    if text.strip():
        for event in pysubs2.SSAFile.from_string(text).events:
            if event.is_text:
                yield cleaning.without_markup(event.plaintext)
