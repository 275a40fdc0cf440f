"""In: a source's files. Out: blocks of its non-empty records in scratch space, in order."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT
from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs import archives, decoding, failures, formats
from ngramdb.ingest.inputs.failures import Failure
from ngramdb.ingest.inputs.listing import File
from ngramdb.ingest.inputs.request import Request
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.workers import Workers

#: Characters in a block, and bytes in the share of a plain file that one worker reads.
BLOCK = 4 << 20
SHARE = 24 << 20

_CHUNK = 1 << 20
_VISIBLE = r"[^\pZ\p{Cc}\p{Cf}]"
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
    has_counts: bool = False
    has_ngrams: bool = False  # its rows are n-grams with their counts, not records


@dataclass(frozen=True)
class Outcome:
    blocks: list[Block]
    units: set[str]  # those that the files got
    failures: list[Failure]


def is_shared_out(file: File, request: Request) -> bool:
    is_plain = not archives.is_packed(file.name) and formats.is_plain(file.name, request)
    return file.size > SHARE and is_plain and codecs.lookup(request.encoding).name == "utf-8"


def share_out(request: Request, file: File) -> list[Span]:
    """Cut a large plain file between records. One that cannot be cut is left whole, to be read or refused."""
    with suppress(NgramdbError, UnicodeError, OSError), file.fs.open(file.path, "rb") as binary:
        # Under a byte-order mark for UTF-16, the byte of a line feed can be half of any character.
        codecs.utf_8_decode(binary.read(4))
        binary.seek(0)
        unit, _ = formats.plain(decoding.chunks(binary, request.encoding), request.unit, request, file.label)
        unit = unit or ("line" if request.unit == "auto" else request.unit)
        cuts = [0]
        for at in range(SHARE, file.size, SHARE):
            binary.seek(at)
            if cut := _CUTS[unit].search(binary.read(min(_CHUNK, SHARE))):
                cuts.append(at + cut.end())
        return [Span(file, unit, start, stop) for start, stop in pairwise([*cuts, file.size])]
    return [Span(file, request.unit)]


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


def read_all(workers: Workers, tasks: Sequence[Reading]) -> list[tuple[list[Block], set[str]]]:
    """Each task's blocks and units. If files cannot be read, one error names them all."""
    outcomes = list(workers.map("read", partial(read, workers.scratch), tasks))
    failures.check([failure for outcome in outcomes for failure in outcome.failures])
    return [(outcome.blocks, outcome.units) for outcome in outcomes]


def read(scratch: Scratch, task: Reading) -> Outcome:
    outcome = Outcome([], set(), [])
    counted = _CountedBlocks(scratch, task.name)
    pages = chain.from_iterable(_span_text(span, task.request, outcome) for span in task.spans)
    continues = False
    for text in _cut(counted.taken_from(pages)):
        lines = pc.split_pattern(pa.array([text], TEXT), "\n").flatten()
        wanted = pc.match_substring_regex(lines, _VISIBLE).to_numpy(zero_copy_only=False)
        wanted[0] |= continues
        block = Block(f"{task.name}-{len(outcome.blocks)}", int(wanted.sum()) - continues, continues)
        continues = bool(wanted[-1])
        if wanted.any():
            scratch.put(block.name, pa.table({"record": lines.filter(wanted)}))
            outcome.blocks.append(block)
    outcome.blocks.extend(counted.blocks)
    return outcome


class _CountedBlocks:
    """Blocks of the rows that have counts. No row runs from one into the next."""

    def __init__(self, scratch: Scratch, name: str) -> None:
        self.blocks: list[Block] = []
        self._scratch, self._name = scratch, name
        self._held: list[pa.Table] = []
        self._size = 0

    def taken_from(self, pages: Iterable[str | pa.Table]) -> Iterator[str]:
        """The text among the pages."""
        for page in pages:
            if isinstance(page, str):
                yield page
                continue
            # A list's row can stand for many n-grams, so its blocks are smaller.
            most = BLOCK // 4 if "ngram" in page.column_names else BLOCK
            if self._held and (self._size >= most or page.schema != self._held[0].schema):
                self._write()
            self._held.append(page)
            self._size += page.nbytes
        if self._held:
            self._write()

    def _write(self) -> None:
        rows = pa.concat_tables(self._held)
        self._held, self._size = [], 0
        has_ngrams = "record" not in rows.column_names
        if not has_ngrams:
            rows = rows.filter(pc.match_substring_regex(rows["record"], _VISIBLE))
        if len(rows):
            name = f"{self._name}-counted-{len(self.blocks)}"
            self._scratch.put(name, rows)
            self.blocks.append(Block(name, len(rows), False, has_counts=True, has_ngrams=has_ngrams))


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


def _span_text(span: Span, request: Request, outcome: Outcome) -> Iterator[str | pa.Table]:
    """A span's text with one record on each line. What cannot be read is noted in the outcome."""
    file = span.file
    failed: list[Failure] = []
    label = file.label
    try:
        with file.fs.open(file.path, "rb") as binary:
            if span.stop is not None:
                binary.seek(span.start)
                binary = io.BufferedReader(_Limited(binary, span.stop - span.start))
            for member in archives.members(binary, file.name, file.label):
                label = member.label
                try:
                    unit, text = formats.records(member, span.unit, request)
                    outcome.units.update([unit] if unit else [])
                    yield from text
                except failures.OF_CONTENT as error:
                    failed.append(failures.of(error, label, request))
                    if archives.is_packed(file.name):
                        archives.verify(member.stream)
                yield "\n"
                label = file.label
    except (*failures.OF_CONTENT, *failures.OF_FILE) as error:
        # Damage garbles the text before a checksum shows it, so it stands in place of those failures.
        failed = [failures.of(error, label, request)]
    outcome.failures.extend(failed)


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
