"""In: PATH arguments and the config. Out: named sources, each with its files and its options."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any

from fsspec.utils import infer_compression

from ngramdb.config import FILENAME, SOURCE_KEYS, Config
from ngramdb.database.catalogue import Source
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.files import Files
from ngramdb.ingest.inputs import objects
from ngramdb.ingest.inputs.listing import File, existing, list_files, shown
from ngramdb.ingest.inputs.request import TEXTS, Request, Texts
from ngramdb.jobs.urls import STDIN, is_url, located
from ngramdb.permissions import Readers

__all__ = ["STDIN", "File", "Request", "described", "list_files", "readers", "requests", "shown"]

#: What the catalogue records as the path of `texts`.
_IN_MEMORY = "<texts>"


def requests(
    paths: Sequence[str],
    name: str | None,
    options: Mapping[str, Any],
    config: Config,
    files: Files,
    stored: Sequence[Source],
) -> list[Request]:
    """The sources to ingest. One whose name happens to be taken by another is refused."""
    entries = {
        key: {**entry, "path": located(entry["path"], config.folder)} for key, entry in config.sources.items()
    }

    def request(name: str, paths: Sequence[str], entry: Mapping[str, Any]) -> Request:
        chosen = {**config.settings, **entry, **options}
        place = ", ".join(_place(path, files) for path in paths)
        return Request(name, place, paths, **{key: chosen[key] for key in SOURCE_KEYS if key in chosen})

    if "texts" in options:
        if paths:
            raise UsageError("give either paths or texts; for both, make two calls")
        if name is None and any(source.name == TEXTS for source in stored):
            raise NgramdbError(
                f"the source name '{TEXTS}' is taken; "
                f"add these with source='another name', or replace that one with source='{TEXTS}'"
            )
        asked = replace(request(name or TEXTS, [], {}), place=_IN_MEMORY, texts=Texts(options["texts"]))
        return [objects.adapted(asked)]
    if not paths and entries:
        if name is not None and name not in entries:
            raise UsageError(f"{FILENAME} has no source '{name}'; it has {', '.join(entries)}")
        return [request(key, [entry["path"]], entry) for key, entry in entries.items() if name in (None, key)]
    if not paths and not config.path("corpus").exists():
        raise NgramdbError(
            f"nothing to ingest; give a PATH, put text in ./corpus/, list sources in {FILENAME}, "
            "or try: ngramdb demo"
        )
    given = list(dict.fromkeys(located(path, Path.cwd()) for path in paths)) or [str(config.path("corpus"))]
    # A shell's * lists the store's own files too.
    given = [path for path in given if not files.owns(Path(os.path.realpath(path)))] or given
    if name is not None:
        entry = entries.get(name, {})
        return [request(name, given, entry if given == [entry.get("path")] else {})]

    places = {source.name: source.path for source in stored}
    found: list[Request] = []
    for path in given:
        place = _place(path, files)
        key = next((key for key, entry in entries.items() if _place(entry["path"], files) == place), None)
        known = [name for name, other in places.items() if other == place != STDIN]
        name = key or (known[0] if known and _stem(path) not in known else _stem(path))
        # URLs that differ only in their query have one place, but are not one source.
        repeated = "?" in path and is_url(path) and any(each.place == place for each in found)
        if repeated or (name in places and name not in known and not key):
            origin = "stdin" if places[name] == STDIN else places[name]
            raise NgramdbError(
                f"the source name '{name}' is taken by {origin}; "
                "add this one by itself with --source ANOTHER_NAME, "
                f"or replace that one with --source {name}"
            )
        places[name] = place
        found.append(request(name, [path], entries.get(key or "", {})))
    return list({each.name: each for each in found}.values())


def described(request: Request) -> str:
    """What a source reads, for a message."""
    return ", ".join("stdin" if path == STDIN else shown(path) for path in request.paths) or TEXTS


def readers(requests: Iterable[Request], store: Files, destination: Path) -> Readers:
    """Who can read all of these sources' local files and folders. A pipe or a URL sets no limit."""
    found: list[Path] = []
    for request in requests:
        for path in request.paths:
            if path == STDIN:  # a file, if the shell redirected one
                found += filter(Path.is_file, [Path("/dev/stdin")])
                continue
            files = existing(path, store, request.exclude)
            top = Path(os.path.realpath(path))
            folders = {
                folder for parent in {file.parent for file in files} for folder in (parent, *parent.parents)
            }
            found += [*files, *(folder for folder in folders if folder.is_relative_to(top))]
    return Readers.of(found, destination)


def _place(path: str, files: Files) -> str:
    if is_url(path):
        return shown(path).rstrip("/")
    if path == STDIN or (path.startswith("/dev/") and not Path(path).is_file()):
        return STDIN
    return shown(os.path.relpath(os.path.realpath(path), files.store.parent))


def _stem(path: str) -> str:
    """`tweets` for tweets.txt.gz, for the folder tweets, for tweets-*.txt and for tweets/*.txt."""
    if path == STDIN:
        return "stdin"
    exists = not is_url(path) and Path(path).exists()
    *folders, last = PurePosixPath(
        shown(path) if is_url(path) else os.fsencode(path).decode(errors="replace")
    ).parts
    if not (exists and Path(path).is_dir()):
        last = PurePosixPath(PurePosixPath(last).stem if infer_compression(last) else last).stem
    names = (name if exists else re.sub(r"[-_. ]?[*?\[].*", "", name) for name in (last, *folders[::-1]))
    return next(filter(None, names), "corpus")
