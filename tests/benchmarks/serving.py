"""The service under `wrk` on loopback, beside an empty FastAPI route on the same server."""

import json
import random
import socket
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from urllib.parse import urlencode

import httpx
import psutil
from fastapi import FastAPI

from tests.benchmarks.harness import NGRAMDB, duration

empty = FastAPI()


@empty.get("/v1/{job}")
async def nothing():
    return {}


_SCRIPT = """
local requests, at = {}, 0
init = function(arguments)
  for path in io.lines(arguments[1]) do requests[#requests + 1] = wrk.format("GET", path) end
  at = tonumber(arguments[2])
end
request = function() at = at + 1; return requests[at % #requests + 1] end
done = function(all, latency)
  local e = all.errors
  print(string.format("[%d, %d, %d, %d]", all.requests, all.duration, latency:percentile(99),
                      e.connect + e.read + e.write + e.status + e.timeout))
end
"""


class Load:
    """16 connections that ask at random places in a text that the store has not seen."""

    def __init__(self, bench, wrk, jobs, count=100_000):
        self.lines = bench.texts("gutenberg/part-4")[0].read_text("utf-8")[:20_000_000].splitlines()
        self.lines = [line for line in self.lines if line.count(" ") > 5]
        self._wrk, self._folder, self.sent = wrk, bench.fresh("-".join(("serving", *jobs))), 0
        draw, paths = random.Random(0), []
        for job in jobs * (count // len(jobs)):
            line = draw.choice(self.lines)
            text = line[: draw.randrange(len(line))][-80:]
            text = text.rpartition(" ")[0] if job == "predict" else text
            paths.append(f"/v1/{job}?{urlencode({'text': text})}\n")
        (self._folder / "paths").write_text("".join(paths))
        (self._folder / "load.lua").write_text(_SCRIPT)

    def __call__(self, url, seconds):
        """Requests a second, and the 99th percentile in seconds."""
        command = [self._wrk, "-t1", "-c16", f"-d{seconds}s", "-s", "load.lua", url, "paths", str(self.sent)]
        printed = subprocess.check_output(command, cwd=self._folder, text=True)
        requests, microseconds, p99, failed = json.loads(printed.splitlines()[-1])
        assert not failed, printed
        self.sent += requests
        return requests / microseconds * 1e6, p99 / 1e6


@contextmanager
def launched(*command):
    """Yields the address, the process, and the seconds from launch to the first answer."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    with httpx.Client(trust_env=False, timeout=600) as http:
        began = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--port", str(port)], stderr=subprocess.DEVNULL, cwd=Path(__file__).parents[2]
        )
        try:
            while process.poll() is None:
                with suppress(httpx.ConnectError):
                    http.get(f"{url}/v1/predict?text=i+want+to").raise_for_status()
                    break
                time.sleep(0.01)
            assert process.poll() is None, f"{command} did not start"
            yield url, process, time.perf_counter() - began
        finally:
            process.terminate()
            process.wait()


def private_memory(process):
    """Of all the service's processes, in bytes, without the files that they map."""
    supervisor = psutil.Process(process.pid)
    sizes = [each.memory_info() for each in (supervisor, *supervisor.children(recursive=True))]
    return sum(size.rss - size.shared for size in sizes)


@contextmanager
def meanwhile(url, bodies, callers=4):
    """Keep slow requests coming. Yields a list that grows by one for each answer."""
    stop, answered, bodies = threading.Event(), [], cycle(bodies)

    def ask():
        with httpx.Client(trust_env=False, timeout=60) as http:
            while not stop.is_set():
                answered.append(http.post(url, json=next(bodies)).status_code)

    threads = [threading.Thread(target=ask) for _ in range(callers)]
    for thread in threads:
        thread.start()
    try:
        yield answered
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert set(answered) == {200}


def run(bench):
    serve = [*NGRAMDB, "serve", "--store", bench.store("g30")]
    peer = [sys.executable, "-m", "granian", f"{__name__}:empty", "--interface=asgi", "--http=1", "--no-log"]
    launches = []
    for _ in range(3):
        with launched(*serve) as (_, _, seconds):
            launches.append(seconds)
    bench.report("Launch to the first prediction, 30M store", duration(statistics.median(launches)))
    if not (wrk := bench.program("wrk")):
        return
    load, typing = Load(bench, wrk, ("predict",)), Load(bench, wrk, ("complete",), 50_000)
    with launched(*serve) as (url, _, _), launched(*peer) as (peer_url, _, _):
        rounds = [(*load(url, 2), *load(peer_url, 2), *typing(url, 2)) for _ in range(3)]
        medians = list(map(statistics.median, zip(*rounds, strict=True)))
        peer_rate, peer_p99 = medians[2:4]
        for job, (rate, p99) in (("complete", medians[4:]), ("predict", medians[:2])):
            title, beside = f"/v1/{job} a second, one worker", f"empty FastAPI route {peer_rate:,.0f}"
            bench.report(title, f"{rate:,.0f}", beside, f"{rate / peer_rate:.2f}")
            bench.report("Their p99", duration(p99), duration(peer_p99), f"{p99 / peer_p99:.2f}")
        with meanwhile(f"{url}/v1/generate", [{"length": 10_000, "count": 5}]):
            bench.report("Their p99, while long texts are generated", duration(load(url, 4)[1]))
    if bench.has_module("transformers"):
        bodies = [{"text": line[:60], "semantic": True} for line in load.lines[:2000]]
        with launched(*serve, "--semantic") as (url, _, seconds):
            with meanwhile(f"{url}/v1/complete", bodies) as answered:
                p99, done = load(url, 5)[1], len(answered)
            bench.report(
                f"Their p99, beside 4 semantic callers ({done / 5:.1f} answers a second)", duration(p99)
            )
            bench.report("Launch to the first prediction, with --semantic", duration(seconds))
