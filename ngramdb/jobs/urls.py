"""Paths that may be URLs, and their file systems. No name or failure that leaves here holds a credential."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import fsspec

from ngramdb.errors import NgramdbError, needs_extra
from ngramdb.files import expanded

STDIN = "-"
WEB = ("http://", "https://")

_S3 = re.compile(r"s3a?://(?:([^:/@]+):([^@]+)@)?(.*)", re.DOTALL)
#: A user and perhaps a password, up to the @ before the host. People paste passwords with an unescaped /,
#: so only a port or a / before the colon shows that a later @ belongs to the path.
_USER = re.compile(
    r"""(?<=://) (?: [^:/\[]* : (?!\d+/) .*? @ (?=[\w.:\[\]-]+ (?:[/?]|$)) | [^/]*@ )""",
    re.DOTALL | re.VERBOSE,
)
_CAUSES: dict[type, str] = {PermissionError: "access denied", FileNotFoundError: "not found"}
_SECRET_OPTIONS = re.compile(r"secret|password|token")


def is_url(path: str) -> bool:
    return "://" in path


def located(path: str, folder: Path) -> str:
    """A URL or `-` as it is, and any other path made absolute from `folder`."""
    path = path.removeprefix("file://")
    return path if path == STDIN or is_url(path) else os.path.normpath(folder / expanded(path))


def public(url: str) -> str:
    """A URL without its user, password and query."""
    if s3 := _S3.fullmatch(url):
        url = url[: url.index("://") + 3] + s3[3]
    query = r"\?.*" if url.startswith(WEB) else r"\?\w[\w-]*=.*"
    return re.sub(query, "", _USER.sub("", url), flags=re.DOTALL)


def carries_password(url: str) -> bool:
    """Whether a URL's file system, when pickled, holds a key or a password.

    It holds those in the URL and in fsspec's configuration, but not those in the AWS settings.
    """
    if not is_url(url):
        return False
    s3 = _S3.fullmatch(url)
    configured = fsspec.config.conf.get("s3" if s3 else url.partition("://")[0], {})
    in_url = s3[1] if s3 else any(":" in user for user in _USER.findall(url))
    return bool(in_url or _SECRET_OPTIONS.search(str(configured)))


@contextmanager
def translate_errors(action: str, url: str) -> Iterator[None]:
    """Each file system raises its own kinds of error, and their text may quote the credentials."""
    try:
        yield
    except (NgramdbError, MemoryError):
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or _CAUSES.get(type(error), type(error).__name__)
        if isinstance(error, ImportError):
            remedy = str(error)
        elif is_url(url):
            remedy = "check the address and the credentials"
        else:
            remedy = "check the path, the permissions and the free space"
        raise NgramdbError(f"cannot {action} {public(url)} ({cause}); {remedy}") from None


def filesystem(url: str, *, anonymous: bool = False) -> tuple[Any, str]:
    """The file system of a path or a URL, and the path there.

    `fsspec.url_to_fs` takes any `::` to chain two file systems, so it sees only the less usual URLs.
    """
    if not is_url(url):
        return fsspec.filesystem("file"), url
    if s3 := _S3.fullmatch(url):
        with needs_extra("cluster"):
            import s3fs  # noqa: F401
    with translate_errors("open", url):
        if s3:
            keys: dict[str, Any] = {"key": unquote(s3[1]), "secret": unquote(s3[2])} if s3[1] else {}
            if anonymous:
                keys = {"anon": True}
            fs, path = fsspec.filesystem("s3", **keys), s3[3].rstrip("/")
        else:
            fs, path = fsspec.url_to_fs(url)
        fs.invalidate_cache()
    return fs, path
