"""What real servers do. Each one here is started by the tests, on loopback."""

import gzip
import io
import os
import sys
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import s3fs

import ngramdb
from ngramdb.ingest import read
from ngramdb.ingest.inputs import web
from tests.cluster_parts import prose, s3_server
from tests.test_reading import ingested, tables

TEXT = prose(300).encode()
PACKED = gzip.compress(TEXT)


class Handler(BaseHTTPRequestHandler):
    """Serves its server's `body`, with the habits that the test set. Like a signed URL, it has no HEAD."""

    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        number, body, status = len(server.asked), server.body, 200
        headers = {"ETag": server.etag(number), **server.headers}
        if refusal := server.refusal(number):
            body, status = b"no", refusal
        elif server.ranges and self.headers["Range"]:
            first, last = map(int, self.headers["Range"].removeprefix("bytes=").split("-"))
            last = min(last, first + server.longest_range)
            headers["Content-Range"] = f"bytes {first}-{last}/{len(body)}"
            body, status = body[first : last + 1], 206
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        body = body[: server.sent(number)]
        for at in range(0, len(body), 1000):
            self.wfile.write(body[at : at + 1000])
            time.sleep(server.pause)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    body, ranges, longest_range, pause = TEXT, True, 10**9, 0

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.asked, self.headers = [], {}
        self.url = f"http://127.0.0.1:{self.server_port}"
        # Each of these is given the number of the request.
        self.refusal = self.sent = lambda _: None
        self.etag = lambda _: '"same"'

    def handle_error(self, *_):
        """A client that has read enough hangs up."""


@pytest.fixture(params=["ranges", "no ranges"])
def server(request, monkeypatch):
    monkeypatch.setattr(web, "WAITS", (0, 0))
    for name in ("http_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with Server() as server:
        server.ranges = request.param == "ranges"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    path = tmp_path_factory.mktemp("local") / "a.txt"
    path.write_bytes(TEXT)
    store = ngramdb.Store(path.with_suffix(".duckdb"))
    store.ingest(path, order=2)
    return tables(store)


def test_a_signed_url_is_sent_as_it_was_written(server, expected, monkeypatch):
    monkeypatch.setattr(read, "SHARE", 5000)
    server.longest_range = 7000
    path = "/a%2Fb%7E.txt?Credential=key%2F2027%2fs3&Signature=a%2Bb%3D"
    assert tables(ingested(server.url + path)) == expected
    assert set(server.asked) == {path}


def test_passing_failures_are_tried_again(server, expected):
    server.refusal = {1: 503, 3: 429}.get
    server.sent = {4: 2000, 5: 4000, 6: 6000, 7: 8000}.get
    assert tables(ingested(f"{server.url}/a.txt")) == expected
    assert len(server.asked) >= 6


def test_the_time_limit_is_for_silence_and_not_for_the_download(server, expected, monkeypatch):
    monkeypatch.setattr(web, "TIMEOUT", 1.0)
    monkeypatch.setattr(web, "WAITS", ())
    server.pause = 1500 / len(TEXT)  # a second and a half in all
    assert tables(ingested(f"{server.url}/a.txt")) == expected
    monkeypatch.setattr(web, "TIMEOUT", 0.05)
    server.pause = 1
    with pytest.raises(ngramdb.NgramdbError, match=r"no answer for 0\.05 seconds"):
        ingested(f"{server.url}/a.txt")


@pytest.mark.parametrize(
    ("name", "body"),
    [("a.txt", PACKED), ("a.txt.gz", PACKED), ("a.txt.gz", gzip.compress(PACKED))],
    ids=["encoded", "called encoded", "compressed twice"],
)
def test_content_encoding(server, expected, name, body):
    server.body, server.headers = body, {"Content-Encoding": "gzip"}
    assert tables(ingested(f"{server.url}/{name}")) == expected


def test_a_zip_is_read_with_or_without_ranges(server, expected):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.txt", TEXT)
    server.body = packed.getvalue()
    assert tables(ingested(f"{server.url}/a.zip")) == expected


def test_a_proxy_is_used(server, expected, monkeypatch):
    monkeypatch.setenv("http_proxy", server.url)
    with Server() as origin:  # which never answers
        assert tables(ingested(f"{origin.url}/a.txt")) == expected
    assert set(server.asked) == {f"{origin.url}/a.txt"}


@pytest.mark.parametrize(
    ("habits", "message"),
    [
        ({"refusal": lambda _: 403}, "HTTP 403 Forbidden.*expired"),
        ({"refusal": lambda _: 404}, "HTTP 404 Not Found"),
        ({"refusal": lambda _: 503}, "HTTP 503.*later"),
        ({"sent": lambda _: 0}, "cut short"),
        ({"sent": lambda _: 2000, "etag": str}, "changed while it was read"),
        ({"headers": {"Content-Encoding": "br"}}, "Content-Encoding: br"),
    ],
)
def test_a_failure_names_its_cause(server, habits, message):
    vars(server).update(habits)
    with pytest.raises(ngramdb.NgramdbError, match=rf"^cannot read {server.url}/a\.txt \(.*{message}"):
        ingested(f"{server.url}/a.txt?hush")


def test_a_public_object_needs_no_keys(expected, monkeypatch):
    with s3_server() as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        s3 = s3fs.S3FileSystem(skip_instance_cache=True)
        s3.mkdir("open")
        s3.pipe_file("open/a.txt", TEXT, ACL="public-read")
        s3.pipe_file("open/private.txt", TEXT)
        for name in [name for name in os.environ if name.startswith("AWS_") and name not in environment]:
            monkeypatch.delenv(name)
        monkeypatch.delenv("AWS_ACCESS_KEY_ID")
        monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
        s3fs.S3FileSystem.clear_instance_cache()
        try:
            assert tables(ingested("s3://open/a.txt")) == expected
            with pytest.raises(ngramdb.NgramdbError, match=r"private\.txt \(access denied\)"):
                ingested("s3://open/private.txt")
        finally:
            s3fs.S3FileSystem.clear_instance_cache()


def test_without_the_extra_for_s3_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    with pytest.raises(ngramdb.NgramdbError, match="'cluster' extra"):
        ingested("s3://open/a.txt")
