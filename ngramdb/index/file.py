"""The index's container: a body of columns, then a JSON footer that says where each one lies.

The footer holds a checksum of the whole body, and is followed by a checksum of its own.
"""

import json
import mmap
import os
import struct
import time
import weakref
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from ngramdb.files import user_cache

#: The last byte is the layout's version. An index of another version is rebuilt, never migrated.
#: Model files share the layout, and cannot be rebuilt: see `model_file` before you change it.
_MAGIC = b"ngramdb\x02"
_TRAILER = struct.Struct("<QI8s")
_READ = 1 << 20
#: A smaller body is verified at each opening, which takes about a millisecond.
_REMEMBERED = 8 << 20
#: Two writes within one tick of the file system's clock leave the same time on a file.
_TICK_NS = 2_000_000_000


class Damaged(Exception):
    """The file is not an index of this version as it was written."""


class IndexFile:
    """An index that has been verified, open and mapped."""

    def __init__(self, path: Path, magic: bytes = _MAGIC) -> None:
        self.path = path
        self.descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        weakref.finalize(self, os.close, self.descriptor).atexit = False
        self.footer = _footer(self.descriptor, magic)
        #: The file as it was when last verified.
        self.status = os.fstat(self.descriptor)
        self._verified = ""

    def map(self) -> mmap.mmap:
        if not self.is_intact():
            raise Damaged
        return mmap.mmap(self.descriptor, self.footer["body"], access=mmap.ACCESS_READ)

    def is_intact(self) -> bool:
        """Whether the body is as it was written. It is read once for each state of the file, and the verdict
        on a large one is kept in the user's cache, so that the next process starts at once."""
        status = self.status = os.fstat(self.descriptor)
        checksum = self.footer["checksum"]
        identity = f"{status.st_dev} {status.st_ino} {status.st_size} {status.st_ctime_ns} {checksum}"
        if identity == self._verified:
            return True
        note = user_cache() / f"{zlib.crc32(os.fsencode(self.path)):08x}.verified"
        is_large = self.footer["body"] > _REMEMBERED
        with suppress(OSError):
            if is_large and note.read_bytes() == identity.encode():
                self._verified = identity
                return True
        # A time with no fraction of a second is from a coarse clock.
        tick = _TICK_NS // 100 if status.st_ctime_ns % 10**9 else _TICK_NS
        is_settled = time.time_ns() > status.st_ctime_ns + tick
        if body_checksum(self.descriptor, self.footer["body"]) != checksum:
            return False
        if is_settled:
            self._verified = identity
            if is_large:
                with suppress(OSError):
                    note.parent.mkdir(0o700, parents=True, exist_ok=True)
                    note.write_text(identity)
        return True


def _footer(descriptor: int, expected: bytes) -> dict[str, Any]:
    end = os.fstat(descriptor).st_size - _TRAILER.size
    if end < 0:
        raise Damaged
    body, checksum, magic = _TRAILER.unpack(os.pread(descriptor, _TRAILER.size, end).ljust(_TRAILER.size))
    if magic != expected or not 0 < end - body < _READ:
        raise Damaged
    encoded = os.pread(descriptor, end - body, body)
    if zlib.crc32(encoded) != checksum:
        raise Damaged
    footer: dict[str, Any] = json.loads(encoded)
    return footer | {"body": body}


def body_checksum(descriptor: int, size: int) -> str:
    """The file is read, not mapped: that takes no memory, and a file that is cut short cannot fault."""
    import xxhash

    digest = xxhash.xxh3_64()
    for at in range(0, size, _READ):
        digest.update(os.pread(descriptor, min(_READ, size - at), at))
    return digest.hexdigest()


def seal(path: Path, footer: dict[str, Any], magic: bytes = _MAGIC) -> None:
    """Write the footer after the body, in place of any that is there."""
    encoded = json.dumps(footer).encode()
    with path.open("r+b") as file:
        file.seek(footer["body"])
        file.write(encoded + _TRAILER.pack(footer["body"], zlib.crc32(encoded), magic))
        file.truncate()
