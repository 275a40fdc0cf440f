"""uvicorn's HTTP, with a limit on a request's head, and JSON for the refusals that never reach the gate."""

import orjson
from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from ngramdb.service.schema import MAX_BODY

#: The parser's own limit.
MAX_URL = 65_535


class Protocol(HttpToolsProtocol):
    _head = 0  # bytes received since the last head or piece of a body ended
    _refused = False

    def data_received(self, data: bytes) -> None:
        if not self._refused:
            self._head += len(data)
            super().data_received(data)
            if self._head > MAX_BODY and not self._refused:
                self.send_400_response("")

    def on_headers_complete(self) -> None:
        self._head = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head = 0
        super().on_body(body)

    def send_400_response(self, msg: str) -> None:
        status, message = 400, "that is not a valid HTTP request; percent-encode the query, and use http://"
        if len(getattr(self, "url", b"")) > MAX_URL:
            status, message = 414, f"a URL holds up to {MAX_URL:,} bytes; send the text as JSON, with POST"
        elif self._head > MAX_BODY:
            status, message = 431, f"the headers hold up to {MAX_BODY:,} bytes; send fewer"
        body = orjson.dumps({"detail": message})
        head = b"content-type: application/json\r\ncontent-length: %d\r\nconnection: close\r\n\r\n" % len(
            body
        )
        self.transport.write(STATUS_LINE[status] + head + body)
        # Closing on a caller that is still sending would reset the connection, and lose the message.
        self._refused = True
        self.loop.call_later(1, self.transport.close)
