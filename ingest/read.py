"""In: a source's files. Out: blocks of its non-empty records in scratch space, in order."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT
from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs import archives, tabular, units
from ngramdb.ingest.inputs.listing import File
from ngramdb.ingest.inputs.request import Request
from ngramdb.jobs.scratch import Scratch

#: Characters in a block, and bytes in the share of a plain file that one worker reads.
BLOCK = 4 << 20
SHARE = 24 << 20

_CHUNK = 1 << 20
#: zipfile raises RuntimeError for a member that is encrypted, or packed by a method that it lacks.
_READ_ERRORS = (OSError, RuntimeError, *archives.DAMAGE_ERRORS)
_CUTS = {"line": re.compile(rb"\n"), "paragraph": re.compile(rb"\n[ \t\r]*\n")}


@dataclass(frozen=True)
class Span:
    """A whole file, or a range of a plain one that starts and stops between records."""

    file: File
    unit: str
    start: int = 0
    stop: int | None = None


@dataclass(frozen=True)
class Reading:
    """One worker's task."""

    name: str
    request: Request
    spans: list[Span]


@dataclass(frozen=True)
class Block:
    name: str
    records: int  # that start in it
    continues: bool  # its first line is the rest of the record that the block before left open


def is_shared_out(file: File, request: Request) -> bool:
    plain = not (archives.is_packed(file.path) or tabular.kind(file.path, request.field))
    return file.size > SHARE and plain and codecs.lookup(request.encoding).name == "utf-8"


def share_out(request: Request, file: File) -> list[Span]:
    """Cut a large plain file between records."""
    with _translate_errors(file.label, request), file.fs.open(file.path, "rb") as binary:
        head = binary.read(4 * units.HEAD).decode(errors="ignore")
        unit = _unit(request.unit, io.StringIO(head, newline=None).read(units.HEAD))
        cuts = [0]
        for at in range(SHARE, file.size, SHARE):
            binary.seek(at)
            if cut := _CUTS[unit].search(binary.read(min(_CHUNK, SHARE))):
                cuts.append(at + cut.end())
    return [Span(file, unit, start, stop) for start, stop in pairwise([*cuts, file.size])]


def batches(spans: Iterable[Span]) -> Iterator[list[Span]]:
    """Group small files, so that each worker's task is worth its cost."""
    batch, size = [], 0
    for span in spans:
        batch.append(span)
        size += (span.stop or span.file.size) - span.start
        if size >= BLOCK:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def read(scratch: Scratch, task: Reading) -> tuple[list[Block], set[str]]:
    """The blocks written, and the units that the files got."""
    seen: set[str] = set()
    blocks: list[Block] = []
    continues = False
    for text in _cut(chain.from_iterable(_span_text(span, task.request, seen) for span in task.spans)):
        lines = pc.split_pattern(pa.array([text], TEXT), "\n").flatten()
        wanted = pc.match_substring_regex(lines, r"[^\pZ\p{Cc}\p{Cf}]").to_numpy(zero_copy_only=False)
        wanted[0] |= continues
        block = Block(f"{task.name}-{len(blocks)}", int(wanted.sum()) - continues, continues)
        continues = bool(wanted[-1])
        if wanted.any():
            scratch.put(block.name, pa.table({"record": lines.filter(wanted)}))
            blocks.append(block)
    return blocks, seen


def _cut(chunks: Iterable[str]) -> Iterator[str]:
    """Blocks that end with a line where they can, else with a word."""
    held: list[str] = []
    size = 0
    for chunk in chunks:
        held.append(chunk)
        size += len(chunk)
        while size >= BLOCK:
            text = "".join(held)
            at = (
                text.rfind("\n", 0, BLOCK) + 1
                or max(text.rfind(gap, 0, BLOCK) for gap in " \t\xa0") + 1
                or BLOCK
            )
            yield text[:at]
            held, size = [text[at:]], len(text) - at
    yield "".join(held)


def _span_text(span: Span, request: Request, seen: set[str]) -> Iterator[str]:
    """A span's text with one record on each line."""
    file = span.file
    with _translate_errors(file.label, request), file.fs.open(file.path, "rb") as binary:
        if span.stop is not None:
            binary.seek(span.start)
            binary = io.BufferedReader(_Limited(binary, span.stop - span.start))
        members = archives.members(binary, file.path, file.label)
        for member in members:
            try:
                yield from _member_text(member, span.unit, request, seen)
            except NgramdbError as error:
                # Damage garbles the text before a checksum shows it, and calls for another remedy.
                if archives.is_packed(file.path) and not isinstance(error.__cause__, _READ_ERRORS):
                    for each in chain([member], members):
                        archives.verify(each.stream)
                raise


def _member_text(member: archives.Member, unit: str, request: Request, seen: set[str]) -> Iterator[str]:
    with _translate_errors(member.label, request):
        if kind := tabular.kind(member.name, request.field):
            seen.add("row")
            yield from tabular.records(member.stream, kind, member.label, request)
        else:
            yield from _plain_text(member.stream, unit, request.encoding, seen)
        yield "\n"


def _plain_text(binary: IO[bytes], unit: str, encoding: str, seen: set[str]) -> Iterator[str]:
    text = io.TextIOWrapper(binary, encoding)
    head = units.opening(text.read(units.HEAD))
    unit = _unit(unit, head)
    if head.strip():
        seen.add(unit)
    chunks = chain([head], iter(partial(text.read, _CHUNK), ""))
    yield from units.unwrap(chunks) if unit == "paragraph" else chunks


def _unit(unit: str, head: str) -> str:
    return units.detect(head) if unit == "auto" else unit


@contextmanager
def _translate_errors(label: str, request: Request) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise NgramdbError(
            f"{label} is not {request.encoding} text; leave it out with --exclude, and if it is text, "
            "ingest it by itself with --encoding windows-1252, --encoding utf-16 or the like"
        ) from error
    except (*_READ_ERRORS, pa.ArrowInvalid) as error:
        cause = " ".join(str(getattr(error, "strerror", None) or error).split())
        # bz2 reports damage as an OSError with no number.
        if isinstance(error, archives.DAMAGE_ERRORS) or cause == "Invalid data stream":
            raise NgramdbError(
                f"cannot read {label}, which is damaged or cut short ({cause}); "
                "download or pack it again, or leave it out with --exclude"
            ) from error
        raise NgramdbError(
            f"cannot read {label} ({cause}); mend it, or leave it out with --exclude"
        ) from error


class _Limited(io.RawIOBase):
    """The next `size` bytes of a file."""

    def __init__(self, file: IO[bytes], size: int) -> None:
        self._file, self._left = file, size

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read(min(len(buffer), self._left))
        buffer[: len(data)] = data
        self._left -= len(data)
        return len(data)
