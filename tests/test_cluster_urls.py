"""Text at a URL, read from a real web server on loopback."""

import gzip
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb.ingest import read
from ngramdb.jobs import urls
from tests.cluster_parts import prose, tables

TEXT = prose(500).encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        _, kind, name = self.path.partition("?")[0].split("/")
        body = gzip.compress(TEXT, mtime=0) if name.endswith(".gz") else TEXT
        asked = self.headers["Range"] if kind == "ranges" else None
        if asked:
            first, last = map(int, asked.removeprefix("bytes=").split("-"))
            body = body[first : last + 1]
        is_cut = kind == "cut" and self.command == "GET" and not self.headers["Range"]
        self.send_response(403 if kind == "closed" else 206 if asked else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[:100] if is_cut else body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("path", ["ranges/text.txt", "whole/text.txt", "whole/text.txt.gz"])
def test_a_signed_url_is_read_and_stored_without_its_secrets(host, build, monkeypatch, path):
    expected = tables(build(TEXT))
    monkeypatch.setattr(read, "SHARE", 5000)
    store = ngramdb.Store("fetched.duckdb")
    summary = store.ingest(f"http://me:hush@{host}/{path}?signature={'hush' * 100}")
    assert tables(store) == expected
    assert summary["sources"][0]["path"] == f"http://{host}/{path}"
    assert "hush" not in str(summary) and b"hush" not in store.path.read_bytes()


@pytest.mark.parametrize("kind", ["closed", "cut"])
def test_a_failure_names_the_url_without_its_secrets(host, kind):
    url = f"http://me:hush@{host}/{kind}/text.txt?hush"
    with pytest.raises(ngramdb.NgramdbError, match=f"http://{host}/{kind}/text.txt") as caught:
        ngramdb.Store("fetched.duckdb").ingest(url)
    assert "hush" not in "".join(traceback.format_exception(caught.value))


def test_urls_that_differ_only_in_their_query_are_both_counted(host):
    pages = [f"http://{host}/whole/text.txt?page={n}" for n in (1, 2)]
    store = ngramdb.Store("fetched.duckdb")
    with pytest.raises(ngramdb.NgramdbError, match="--source"):
        store.ingest(pages)
    assert store.ingest(pages, source="pages")["sources"][0]["records"] == 1000


@given(st.sampled_from(["s3", "https", "sftp"]), st.from_regex(r"[ab/+=:%?#]+(@[ab+=:%#]*)?", fullmatch=True))
def test_no_password_is_shown(scheme, password):
    assert urls.public(f"{scheme}://me:{password}@host/a.txt?key=b") == f"{scheme}://host/a.txt"


@pytest.mark.parametrize("user", ["", "me:hush@", "me:hu/sh@"])
@pytest.mark.parametrize("start", ["s3://{}bkt", "https://{}host", "http://{}host:8080", "http://{}[::1]:80"])
def test_a_path_is_not_taken_for_a_password(start, user):
    url = start + "/t/10:00@utc.txt"
    assert urls.public(url.format(user)) == url.format("")
    assert urls.carries_password(url.format(user)) == bool(user)
