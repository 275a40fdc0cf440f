"""Finding the index that matches a store as it is now."""

from contextlib import suppress
from pathlib import Path

from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp, copy_access
from ngramdb.index.file import Damaged, IndexFile, seal
from ngramdb.index.index import Index
from ngramdb.index.model_file import is_model, open_model


def find(files: Files, stamp: Stamp) -> Index | None:
    if is_model(files.store):
        return _model(files.store, stamp)
    # A writer renames next_index to index, so looking in this order cannot miss it.
    for path in (files.next_index, files.index):
        if index := _matching(path, stamp):
            follow_access(files, path)
            return index
    return _matching(files.cached_index, stamp)


def _model(path: Path, stamp: Stamp) -> Index | None:
    """A model file is its own index."""
    try:
        model = open_model(path)
    except NgramdbError:
        return None
    model.footer["stamp"] = stamp
    return model


def follow_access(files: Files, cache: Path) -> None:
    """A cache tells as much as its store, so it follows a chmod of the store where it may."""
    with suppress(OSError):
        if cache.stat().st_mode != files.store.stat().st_mode:
            copy_access(files.store, cache)


def _matching(path: Path, stamp: Stamp) -> Index | None:
    try:
        file = IndexFile(path)
        return Index(file) if file.footer.get("stamp") == stamp else None
    except (Damaged, OSError, ValueError, LookupError, TypeError):  # missing, unreadable, or not ours
        return None


def bind(path: Path, index: Index, stamp: Stamp) -> None:
    """Record in the index at `path` which state of the store it was made from."""
    index.footer["stamp"] = stamp
    seal(path, index.footer)
