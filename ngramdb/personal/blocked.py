"""The blocked words, patterns and phrases, a line each, in a file that the store's readers can read.

A change renames a new file into place, so a reader needs no lock and no right to write.
"""

import os
import stat
import time
from collections.abc import Iterable, Set
from contextlib import suppress

from ngramdb.errors import NgramdbError
from ngramdb.files import Files, copy_access, sync


def read(files: Files) -> set[str]:
    """A list that cannot be read is an error, as going on would offer what it blocks."""
    try:
        return set(files.blocked.read_text("utf-8").split("\n")) - {""}
    except (FileNotFoundError, NotADirectoryError):
        return set()
    except (OSError, UnicodeError) as error:
        raise NgramdbError(
            f"cannot read the blocked words in {files.blocked} ({error}); "
            "give it the store's permissions, or move it away to block nothing"
        ) from error


def check_may_change(files: Files) -> None:
    if not (_owns_store(files) or os.access(files.store, os.W_OK)):
        raise NgramdbError(
            f"blocked words bind every reader of {files.store}, so only an account that can write it may "
            "change them; ask its owner, or name a list of your own under filter-lists in ngramdb.toml"
        )


def change(files: Files, *, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
    from filelock import FileLock

    draft = files.blocked.with_name(f".{files.blocked.name}.next")
    try:
        with FileLock(f"{draft}.lock", timeout=30, mode=0o666):
            words = read(files).union(add).difference(remove)
            draft.unlink(missing_ok=True)
            try:
                draft.touch(0o600, exist_ok=False)
                draft.write_text("".join(f"{word}\n" for word in sorted(words)), "utf-8")
                # The kernel's own clock for files is too coarse for readers to see each write by.
                os.utime(draft, ns=(time.time_ns(),) * 2)
                sync(draft)
                copy_access(files.store, draft)
                draft.replace(files.blocked)
            finally:
                draft.unlink(missing_ok=True)
        sync(files.blocked.parent)
    except OSError as error:
        raise NgramdbError(
            f"cannot write {files.blocked} ({error}); check its folder's permissions and free space"
        ) from error


def share(files: Files, words: Set[str]) -> None:
    """See that the list holds these words, and is as readable as the store now is.

    Reading does this in passing, so only the store's owner tries, and a failure stops nothing.
    """
    with suppress(OSError, NgramdbError):
        if not (words or files.blocked.exists()) or not _owns_store(files):
            return
        if not words <= read(files):
            change(files, add=words)
        store, listed = files.store.stat(), files.blocked.lstat()
        if stat.S_ISREG(listed.st_mode) and (listed.st_mode, listed.st_gid) != (store.st_mode, store.st_gid):
            copy_access(files.store, files.blocked)


def _owns_store(files: Files) -> bool:
    return os.geteuid() in (0, files.store.stat().st_uid)
