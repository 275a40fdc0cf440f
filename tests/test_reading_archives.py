"""Archives give each text member once, and a damaged one is refused by name."""

import bz2
import gzip
import io
import lzma
import tarfile
import warnings
import zipfile
from pathlib import Path

import pytest

from ngramdb import NgramdbError
from ngramdb.config import Config
from ngramdb.files import Files
from ngramdb.ingest import read, sources
from ngramdb.ingest.inputs import failures
from ngramdb.jobs.scratch import Scratch
from tests.test_reading import zstd

MEMBERS = [("a.txt", "one"), ("b.txt", "two"), ("c.txt", "three")]
WORDS = ["one", "three", "two"]


def tar_of(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as tar:
        for name, text in members:
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def zip_of(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, text in members:
            archive.writestr(zipfile.ZipInfo(name), text)
    return packed.getvalue()


def flipped(data, at, bit=1):
    damaged = bytearray(data)
    damaged[at] ^= bit
    return bytes(damaged)


def records(name, data):
    """What the read stage makes of a file. A whole ingest would be too slow for hundreds of them."""
    Path(name).write_bytes(data)
    store, scratch = Files("s.duckdb"), Scratch(Path.cwd())
    (request,) = sources.requests([name], None, {}, Config(), store, [])
    spans = [read.Span(file, "line") for file in sources.list_files(request, store, scratch)]
    outcome = read.read(scratch, read.Reading("text", request, spans))
    failures.check(outcome.failures)
    blocks = outcome.blocks
    return sorted(record for block in blocks for record in scratch.get(block.name)["record"].to_pylist())


def with_long_window(data):
    """As `zstd --long=31` writes what it reads from a pipe."""
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return compressor.compress(data) + compressor.flush()


WHOLE = {
    "a.tbz2": bz2.compress(tar_of(MEMBERS)),
    "a.txz": lzma.compress(tar_of(MEMBERS)),
    "a.tzst": zstd.compress(tar_of(MEMBERS)),
    "long.txt.zst": with_long_window(b"one\ntwo\nthree"),
    "A.TAR.GZ": gzip.compress(tar_of(MEMBERS)),
    "A.TGZ": gzip.compress(tar_of(MEMBERS)),
    "A.ZIP": zip_of(MEMBERS),
    "appended.tar": tar_of(MEMBERS[:1]) + tar_of(MEMBERS[1:]),
    "one name.zip": zip_of([("a.txt", text) for _, text in MEMBERS]),
    "upward.tar": tar_of([("../a.txt", "one"), ("./b.txt", "two"), ("/c.txt", "three"), ("../.d", "no")]),
    "windows.zip": zip_of([*MEMBERS, ("c\\.git\\config", "no"), ("c\\", "")]),
    "long names.tar": tar_of([("é" * 200 + name, text) for name, text in MEMBERS]),
}


@pytest.mark.parametrize("name", WHOLE)
def test_each_text_member_is_read_once_and_no_hidden_one(name):
    assert records(name, WHOLE[name]) == WORDS


STORED = gzip.compress(tar_of(MEMBERS), compresslevel=0)
DAMAGED = {
    "cut in a header.tar": tar_of(MEMBERS)[:1100],
    "cut between members.tar": tar_of(MEMBERS)[:2048],
    "cut in a member.tar": tar_of(MEMBERS)[:1537],
    "flipped header.tar": flipped(tar_of(MEMBERS), 1024),
    "zeroed header.tar": tar_of(MEMBERS)[:1024] + bytes(512) + tar_of(MEMBERS)[1536:],
    "wrong word.tar.gz": flipped(STORED, STORED.index(b"two")),
    "wrong word.tgz": flipped(STORED, STORED.index(b"two")),
    "not utf-8.tar.gz": flipped(STORED, STORED.index(b"two"), 0x80),
    "not utf-8.txt.gz": flipped(gzip.compress(b"word\n" * 500_000, compresslevel=0), 100, 0x80),
    "flipped.txt.bz2": flipped(bz2.compress(b"one two three"), 25),
    "cut.zip": zip_of(MEMBERS)[:-30],
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_damaged_archive_is_refused_by_name(name):
    with pytest.raises(NgramdbError, match=f"{name}, which is damaged.*download or pack it again") as caught:
        records(name, DAMAGED[name])
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("bit", [0x01, 0x40, 0x80])
def test_no_flipped_bit_in_a_zip_changes_the_text_in_silence(bit):
    whole = zip_of(MEMBERS)
    for at in range(len(whole)):
        try:
            assert records("a.zip", flipped(whole, at, bit)) == WORDS, at
        except NgramdbError as error:
            assert "a.zip" in str(error) and "--encoding" not in str(error), at
