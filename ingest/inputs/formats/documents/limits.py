"""What keeps a document from taking memory or disk without bound, and a parser from ending in a traceback."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from ngramdb.errors import NgramdbError, needs_extra
from ngramdb.ingest.inputs import decoding

#: Bytes in a file that is parsed whole, pictures and all.
MAX_FILE = 250_000_000
#: Bytes of markup in a document once it is unpacked, and characters of text that come out of it.
MAX_TEXT = 100_000_000


def too_large(label: str, limit: int) -> NgramdbError:
    return NgramdbError(
        f"{label} holds over {limit / 1e6:g} MB, the most for one document; "
        "split it, save it as plain text or CSV, or leave it out with --exclude"
    )


def whole_file(binary: IO[bytes], label: str) -> io.BytesIO:
    file = io.BytesIO()
    while data := binary.read(1 << 20):
        file.write(data)
        if file.tell() > MAX_FILE:
            raise too_large(label, MAX_FILE)
    file.seek(0)
    return file


def whole_text(binary: IO[bytes], encoding: str, label: str) -> str:
    text = decoding.take(decoding.chunks(binary, encoding), MAX_TEXT + 1)
    if len(text) > MAX_TEXT:
        raise too_large(label, MAX_TEXT)
    return text


class Allowance:
    """A small file can use one stored string, or one page, any number of times."""

    def __init__(self, label: str) -> None:
        self._label, self._left = label, MAX_TEXT

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise too_large(self._label, MAX_TEXT)


@contextmanager
def parsing(label: str, suffix: str) -> Iterator[None]:
    """Parsers raise errors of every kind for a malformed file."""
    try:
        yield
    except (NgramdbError, UnicodeError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:100] or type(error).__name__
        raise NgramdbError(
            f"cannot read {label} as {suffix[1:].upper()} ({cause}); if it is damaged or has a password, "
            "save it again; else give it its true suffix, or leave it out with --exclude"
        ) from error


@contextmanager
def needs_documents_extra(label: str) -> Iterator[None]:
    try:
        with needs_extra("documents"):
            yield
    except NgramdbError as error:
        raise NgramdbError(f"cannot read {label}: {error}") from error
