"""Files on web servers. No name or failure that leaves here holds a credential.

Every request is a GET, since a URL is signed for one method. A download has no time limit while bytes
come, and after a passing failure it goes on from where it stopped.
"""

import gzip
import io
import re
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import IO, TYPE_CHECKING, Any, TypeVar

from ngramdb.errors import NgramdbError
from ngramdb.jobs.urls import public

if TYPE_CHECKING:
    import httpx

Outcome = TypeVar("Outcome")

#: Seconds for which a server may be silent.
TIMEOUT = 60.0
#: Seconds before each new try. The list starts again whenever new bytes have come.
WAITS: tuple[float, ...] = (0.5, 1, 2, 4)

_LONGEST_RETRY_AFTER = 60
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_REMEDIES = {
    401: "check the user and the password",
    403: "check the credentials, and that a signed URL is whole and has not expired",
    407: "check the user and the password in http_proxy or https_proxy",
}
_SUFFIXES = {"gzip": ".gz", "x-gzip": ".gz", "zstd": ".zst"}
_UNREADABLE_ENCODINGS = ("br", "deflate", "compress")


@dataclass(frozen=True, repr=False)
class Resource:
    """A file that is served in ranges. It stands in for a file system, so that its URL goes no further."""

    url: str
    size: int
    etag: str | None

    def open(self, _name: str, _mode: str) -> IO[bytes]:
        return io.BufferedReader(Download(self.url, self), 1 << 16)


def with_ranges(url: str) -> Resource | None:
    """The file at a URL, if any range of it can be fetched. A range of encoded content is of no use."""
    with Download(url) as download:
        return download.probe()


def encoded_name(name: str, content_encoding: str, content: IO[bytes]) -> str:
    """A name whose last suffix tells how the server compressed the content.

    Some servers compress a .gz file again. Others call it encoded for being compressed already.
    """
    suffix = _SUFFIXES.get(content_encoding, "")
    if suffix == ".gz" and name.lower().endswith((".gz", ".tgz")):
        with suppress(OSError, EOFError, zlib.error), gzip.open(content) as decoded:
            if decoded.read(2) == b"\x1f\x8b":
                return name + suffix
        return name
    return name if name.lower().endswith(suffix) else name + suffix


class _PassingFailure(Exception):
    def __init__(self, cause: str, retry_after: str = "") -> None:
        super().__init__(cause)
        self.wait = min(int(retry_after), _LONGEST_RETRY_AFTER) if retry_after.isdecimal() else 0


