"""The index's container: named flat columns, then a JSON footer that says where each one lies."""

import json
import mmap
import os
import struct
import zlib
from pathlib import Path
from typing import Any

#: The last byte is the layout's version. An index of another version is rebuilt, never migrated.
_MAGIC = b"ngramdb\x01"
_TRAILER = struct.Struct("<QI8s")
_SAMPLES = 64
_SAMPLE_BYTES = 1 << 15


def _checksum(descriptor: int, body: int, footer: bytes) -> int:
    """Covers the footer and evenly spread samples of the body: all of a body of up to 2 MB.

    They are read, not mapped, since the kernel would map megabytes around each one.
    """
    checksum = zlib.crc32(footer)
    for at in range(0, body, max(_SAMPLE_BYTES, body // _SAMPLES)):
        checksum = zlib.crc32(os.pread(descriptor, min(_SAMPLE_BYTES, body - at), at), checksum)
    return checksum


def read(path: Path) -> tuple[mmap.mmap, dict[str, Any]] | None:
    """The mapped file and its footer, or None when it is missing, foreign or damaged."""
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            body, checksum, magic = _TRAILER.unpack(data[-_TRAILER.size :])
            if magic != _MAGIC or body > len(data):
                return None
            footer = data[body : -_TRAILER.size]
            return (data, json.loads(footer)) if _checksum(file.fileno(), body, footer) == checksum else None
    except (FileNotFoundError, PermissionError, ValueError, struct.error):
        return None


def seal(path: Path, body: int, footer: dict[str, Any]) -> None:
    """Write the footer after the first `body` bytes, in place of any that is there."""
    encoded = json.dumps(footer).encode()
    with path.open("r+b") as file:
        file.truncate(body)
        file.seek(body)
        file.write(encoded + _TRAILER.pack(body, _checksum(file.fileno(), body, encoded), _MAGIC))
