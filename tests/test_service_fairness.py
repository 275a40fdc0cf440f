"""No caller can starve the others. `tests/benchmarks/serving_fairness.py` has the times."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

import ngramdb
from tests.serving import CORPUS, make_store, serving

WORDS = [f"w{first}{second}" for first in "abcdefghijkl" for second in "abcdefghijkl"]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    text = CORPUS + "".join(f"a {word} then more.\n" * 3 for word in WORDS)
    with serving(make_store(tmp_path_factory.mktemp("fairness"), text)) as service:
        yield service


def test_a_pipeline_that_is_never_read_meets_back_pressure(service):
    def memory():
        return sum(each.memory_info().rss for each in service.processes())

    before = memory()
    requests = b"GET /v1/predict?text=a&k=100 HTTP/1.1\r\nhost: localhost\r\n\r\n" * 1000
    with service.connect() as connection:
        connection.settimeout(1)
        with pytest.raises(TimeoutError):
            for _ in range(500):  # 29 MB, whose replies would be 6 GB
                connection.sendall(requests)
        assert service.words("i want to")[0] == "go"
        assert memory() - before < 20e6


def test_half_sent_requests_are_closed(service):
    post = b"POST /v1/predict HTTP/1.1\r\nhost: localhost\r\ncontent-length: 20\r\n\r\n{"
    halves = [b"", b"GET /v1/predict?text=a HTTP/1.1\r\nho", post] * 100
    with ExitStack() as stack:
        connections = [stack.enter_context(service.connect()) for _ in halves]
        for connection, half in zip(connections, halves, strict=True):
            connection.sendall(half)
        assert service.words("i want to")[0] == "go"
        replies = {connection.makefile("rb").read()[:12] for connection in connections}  # read until closed
    assert replies == {b"", b"HTTP/1.1 408"}


@pytest.mark.parametrize("phrases", [False, True])
def test_others_are_answered_during_the_largest_batch(service, phrases):
    body = {"texts": ["a "] * 1000, "k": 100, "phrases": phrases}
    with ThreadPoolExecutor(1) as pool, service.connect() as connection:
        content = service.http.build_request("POST", "/", json=body).read()
        head = b"POST /v1/complete HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\n"
        connection.sendall(head + b"content-length: %d\r\n\r\n%b" % (len(content), content))
        status, answered = pool.submit(connection.recv, 12), 0
        while not status.done():
            answered += service.words("i want to")[0] == "go"
    assert status.result() == b"HTTP/1.1 200"
    assert answered > 5


@pytest.mark.parametrize("run", ["🇫🇷" * 2048, "\u0f73" * 10_000, "\u0301\u0316" * 5000], ids=len)
def test_long_runs_of_marks_are_answered(service, run):
    reply = service.http.post("/v1/complete", json={"text": run, "k": 100, "phrases": True})
    assert reply.json()["text"] == run


def test_many_phrases_are_the_stores_although_a_worker_finds_them(service):
    found = ngramdb.Store(service.store).complete("a w", 100, phrases=True)
    assert "phrase" in {each.kind for each in found}
    reply = service.http.get("/v1/complete?text=a+w&k=100&phrases=true")
    assert reply.json()["suggestions"] == [each.as_dict() for each in found]


def test_many_calls_of_learn_then_forget_each_show_in_the_next_prediction(service):
    for word in WORDS:
        assert service.http.post("/v1/learn", json={"text": f"after {word}x comes {word}y"}).is_success
    assert service.words("after wabx comes")[0] == "waby"
    service.http.post("/v1/forget", json={"text": "waby"})
    assert "waby" not in service.words("after wabx comes")