class Download(io.RawIOBase):
    """The bytes as the server sends them. It can seek if it is given the file's `resource`."""

    def __init__(self, url: str, resource: Resource | None = None) -> None:
        self._url, self._resource = url, resource
        self._position = 0
        self._connection = ExitStack()
        self._chunks: Iterator[bytes] | None = None
        self._unread = memoryview(b"")
        self._version: tuple[str | None, ...] | None = None
        self.content_encoding = ""

    def probe(self) -> Resource | None:
        response = self._retrying(lambda: self._get({"Range": "bytes=0-0"}, allowed=(400, 416, 501)))
        size = _total_size(response)
        if response.status_code != 206 or size is None or _content_encoding(response):
            return None
        return Resource(self._url, size, response.headers.get("ETag"))

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._resource is not None

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        assert self._resource
        position = offset + (0, self._position, self._resource.size)[whence]
        if position < 0:
            raise OSError("it is too short")
        if position != self._position:
            self._disconnect()
            self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        if not self._unread and not (self._resource and self._position >= self._resource.size):
            self._unread = memoryview(self._retrying(self._next_chunk))
        size = min(len(buffer), len(self._unread))
        buffer[:size], self._unread = self._unread[:size], self._unread[size:]
        self._position += size
        return size

    def close(self) -> None:
        self._disconnect()
        super().close()

    def _disconnect(self) -> None:
        self._connection.close()
        self._chunks, self._unread = None, memoryview(b"")

    def _next_chunk(self) -> bytes:
        if self._chunks is None:
            self._chunks = self._range(self._resource) if self._resource else self._whole()
        chunk = next(self._chunks, b"")
        if self._resource and not chunk:  # some servers cap the length of a range
            self._disconnect()
            self._chunks = self._range(self._resource)
            if not (chunk := next(self._chunks, b"")):
                raise _PassingFailure("it was cut short")
        return chunk

    def _range(self, resource: Resource) -> Iterator[bytes]:
        response = self._get({"Range": f"bytes={self._position}-{resource.size - 1}"})
        is_whole = response.status_code == 200  # which is how some answer a range that covers the file
        size = int(response.headers.get("Content-Length", -1)) if is_whole else _total_size(response)
        if (size, response.headers.get("ETag")) != (resource.size, resource.etag) or _content_encoding(
            response
        ):
            raise self._changed()
        return _skipping(response.iter_raw(), self._position if is_whole else 0)

    def _whole(self) -> Iterator[bytes]:
        response = self._get({})
        self.content_encoding = _content_encoding(response)
        if self.content_encoding in _UNREADABLE_ENCODINGS:
            raise self._failure(f"Content-Encoding: {self.content_encoding}", "download it first")
        version = tuple(response.headers.get(name) for name in ("ETag", "Content-Length", "Content-Encoding"))
        if self._position and version != self._version:
            raise self._changed()
        self._version = version
        return _skipping(response.iter_raw(), self._position)

    def _get(self, headers: dict[str, str], allowed: tuple[int, ...] = ()) -> "httpx.Response":
        import httpx

        client = self._connection.enter_context(httpx.Client(timeout=TIMEOUT, follow_redirects=True))
        request = client.stream("GET", self._url, headers={"Accept-Encoding": "identity", **headers})
        response = self._connection.enter_context(request)
        status = response.status_code
        if response.is_success or status in allowed:
            return response
        cause = f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()
        if status in _PASSING_STATUSES:
            raise _PassingFailure(cause, response.headers.get("Retry-After", ""))
        raise self._failure(cause, _REMEDIES.get(status, "check the address"))

    def _retrying(self, attempt: Callable[[], Outcome]) -> Outcome:
        import httpx

        waits = iter(WAITS)
        while True:
            try:
                return attempt()
            except _PassingFailure as error:
                failure = error
            except httpx.TimeoutException:
                failure = _PassingFailure(f"no answer for {TIMEOUT:g} seconds")
            except httpx.RemoteProtocolError:
                failure = _PassingFailure("it was cut short")
            except (httpx.NetworkError, httpx.ProxyError) as error:  # their text is the system's, with no URL
                failure = _PassingFailure(str(error) or type(error).__name__)
            except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError) as error:
                raise self._failure(type(error).__name__, "check the address, and any proxy's") from None
            self._disconnect()
            if (wait := next(waits, None)) is None:
                raise self._failure(str(failure), "check the address and any proxy, or try again later")
            time.sleep(max(wait, failure.wait))

    def _changed(self) -> NgramdbError:
        return self._failure("it changed while it was read", "try again, or download it first")

    def _failure(self, cause: str, remedy: str) -> NgramdbError:
        return NgramdbError(f"cannot read {public(self._url)} ({cause}); {remedy}")


def _total_size(response: "httpx.Response") -> int | None:
    match = re.fullmatch(r"bytes \d+-\d+/(\d+)", response.headers.get("Content-Range", ""))
    return int(match[1]) if match else None


def _content_encoding(response: "httpx.Response") -> str:
    """Uploaders put all sorts in this header, such as `utf-8`. Only a compression counts."""
    name: str = response.headers.get("Content-Encoding", "").strip().lower()
    return name if name in _SUFFIXES or name in _UNREADABLE_ENCODINGS else ""


def _skipping(chunks: Iterator[bytes], size: int) -> Iterator[bytes]:
    for chunk in chunks:
        if size < len(chunk):
            yield chunk[size:]
        size = max(0, size - len(chunk))
