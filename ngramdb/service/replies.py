"""JSON replies, as FastAPI returns them, as ASGI messages, and as bytes for the socket."""

from typing import Any

import orjson
from starlette.responses import Response
from starlette.types import Send
from uvicorn.protocols.http.httptools_impl import STATUS_LINE

from ngramdb.service.failures import Refusal

# A reply repeats typed text, so nothing may keep it, or take it for a page.
_HEADERS = [
    (b"content-type", b"application/json"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
]
_LINES = b"".join(b"%b: %b\r\n" % header for header in _HEADERS)
_ADVICE = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}


def reply(value: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    response = Response(orjson.dumps(value), status, headers)
    response.raw_headers += _HEADERS
    return response


def refuse(refusal: Refusal, headers: dict[str, str] | None = None) -> Response:
    message = refusal.message.encode(errors="backslashreplace").decode()
    return reply({"detail": message}, refusal.status, headers or _ADVICE.get(refusal.status))


async def send_reply(send: Send, value: Any) -> None:
    body = orjson.dumps(value)
    headers = [*_HEADERS, (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def raw_reply(value: Any, status: int, headers: list[tuple[bytes, bytes]]) -> bytes:
    body, lines = orjson.dumps(value), b"".join([b"%b: %b\r\n" % header for header in headers])
    return b"%b%b%bcontent-length: %d\r\n\r\n%b" % (STATUS_LINE[status], _LINES, lines, len(body), body)
