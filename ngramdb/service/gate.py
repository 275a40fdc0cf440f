"""Every request passes here: it is admitted, held to its size, answered, and counted."""

from asyncio import CancelledError
from time import perf_counter
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ngramdb.errors import NgramdbError
from ngramdb.service import shortcut
from ngramdb.service.access import Access
from ngramdb.service.engine import Engine
from ngramdb.service.failures import Refusal, fault
from ngramdb.service.metrics import Metrics
from ngramdb.service.replies import refuse, send_reply
from ngramdb.service.schema import MAX_BODY


class Gate:
    def __init__(self, routes: ASGIApp, engine: Engine, metrics: Metrics) -> None:
        self._routes, self._engine, self._metrics = routes, engine, metrics
        self._access = Access(engine.settings)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._routes(scope, receive, send)
            return
        began, method, path, trusted = perf_counter(), scope["method"], scope["path"], False
        try:
            headers = dict(scope["headers"])
            trusted = self._access.check(path, headers)
            body = await _body(headers, receive) if method == "POST" else b""
            given = body if method == "POST" else scope["query_string"]
            if result := shortcut.answer(self._engine, method, path, given, trusted):
                await send_reply(send, result)
                status = 200
            else:
                status = await self._route({**scope, "trusted": trusted}, body, receive, send)
        except (Exception, CancelledError) as error:
            refusal = self._refusal(error, trusted)
            await refuse(refusal)(scope, receive, send)
            status = refusal.status
        self._metrics.record(path, status, perf_counter() - began)

    def at_once(self, path: str, query: bytes, headers: dict[bytes, bytes]) -> dict[str, Any] | None:
        """The answer to a GET that the shortcut takes. Any other must come by ASGI, which words refusals."""
        began = perf_counter()
        try:
            result = shortcut.answer(self._engine, "GET", path, query, self._access.check(path, headers))
        except Exception:
            return None
        if result:
            self._metrics.record(path, 200, perf_counter() - began)
        return result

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

    def _refusal(self, error: BaseException, trusted: bool) -> Refusal:
        if isinstance(error, CancelledError):  # how uvicorn ends the requests that outlast a shutdown's grace
            return Refusal(503, "the service is stopping; try again once it is back")
        if isinstance(error, NgramdbError):
            return self._engine.refusal(error, trusted)
        return error if isinstance(error, Refusal) else fault(error)


async def _body(headers: dict[bytes, bytes], receive: Receive) -> bytes:
    declared, body, more = int(headers.get(b"content-length", 0)), bytearray(), True
    while more and declared <= MAX_BODY >= len(body):
        message = await receive()
        if message["type"] == "http.disconnect":
            raise Refusal(400, "the connection closed before the body was whole")
        body += message.get("body", b"")
        more = message.get("more_body", False)
    if max(declared, len(body)) > MAX_BODY:
        raise Refusal(413, f"a request holds up to {MAX_BODY:,} bytes; send less at a time")
    # No form on another site can send this type without asking first.
    if body and headers.get(b"content-type", b"").partition(b";")[0].strip().lower() != b"application/json":
        raise Refusal(415, "the body must be JSON; send it with Content-Type: application/json")
    return bytes(body)
