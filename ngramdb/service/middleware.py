"""Every request passes here: it is admitted, held to its size and time, answered, and counted."""

import asyncio
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.service import fast_path
from ngramdb.service.access import Access
from ngramdb.service.engine import Engine
from ngramdb.service.failures import Refusal, fault
from ngramdb.service.metrics import Metrics
from ngramdb.service.replies import json_headers, refuse
from ngramdb.service.settings import MAX_BODY, MAX_QUERY_FIELDS, READ_SECONDS


class Middleware:
    def __init__(self, routes: ASGIApp, engine: Engine, metrics: Metrics) -> None:
        self._routes, self._engine, self._metrics = routes, engine, metrics
        self._access = Access(engine.settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._routes(scope, receive, send)
            return
        began, method, path, trusted = perf_counter(), scope["method"], scope["path"], False
        try:
            headers, query = dict(scope["headers"]), scope["query_string"]
            trusted = self._access.check(path, headers)
            if query.count(b"&") >= MAX_QUERY_FIELDS:  # FastAPI's time grows with the square of their number
                raise Refusal(422, f"a query string holds up to {MAX_QUERY_FIELDS} fields; encode & as %26")
            has_body = b"content-length" in headers or b"transfer-encoding" in headers
            body = await _read_body(headers, receive) if has_body else b""
            if answer := fast_path.answer(self._engine, method, path, query, body, trusted):
                await send({"type": "http.response.start", "status": 200, "headers": json_headers(answer)})
                await send({"type": "http.response.body", "body": answer})
                status = 200
            else:
                status = await self._route({**scope, "trusted": trusted}, body, receive, send)
        except Exception as error:
            # No local may keep the error. Its cycle would hold a half-sent body, and so the connection, open.
            response = refuse(_as_refusal(error, trusted))
            await response(scope, receive, send)
            status = response.status_code
        self._metrics.record(path, status, perf_counter() - began)

    async def _route(self, scope: Scope, body: bytes, receive: Receive, send: Send) -> int:
        """The reply is held back until it is whole, so that an exception can still take its place."""
        unread: list[Message] = [{"type": "http.request", "body": body}]
        held: list[Message] = []

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        async def hold(message: Message) -> None:
            held.append(message)

        await self._routes(scope, replay, hold)
        for message in held:
            await send(message)
        return int(held[0]["status"])


def _as_refusal(error: Exception, trusted: bool) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, UsageError):
        return Refusal(422, str(error))
    if isinstance(error, NgramdbError):  # its message may name a file, or quote a row of the store
        return Refusal(
            409, str(error) if trusted else "the store cannot do this now; send the token to see why"
        )
    return fault(error)


async def _read_body(headers: dict[bytes, bytes], receive: Receive) -> bytes:
    declared, body, more = int(headers.get(b"content-length", 0)), bytearray(), True
    try:
        async with asyncio.timeout(READ_SECONDS):
            while more and declared <= MAX_BODY >= len(body):
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise Refusal(400, "the connection closed before the body was whole")
                body += message.get("body", b"")
                more = message.get("more_body", False)
    except TimeoutError:
        raise Refusal(408, f"the body did not arrive within {READ_SECONDS} seconds; send it again") from None
    if max(declared, len(body)) > MAX_BODY:
        raise Refusal(413, f"a request holds up to {MAX_BODY:,} bytes; send less at a time")
    # No form on another site can send this type without asking first.
    if body and headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
        raise Refusal(415, "the body must be JSON; send it with Content-Type: application/json")
    return bytes(body)
