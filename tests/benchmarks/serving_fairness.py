"""What the heaviest callers cost the others: the service's memory, and a small request's longest wait."""

import json
import socket
import subprocess
import time
from contextlib import suppress

import httpx

from tests.benchmarks.harness import NGRAMDB, duration
from tests.benchmarks.serving import launched, private_memory

MOST = {"k": 100, "phrases": True}
HEAVY = {
    "a batch of 1,000, k=100 with phrases": (
        "complete",
        {"texts": ["of the ", "a", "in s", "I "] * 250, **MOST},
    ),
    "a batch of 1,000, k=100": ("complete", {"texts": ["of the ", "a", "in s", "I "] * 250, "k": 100}),
    "a batch of 1 MB": ("complete", {"texts": ["it was the " * 900] * 100, "k": 100}),
    "2,048 flags, k=10 with phrases": ("complete", {"text": "🇫🇷" * 2048, "k": 10, "phrases": True}),
    "k=100 with phrases": ("complete", {"text": "and the ", **MOST}),
    "2,048 flags": ("complete", {"text": "🇫🇷" * 2048, **MOST}),
    "10,000 combining marks": ("complete", {"text": "\u0301\u0316" * 5000, **MOST}),
    "10,000 of U+0F73": ("complete", {"text": "\u0f73" * 10_000, **MOST}),
    "a score of 10,000 characters": ("score", {"text": "a " * 5000}),
    "100 generated texts of 2,000 words": ("generate", {"length": 2000, "count": 100}),
}


def longest_wait(url, command, body=b""):
    """Of the small requests that are sent, one after another, while a command runs."""
    waits = []
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as http:
        heavy = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        with heavy.stdin:
            heavy.stdin.write(body)
        while not waits or heavy.poll() is None:
            began = time.perf_counter()
            http.get("/v1/predict?text=i+want+to").raise_for_status()
            waits.append(time.perf_counter() - began)
    assert heavy.wait() == 0
    return max(waits)


def memory_under_pipeline(url, process, seconds=20):
    requests = b"GET /v1/predict?text=a&k=100 HTTP/1.1\r\nhost: localhost\r\n\r\n" * 1000
    deadline, unsent, peak = time.monotonic() + seconds, b"", 0
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port), 0.2) as connection:
        while time.monotonic() < deadline:
            unsent = unsent or requests
            with suppress(TimeoutError):
                unsent = unsent[connection.send(unsent) :]
            peak = max(peak, private_memory(process))
    return peak


def run(bench):
    with launched(*NGRAMDB, "serve", "--store", bench.store("g30")) as (url, process, _):
        idle, peak = private_memory(process), memory_under_pipeline(url, process)
        title = "Private memory while one socket pipelines for 20 s and never reads"
        bench.report(title, f"{peak / 1e6:.0f} MB", f"idle {idle / 1e6:.0f} MB", f"{peak / idle:.2f}")
        if not (curl := bench.program("curl")):
            return
        alone = duration(longest_wait(url, ["sleep", "1"]))
        for title, (route, body) in HEAVY.items():
            command = [curl, "--fail", "--silent", "--noproxy", "*", "--json", "@-", f"{url}/v1/{route}"]
            wait = longest_wait(url, command, json.dumps(body).encode())
            bench.report(f"Longest wait beside {title}", duration(wait), f"alone {alone}")
