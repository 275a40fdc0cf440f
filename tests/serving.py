"""A real `ngramdb serve` on a free port, and a real Chromium."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx
import psutil
import pytest

import ngramdb

MARKUP = "<img src=x onerror=window.hacked=1>"
CORPUS = (
    "I want to go home.\n" * 5
    + "I want to get some tea.\n" * 3
    + "I want to see the harbour.\n" * 2
    + "I want to sleep.\nWe sell warm bread in London.\nThe café is open.\n"
)


@dataclass
class Service:
    url: str
    store: Path
    process: subprocess.Popen
    #: A caller with the token that the launch printed, and one without.
    http: httpx.Client
    stranger: httpx.Client
    log: Path
    token: str | None

    @property
    def link(self):
        return f"{self.url}/#token={self.token}" if self.token else self.url

    def connect(self):
        return socket.create_connection(("127.0.0.1", self.http.base_url.port), 60)

    def processes(self):
        supervisor = psutil.Process(self.process.pid)
        return [supervisor, *supervisor.children(recursive=True)]

    def words(self, text, route="predict", headers=None, **options):
        reply = self.http.get(f"/v1/{route}", params={"text": text, **options}, headers=headers)
        assert reply.status_code == 200, reply.text
        return [each["word"] for each in reply.json()["suggestions"]]


def bearer(token):
    return {"authorization": f"Bearer {token}"}


def make_store(folder, text=CORPUS, **options):
    (folder / "text.txt").write_text(text, "utf-8")
    store = ngramdb.Store(folder / "ngrams.duckdb")
    store.ingest([folder / "text.txt"], **options)
    return store.path


def eventually(check, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def program(name):
    """Its path. Without it the test is skipped, except in CI."""
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


@contextmanager
def serving(store, *arguments):
    """Whatever address it binds, it is reached through 127.0.0.1."""
    log = store.with_name(f"serve-{time.monotonic_ns()}.log")
    command = [sys.executable, "-m", "ngramdb", "serve", "--port", "0", "--store", store, *arguments]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NGRAMDB_")}
    with log.open("w") as file:
        process = subprocess.Popen(command, stdout=file, stderr=file, cwd=store.parent, env=environment)

    def announced():
        assert process.poll() is None, log.read_text()
        return re.search(r"http://\S+:(\d+) ", log.read_text())

    try:
        url = f"http://127.0.0.1:{eventually(announced, 600)[1]}"
        token = next(iter(re.findall(r"/#token=(\w+)", log.read_text())), None)
        client = partial(httpx.Client, base_url=url, timeout=90, trust_env=False)
        with client(headers=bearer(token) if token else {}) as http, client() as stranger:
            yield Service(url, store, process, http, stranger, log, token)
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()
    assert "Traceback" not in log.read_text(), log.read_text()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    # With none on PATH, Playwright uses its own, which `make test` then installs.
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    quiet = ("gpu", "quic", "background-networking", "component-update", "sync")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--no-first-run", *(f"--disable-{each}" for each in quiet)]
        )
