"""Keeping what is made from a text as private as the text."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_READ, _ENTER = stat.S_IROTH, stat.S_IXOTH


@dataclass(frozen=True)
class Readers:
    """Who, besides their owners, can read all of some files. With no files, that is everyone."""

    #: For each file or folder on the way: its group, whether that group gets in, and whether others do.
    rules: frozenset[tuple[int, bool, bool]] = frozenset()

    @classmethod
    def of(cls, paths: Iterable[Path], destination: Path) -> "Readers":
        """The readers of these files and folders, for something that is to be made in `destination`.

        The folders above the paths count too, except those that shield the destination as well.
        """
        real = {Path(os.path.realpath(path)) for path in paths}
        above = {folder for parent in {path.parent for path in real} for folder in (parent, *parent.parents)}
        above -= {destination, *destination.parents}
        return cls(frozenset([*_rules(real, _READ), *_rules(above, _ENTER)]))

    def __and__(self, other: "Readers") -> "Readers":
        return Readers(self.rules | other.rules)

    def mask(self, group: int) -> int:
        """The permission bits that a file of this group may have."""
        mask = 0o777
        for gid, group_reads, others_read in self.rules:
            if gid != group:  # anyone may or may not belong to that other group
                group_reads = others_read = group_reads and others_read
            mask &= stat.S_IRWXU | stat.S_IRWXG * group_reads | stat.S_IRWXO * others_read
        return mask

    def restrict(self, path: Path) -> None:
        """Shut everyone else out of a file or folder. Nobody gains access."""
        status = path.stat()
        if excess := status.st_mode & 0o777 & ~self.mask(status.st_gid):
            path.chmod(stat.S_IMODE(status.st_mode) & ~excess)


def _rules(paths: Iterable[Path], needed: int) -> Iterator[tuple[int, bool, bool]]:
    for path in paths:
        with suppress(OSError):  # whoever reads the path reports that
            status = path.stat()
            yield status.st_gid, bool(status.st_mode >> 3 & needed), bool(status.st_mode & needed)
