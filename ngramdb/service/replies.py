"""JSON replies, as FastAPI returns them and as bare ASGI messages."""

from typing import Any

import orjson
from starlette.responses import Response
from starlette.types import Send

from ngramdb.service.failures import Refusal

# A reply repeats typed text, so nothing may keep it, or take it for a page.
_HEADERS = [
    (b"content-type", b"application/json"),
    (b"cache-control", b"no-store"),
    (b"x-content-type-options", b"nosniff"),
]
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
