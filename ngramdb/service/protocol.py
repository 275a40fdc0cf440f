"""uvicorn's HTTP, with three changes.

A request's head has a limit. A refusal is JSON. And a plain GET prediction is answered as it is parsed,
since a task and ASGI's messages would add a sixth to its cost.
"""

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ngramdb.service.replies import raw_reply
from ngramdb.service.schema import MAX_BODY

#: The parser's own limit.
MAX_URL = 65_535

#: With any of these, a request has a body, needs CORS headers, or changes the connection.
_NOT_PLAIN = frozenset((b"content-length", b"transfer-encoding", b"origin", b"upgrade", b"expect"))


class Protocol(HttpToolsProtocol):
    _head = 0  # bytes received since the last head or piece of a body ended
    _refused = _answered = False

    def data_received(self, data: bytes) -> None:
        if not self._refused:
            self._head += len(data)
            super().data_received(data)
            if self._head > MAX_BODY and not self._refused:
                self.send_400_response("")

    def on_headers_complete(self) -> None:
        # Only the first request of each read, so that a long pipeline takes turns with other callers.
        self._answered = bool(self._head) and self._answer_at_once()
        self._head = 0
        if not self._answered:
            self._unset_keepalive_if_required()
            super().on_headers_complete()

    def on_message_complete(self) -> None:
        if self._answered:
            self.on_response_complete()
        else:
            super().on_message_complete()

    def _answer_at_once(self) -> bool:
        parser, headers = self.parser, dict(self.headers)
        is_idle = (not self.cycle or self.cycle.response_complete) and not self.flow.write_paused
        is_plain = (
            parser.get_method() == b"GET" and _NOT_PLAIN.isdisjoint(headers) and len(self.url) <= MAX_URL
        )
        if not (is_idle and is_plain and parser.should_keep_alive() and parser.get_http_version() == "1.1"):
            return False
        path, _, query = self.url.partition(b"?")
        result = self.app_state["gate"].at_once(path.decode("latin-1"), query, headers)
        if result:
            self.transport.write(raw_reply(result, 200, self.server_state.default_headers))
        return bool(result)

    def on_body(self, body: bytes) -> None:
        self._head = 0
        super().on_body(body)

    def send_400_response(self, msg: str) -> None:
        status, message = 400, "that is not a valid HTTP request; percent-encode the query, and use http://"
        if len(getattr(self, "url", b"")) > MAX_URL:
            status, message = 414, f"a URL holds up to {MAX_URL:,} bytes; send the text as JSON, with POST"
        elif self._head > MAX_BODY:
            status, message = 431, f"the headers hold up to {MAX_BODY:,} bytes; send fewer"
        self.transport.write(raw_reply({"detail": message}, status, [(b"connection", b"close")]))
        # Closing on a caller that is still sending would reset the connection, and lose the message.
        self._refused = True
        self.loop.call_later(1, self.transport.close)
