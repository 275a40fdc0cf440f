"""JSON replies and refusals."""

from typing import Any

import orjson
from starlette.responses import Response

from ngramdb.service.failures import Refusal

# A reply repeats typed text, so nothing may keep it, or take it for a page.
_HEADERS = [
    (b"content-type", b"application/json"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
]
_HEADERS_BY_STATUS = {
    401: {"www-authenticate": "Bearer"},
    408: {"connection": "close"},
    429: {"retry-after": "1"},
    503: {"retry-after": "5"},
}


def json_headers(body: bytes) -> list[tuple[bytes, bytes]]:
    return [*_HEADERS, (b"content-length", b"%d" % len(body))]


def reply(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    """`value` is JSON already if it is bytes."""
    response = Response(value if isinstance(value, bytes) else orjson.dumps(value), status, headers)
    response.raw_headers += _HEADERS
    return response


def refuse(refusal: Refusal, headers: dict[str, str] | None = None) -> Response:
    message = refusal.message.encode(errors="backslashreplace").decode()
    return reply({"detail": message}, refusal.status, headers or _HEADERS_BY_STATUS.get(refusal.status))
