"""The token that the service makes at launch, and the file that only its owner can read it from."""

import fcntl
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from ngramdb.files import Files


@contextmanager
def launch_token(files: Files) -> Iterator[tuple[str, Path | None]]:
    """Yields the token, and its file: beside the store, else in the user's cache, else none.

    Each service holds a shared lock on the file while it runs. A launch that finds no lock makes a new
    token. One that finds a lock takes the token that is there, so the file is right for both services.
    """
    fresh = secrets.token_hex(24)
    for path in (files.token, files.cached_index.with_suffix(".token")):
        try:
            file, token = _join(path, fresh)
        except OSError:
            continue
        with file:
            yield token, path
        return
    yield fresh, None


def _join(path: Path, fresh: str) -> tuple[TextIO, str]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):
        status = path.lstat()
        if status.st_uid == os.geteuid() and not _is_private(status):
            path.unlink()  # a chmod would not do, as another account may have it open already
    file = os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "r+")
    try:
        if not _is_private(os.fstat(file.fileno())):
            raise PermissionError
        with suppress(BlockingIOError):
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            file.truncate()
            print(fresh, file=file, flush=True)
        fcntl.flock(file, fcntl.LOCK_SH)
        file.seek(0)
        if not (token := file.read().strip()):
            raise FileNotFoundError
    except OSError:
        file.close()
        raise
    return file, token


def _is_private(status: os.stat_result) -> bool:
    return status.st_uid == os.geteuid() and status.st_mode == stat.S_IFREG | 0o600
