"""The corpus's text over HTTP: who gets it, and that building its cache holds nobody up."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import duckdb
import pytest
from filelock import FileLock

import ngramdb
from ngramdb.corpus.cache import StoredText
from ngramdb.service.served_store import ServedStore
from ngramdb.service.settings import ServiceSettings
from ngramdb.service.text_cache import CacheBuilder, NotBuilt
from ngramdb.service.worker import Worker
from tests.serving import CORPUS, eventually, make_store, serving


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(make_store(tmp_path_factory.mktemp("searching"))) as service:
        yield service


def test_the_routes_answer_as_the_methods_do(service):
    store = ngramdb.open(service.store)
    for route, options in [
        ("search", {"pattern": "want to *", "k": 2, "sort": "after", "source": "text"}),
        ("top", {"n": 2, "k": 3}),
        ("top", {"near": "go"}),
    ]:
        got, posted = (
            service.http.get(f"/v1/{route}", params=options),
            service.http.post(f"/v1/{route}", json=options),
        )
        assert got.json() == posted.json() == getattr(store, route)(**options)
    assert service.words("i want to g", "complete", whole=True) == [
        "I want to go home.",
        "I want to get some tea.",
    ]


def test_corpus_text_needs_the_token(service):
    for route, options in [
        ("search", {"pattern": "home"}),
        ("top", {"n": 6}),
        ("complete", {"text": "i", "whole": True}),
    ]:
        assert service.stranger.get(f"/v1/{route}", params=options).status_code == 401
        assert service.stranger.post(f"/v1/{route}", json=options).status_code == 401
    for route, texts in [("edits", {"text": "i"}), ("complete", {"texts": ["i"]})]:
        reply = service.stranger.post(f"/v1/{route}", json={**texts, "whole": True})
        assert reply.status_code == 401 and "--public-entries" in reply.text


def test_bad_requests(service):
    for options in ({"pattern": "* *"}, {"pattern": "a", "k": 101}, {"pattern": "a", "memory": "9GB"}, {}):
        assert service.http.post("/v1/search", json=options).status_code == 422
    assert "no source 'other'" in service.http.get("/v1/search?pattern=a&source=other").json()["detail"]


def test_predictions_go_on_while_the_cache_is_built_and_a_removed_source_is_gone(service):
    store = ngramdb.open(service.store)
    store.ingest(texts=["a zebra went by"], source="zoo")
    count = partial(service.http.get, "/v1/search?pattern=zebra")
    with ThreadPoolExecutor() as pool:
        with FileLock(f"{store.files.corpus_work}.lock"):  # as if another process were building it
            asked = pool.submit(count)
            assert all(service.words("i want") for _ in range(50))
            assert service.stranger.get("/v1/generate").status_code == 200
            assert not asked.done() or asked.result().status_code == 503
        assert eventually(lambda: count().json().get("count")) == 1
    store.remove("zoo")
    assert eventually(lambda: count().json().get("sources")) == {"text": 0}


def test_a_build_outlasts_the_request_that_began_it(tmp_path):
    store = ngramdb.open(make_store(tmp_path))
    builder = CacheBuilder(partial(StoredText, store.files, None, None), seconds=0)
    worker = Worker(partial(ServedStore, ServiceSettings(store.path)))

    async def ask():
        with pytest.raises(NotBuilt, match="try again"):
            await builder.call(worker, "search", pattern="home")
        await asyncio.to_thread(eventually, store.files.corpus.exists)
        return await builder.call(worker, "search", pattern="home")

    try:
        assert asyncio.run(ask())["count"] == 5
    finally:
        worker.close()
        builder.close()


def test_public_entries_open_nothing_else_and_novel_text_needs_no_cache(tmp_path):
    store = make_store(tmp_path, CORPUS + "I want a damn break\n" * 9)
    with serving(store, "--public-entries") as service:
        ask = partial(service.stranger.get, "/v1/complete")
        found = ask(params={"text": "i want", "whole": True}).json()["suggestions"]
        assert [each["count"] for each in found] == [5, 3, 2]
        assert ask(params={"text": "i want", "whole": True, "filter": "off"}).status_code == 401
        assert service.stranger.get("/v1/search?pattern=home").status_code == 401

        with duckdb.connect(store) as client:
            client.execute("DELETE FROM ngramdb_tokens")
        assert service.stranger.get("/v1/generate?novel=true").json()["text"]
        reply = service.http.get("/v1/search?pattern=home")
        assert reply.status_code == 409 and "are gone from the store" in reply.text
