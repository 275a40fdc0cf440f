"""The store changes under a running service; its processes start, fail and stop."""

import asyncio
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager

import duckdb
import httpx
import psutil
import pytest
from filelock import FileLock

import ngramdb
from ngramdb.service.failures import Refusal
from ngramdb.service.worker import MAX_SECONDS, MAX_WAITING, Worker
from tests.serving import CORPUS, eventually, make_store, serving


@contextmanager
def load(service):
    """Requests from several threads, each of which must succeed. Yields the best words that came back."""
    stop, seen = threading.Event(), []

    def ask():
        while not stop.wait(0.002):
            seen.append(service.words("i want to")[0])

    with ThreadPoolExecutor(4) as pool:
        askers = [pool.submit(ask) for _ in range(4)]
        try:
            eventually(lambda: seen)
            yield seen
        finally:
            stop.set()
    for asker in askers:
        asker.result()


def edit(store, statement):
    with duckdb.connect(store) as connection:
        connection.execute(statement)


def index_status(service):
    return service.http.get("/healthz").json()["index"]


def slow_workers(service):
    return [each for each in service.processes() if each.nice() > psutil.Process().nice()]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("workers", ["1", "2"])
def test_ingest_and_sql_work_under_load_and_no_request_fails(tmp_path, cli, workers):
    with serving(make_store(tmp_path), "--workers", workers) as service:
        with load(service) as seen:
            (tmp_path / "text.txt").write_text(CORPUS + "I want to juggle.\n" * 50, "utf-8")
            cli("ingest", "text.txt")
            assert service.words("i want to")[0] == "juggle"
            assert "50" in cli("sql", "select count from ngrams_1 where next_word = 'juggle'").stdout
        assert set(seen) == {"go", "juggle"}
        total = f'ngramdb_requests_total{{route="/v1/predict",status="200"}} {len(seen) + 1}.0'
        eventually(lambda: total in service.http.get("/metrics").text, 10)


def test_the_old_index_answers_until_an_sql_edit_is_indexed(tmp_path):
    store = make_store(tmp_path)
    with serving(store) as service, load(service):
        with FileLock(f"{ngramdb.Store(store).files.rebuild}.lock"):  # makes the rebuild as long as we like
            edit(store, "UPDATE ngrams_4 SET count = 900 WHERE next_word = 'sleep'")
            assert (service.words("i want to")[0], index_status(service)) == ("go", "rebuilding")
            service.http.post("/v1/learn", json={"text": "my pin is zq81kx"})
            assert "zq81kx" in service.words("my pin is")
        eventually(lambda: service.words("i want to")[0] == "sleep")
        assert index_status(service) == "current"

        edit(store, "UPDATE ngrams_4 SET count = -1 WHERE next_word = 'sleep'")
        eventually(lambda: index_status(service) == "stale")
        assert service.words("i want to")[0] == "sleep"
        eventually(lambda: "mend that in SQL" in service.log.read_text())


def test_a_mixed_store_that_is_edited_is_reindexed_in_the_background(tmp_path):
    (tmp_path / "other").mkdir()
    other = make_store(tmp_path / "other")
    with serving(make_store(tmp_path, "a b"), "--mix", f"{other}=0.9") as service:
        with FileLock(f"{ngramdb.Store(other).files.rebuild}.lock"):
            edit(other, "UPDATE ngrams_4 SET count = 900 WHERE next_word = 'sleep'")
            assert (service.words("i want to")[0], index_status(service)) == ("go", "rebuilding")
        eventually(lambda: service.words("i want to")[0] == "sleep")
        assert index_status(service) == "current"


@pytest.mark.parametrize(
    ("number", "workers"), [(signal.SIGINT, "1"), (signal.SIGTERM, "1"), (signal.SIGTERM, "2")]
)
def test_shutdown_finishes_the_request_under_way_and_leaves_no_process(tmp_path, number, workers):
    with serving(make_store(tmp_path), "--workers", workers) as service, ThreadPoolExecutor(1) as pool:
        announced = service.log.read_text()
        pending = pool.submit(service.http.get, "/v1/generate?length=1000")
        eventually(lambda: slow_workers(service))
        children = service.processes()
        service.process.send_signal(number)
        assert pending.result().status_code == 200
        assert service.process.wait(30) == 0
        eventually(lambda: all(map(has_ended, children)), 10)
        assert service.log.read_text() == announced


def test_work_that_hangs_holds_up_neither_predictions_nor_shutdown(tmp_path):
    with serving(make_store(tmp_path)) as service, ThreadPoolExecutor(MAX_WAITING + 1) as pool:
        service.http.get("/v1/generate")
        (worker,) = slow_workers(service)
        worker.suspend()
        pending = [pool.submit(service.http.get, "/v1/generate") for _ in range(MAX_WAITING + 1)]
        assert next(as_completed(pending)).result().status_code == 429  # so the rest are in the queue
        assert service.words("i want to")[0] == "go"
        service.process.terminate()
        assert sorted(each.result().status_code for each in pending) == [429] + [503] * MAX_WAITING
        assert service.process.wait(30) == 0
        eventually(lambda: has_ended(worker), 10)


def test_generating_stops_when_its_caller_hangs_up(tmp_path):
    with serving(make_store(tmp_path)) as service:
        service.http.get("/v1/generate")
        (worker,) = slow_workers(service)
        worker.suspend()
        with pytest.raises(httpx.ReadTimeout):
            service.http.post("/v1/generate", json={}, timeout=1)
        eventually(lambda: has_ended(worker), MAX_SECONDS / 2)
        assert service.http.get("/v1/generate").status_code == 200


def test_a_killed_process_is_replaced_and_a_killed_service_leaves_none(tmp_path):
    with serving(make_store(tmp_path)) as service:
        service.http.get("/v1/generate")
        (worker,) = slow_workers(service)
        worker.kill()
        eventually(lambda: service.http.get("/v1/generate").status_code == 200)
        processes = service.processes()
        service.process.kill()
        eventually(lambda: all(map(has_ended, processes)), 10)


def test_a_failure_in_each_process_is_reported_once(tmp_path, cli):
    make_store(tmp_path)
    (tmp_path / "ngramdb.toml").write_text('filter-lists = ["missing.txt"]')
    (line,) = cli("serve", "--port", 0, "--workers", 2, status=1).stderr.splitlines()
    assert "missing.txt" in line


def test_a_signal_during_the_launch_ends_it_quietly(tmp_path):
    make_store(tmp_path)
    command = [sys.executable, "-m", "ngramdb", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        eventually(psutil.Process(process.pid).children)
        process.terminate()
        assert "Traceback" not in process.stderr.read()
    assert process.returncode == 0


class Sleeper:
    def sleep(self, seconds):
        time.sleep(seconds)
        return psutil.Process().pid


def test_a_worker_stops_work_that_overruns_and_starts_afresh():
    worker = Worker(Sleeper, seconds=0.05)
    try:
        first = worker.submit("sleep", seconds=0).result()
        with pytest.raises(Refusal, match="ask for less"):
            asyncio.run(worker.call("sleep", seconds=60))
        eventually(lambda: not psutil.pid_exists(first), 10)
        assert worker.submit("sleep", seconds=0).result() != first
    finally:
        worker.close()
