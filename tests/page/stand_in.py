"""A server on loopback that stands between a browser and the service, and makes replies late or wrong."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

_PASSED_ON = ("host", "origin", "authorization", "content-type")


class StandIn(ThreadingHTTPServer):
    """Passes each request on to `service`, unless a rule says otherwise. `pages` are served as HTML."""

    request_queue_size = 64

    def __init__(self, service):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.client = httpx.Client(timeout=90, trust_env=False)
        self.home, self.gates = service, []
        self.reset()

    def reset(self):
        self.service, self.pages, self.rules, self.requests = self.home, {}, [], []
        for gate in self.gates:
            gate.set()

    def on(self, path, action, when=lambda body: True):
        """For requests below `path`. `action` gets the handler, and returns true if that is the end of it."""
        self.rules.append((path, when, action))

    def hold(self, path, when=lambda body: True):
        """Keep such requests waiting until the event that is returned is set."""
        gate = threading.Event()
        self.gates.append(gate)
        self.on(path, lambda _: not gate.wait(), when)
        return gate

    def mend(self):
        self.rules = []

    def bodies(self, path):
        return [body for each, body in self.requests if each == path]


def hang_up(_):
    return True


def bad_gateway(handler):
    handler.reply(502, {"content-type": "text/html"}, b"<html><h1>502 Bad Gateway</h1></html>")
    return True


def lose_reply(handler):
    handler.pass_on()
    return True


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        server = self.server
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if self.path in server.pages:
            self.reply(200, {"content-type": "text/html; charset=utf-8"}, server.pages[self.path].encode())
            return
        body = json.loads(self.body or "{}")
        server.requests.append((self.path, body))
        if not any(
            self.path.startswith(path) and when(body) and action(self) for path, when, action in server.rules
        ):
            reply = self.pass_on()
            self.reply(reply.status_code, reply.headers, reply.content)

    do_GET = do_POST = handle_request

    def pass_on(self):
        headers = {name: self.headers[name] for name in _PASSED_ON if name in self.headers}
        url = self.server.service.url + self.path
        return self.server.client.request(self.command, url, headers=headers, content=self.body)

    def reply(self, status, headers, content):
        with suppress(ConnectionError):  # the browser may have given up
            self.send_response_only(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def standing_in(service):
    with StandIn(service) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.reset()
            server.shutdown()
