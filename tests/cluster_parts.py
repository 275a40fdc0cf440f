"""Real servers for the cluster tests, all on loopback, and ways to compare what was counted."""

import os
import random
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import accumulate

import duckdb

#: Run by each worker, so that a small corpus makes many tasks.
SMALL_TASKS = "from ngramdb.ingest import read\nread.BLOCK, read.SHARE = 20_000, 50_000\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def prose(lines, seed=0):
    """Text in which a few words are most of the words."""
    chance = random.Random(seed)
    words = ["the", "of", "London", "café", "<s>", "won't", *(f"w{n}" for n in range(3000))]
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    drawn = (chance.choices(words, cum_weights=weights, k=chance.randint(1, 20)) for _ in range(lines))
    return "".join(" ".join(line) + ".\n" for line in drawn)


def tables(store):
    """All that the counts decide."""
    with duckdb.connect() as connection:
        connection.execute(f"ATTACH '{store.path}' AS store (READ_ONLY); USE store")
        names = [name for (name,) in connection.sql("SHOW TABLES").fetchall()]
        found = {
            name: connection.sql(f"FROM {name}").fetchall()
            for name in names
            if name not in ("sources", "ngramdb_tokens")
        }
        found["sources"] = connection.sql("SELECT name, records, tokens FROM sources").fetchall()
    assert found["ngrams_1"]
    return found


class Dask:
    """A scheduler and its workers, each a process of its own."""

    def __init__(self, folder, environment=()):
        self.folder, self.environment, self.processes = folder, dict(environment), []
        port = free_port()
        self.address = f"tcp://127.0.0.1:{port}"
        self.log = folder / "dask.log"
        (folder / "small_tasks.py").write_text(SMALL_TASKS)
        self.scheduler = self._start("scheduler", "--port", str(port))
        wait_for_port(port)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def add_workers(self, count, **environment):
        from distributed import Client

        options = ["--nthreads", "1", "--no-nanny", "--memory-limit", "2GB", "--preload", "small_tasks.py"]
        options += ["--local-directory", str(self.folder)]
        added = [self._start("worker", self.address, *options, **environment) for _ in range(count)]
        with Client(self.address, set_as_default=False) as client:
            client.wait_for_workers(sum(each.poll() is None for each in self.processes) - 1, timeout=60)
        return added

    def _start(self, program, *options, **environment):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *options]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with self.log.open("a") as log:
            env = os.environ | self.environment | environment
            self.processes.append(subprocess.Popen(command, cwd=self.folder, env=env, stdout=log, stderr=log))
        return self.processes[-1]


def wait_for_port(port):
    deadline = time.monotonic() + 60
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def s3_server():
    """Yields the environment that leads to it, and nowhere else."""
    port = free_port()
    environment = {
        "AWS_ENDPOINT_URL": f"http://127.0.0.1:{port}",
        "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{port}",
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": os.devnull,
        "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-m", "moto.server", "--host", "127.0.0.1", "--port", str(port)]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | environment, **quiet) as server:
        try:
            wait_for_port(port)
            yield environment
        finally:
            server.kill()
