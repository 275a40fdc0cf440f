"""What every machine of a cluster must have in common, for their counts to agree."""

import os
import sys
import zlib
from collections.abc import Mapping
from functools import cache
from importlib import resources
from importlib.metadata import version
from pathlib import Path

from ngramdb.errors import NgramdbError

#: Those that pickle the tasks, and those whose Unicode tables shape the tokens.
PACKAGES = ("ngramdb", "dask", "distributed", "fsspec", "numpy", "pyarrow", "regex")
_CODE = "the ngramdb code"


@cache
def here() -> dict[str, str]:
    """Two checkouts can share a version number, so the source has a checksum of its own."""
    folders = os.walk(str(resources.files("ngramdb")), followlinks=True)
    sources = (Path(folder, name) for folder, _, names in folders for name in names if name.endswith(".py"))
    texts = (path.read_text("utf-8") for path in sources)
    return {
        "python": ".".join(map(str, sys.version_info[:2])),
        **{name: version(name) for name in PACKAGES},
        _CODE: f"{sum(zlib.crc32(text.encode()) for text in texts):x}",
    }


def check(who: str, theirs: Mapping[str, str | None], ours: Mapping[str, str]) -> None:
    for name in (name for name in ours if name in theirs):
        found = theirs[name]
        if found and name == "python":
            found = ".".join(found.split(".")[:2])
        if found != ours[name]:
            has = f"{name} {found}" if found else f"no {name}"
            raise NgramdbError(
                f"{who} has {has}, but the client has {ours[name]}; "
                "install the same versions on every machine, and restart the cluster"
            )
