"""Keeping a file from being counted twice, as part of two sources."""

from collections.abc import Collection, Sequence
from datetime import UTC
from pathlib import Path

from ngramdb.database.catalogue import Source
from ngramdb.errors import NgramdbError
from ngramdb.files import Files
from ngramdb.ingest.inputs import listing
from ngramdb.ingest.inputs.request import Request
from ngramdb.jobs.urls import STDIN


def renamed(requests: Sequence[Request], stored: Sequence[Source], configured: Collection[str]) -> set[str]:
    """The stored sources that the config now lists under other names."""
    known = {source.name for source in stored}
    places = {each.place for each in requests if each.name in configured and each.name not in known}
    return {each.name for each in stored if each.path in places - {STDIN} and each.name not in configured}


def check(
    requests: Sequence[Request], kept: Sequence[Source], configured: Collection[str], store: Files
) -> None:
    """Refuse a source that shares a file with another. The config's entries may overlap by design."""
    owners: dict[Path, str] = {}
    for source in kept:
        then = source.ingested_at.replace(tzinfo=UTC).timestamp()
        for place in (str(store.store.parent / each) for each in {source.path, *source.path.split(", ")}):
            for file in listing.existing(place, store):
                # A file that is newer than the source joined its folder later.
                if Path(place).is_file() or (file.exists() and file.stat().st_ctime < then):
                    owners[file] = source.name
    for request in requests:
        for file in (
            file for path in request.paths for file in listing.existing(path, store, request.exclude)
        ):
            other = owners.setdefault(file, request.name)
            if other != request.name and not (other in configured and request.name in configured):
                raise NgramdbError(
                    f"{listing.shown(str(file))} lies in the source '{other}' too, and could count twice; "
                    f"ingest '{other}' again instead, or remove it first, or insist with --source NAME"
                )
