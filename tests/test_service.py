"""The routes, their limits, and their description."""

import inspect
import re
import subprocess
import sys

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from prometheus_client.parser import text_string_to_metric_families

import ngramdb
from ngramdb.service.worker import MAX_SECONDS
from tests.serving import make_store, serving


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(make_store(tmp_path_factory.mktemp("service"))) as service:
        yield service


@pytest.mark.parametrize("route", ["predict", "complete"])
@given(text=st.text("I want tog+&=%é\n'\x00😀", max_size=12), k=st.integers(1, 9))
def test_each_way_of_asking_gives_what_the_store_gives(service, route, text, k):
    found = getattr(ngramdb.Store(service.store), route)(text, k)
    expected = {"text": text, "suggestions": [each.as_dict() for each in found]}
    path, options = f"/v1/{route}", {"text": text, "k": k}
    assert service.http.get(path, params=options).json() == expected
    assert service.http.post(path, json=options).json() == expected
    assert service.http.get(path, params=options, headers={"origin": service.url}).json() == expected
    # These two pass the fast path by: one has an empty field, and the other is a batch.
    assert service.http.get(f"{path}?&{httpx.QueryParams(options)}").json() == expected
    assert service.http.post(path, json={"texts": [text] * 2, "k": k}).json() == {"results": [expected] * 2}


def test_generate_score_and_info_are_the_stores(service):
    store = ngramdb.Store(service.store)
    texts = store.generate("I want", length=12, count=2, seed=3, top_k=2)
    options = {"text": "I want", "length": 12, "count": 2, "seed": 3}
    for name in ("top_k", "top-k"):
        assert service.http.get("/v1/generate", params=options | {name: 2}).json()["texts"] == texts
        assert service.http.post("/v1/generate", json=options | {name: 2}).json()["text"] == texts[0]
    assert service.http.get("/v1/score?text=i+want+yaks").json() == store.score("i want yaks")
    info = service.http.get("/v1/info").json()
    assert (info["rows"], info["store"]) == (store.info()["rows"], str(store.path))


@pytest.mark.parametrize("route", ["predict", "complete", "generate", "score", "forget"])
def test_a_route_takes_its_methods_options_with_their_defaults(service, route):
    described = service.http.get("/openapi.json").json()["components"]["schemas"][f"{route.title()}Body"]
    keywords = inspect.signature(getattr(ngramdb.Store, route)).parameters
    fields = {name: each.get("default") for name, each in described["properties"].items()}
    assert {name: each for name, each in fields.items() if name not in ("text", "texts")} == {
        name: each.default for name, each in keywords.items() if name not in ("self", "text")
    }


def test_learning_and_forgetting_show_at_the_next_request(service):
    assert service.http.post("/v1/learn", json={"text": "my pin is zq81kx"}).json() == {"learned": 1}
    assert "zq81kx" in service.words("my pin is")
    assert "zq81kx" not in service.words("my pin is", personal=False)
    assert service.http.post("/v1/forget", json={"text": "zq81kx"}).json() == {"forgotten": 1}
    assert "zq81kx" not in service.words("my pin is")
    assert service.http.post("/v1/forget", json={"all": True}).json() == {"forgotten": 1}


def test_learned_phrases_come_in_pages(service):
    phrases = [f"phrase {number}" for number in range(120)]
    service.http.post("/v1/learn", json={"text": "\n".join(phrases)})
    assert service.http.get("/v1/learned").json() == {"phrases": phrases[:100], "total": 120}
    assert service.http.get("/v1/learned?offset=115&limit=3").json()["phrases"] == phrases[115:118]
    assert service.http.get("/v1/learned?limit=1001").status_code == 422
    service.http.post("/v1/forget", json={"all": True})
    assert service.http.get("/v1/learned").json() == {"phrases": [], "total": 0}


def test_a_post_that_offers_an_upgrade_to_http_2_keeps_its_body(service):
    offer = {"connection": "Upgrade, HTTP2-Settings", "upgrade": "h2c", "http2-settings": "AAMAAABk"}
    reply = service.http.post("/v1/predict", json={"text": "i want to"}, headers=offer)
    assert reply.json()["suggestions"][0]["word"] == "go"


def test_a_word_blocked_by_another_door_is_not_offered(service):
    store = ngramdb.Store(service.store)
    store.block("bread")
    assert "bread" not in service.words("we sell warm")
    store.allow("bread")
    assert service.words("we sell warm")[0] == "bread"


@pytest.mark.parametrize(
    ("route", "body", "status", "said"),
    [
        ("predict", {"text": "a" * 10_001}, 422, "10000"),
        ("predict", {"text": "a", "k": 101}, 422, "k: input should be less than or equal to 100"),
        ("predict", {"text": "a", "k": True}, 422, "k:"),
        ("predict", {"texts": ["a"] * 1001}, 422, "1000"),
        ("predict", {"text": "a", "texts": []}, 422, "either text or texts"),
        ("predict", {"text": "a", "store": "other.duckdb"}, 422, "no such option"),
        ("predict", {"text": "a", "semantic": True}, 422, "serve --semantic"),
        ("complete", {"text": "a", "method": "x"}, 422, "kneser-ney"),
        ("generate", {"length": 10_001}, 422, "10000"),
        ("generate", {"order": 9}, 422, "order"),
        ("learn", {"text": " "}, 422, "nothing to learn"),
        ("forget", {}, 422, "either"),
        ("sql", {"text": "select 1"}, 404, "not found"),
        ("predict", b'{"text": "\\ud800"}', 422, "text"),
        ("predict", b'{"\\ud800": 1}', 422, ""),
        ("generate", b'{"temperature": NaN}', 422, "finite"),
        ("predict", b"{", 422, "not valid JSON"),
        ("predict", b"\xff", 400, "body"),
        pytest.param("predict", b"[" * 100_000, 400, "body", id="nested"),
        pytest.param("predict", b" " * 3_000_000, 413, "1,000,000 bytes", id="large"),
        pytest.param("predict", iter([b" " * 600_000] * 2), 413, "1,000,000 bytes", id="chunked"),
    ],
)
def test_bad_input_gets_one_clear_line(service, route, body, status, said):
    content = {"json" if isinstance(body, dict) else "content": body}
    reply = service.http.post(f"/v1/{route}", headers={"content-type": "application/json"}, **content)
    assert reply.status_code == status, reply.text
    assert said in reply.json()["detail"]
    assert len(reply.text) < 200


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (b"GET /v1/predict?text=" + b"a" * 100_000 + b" HTTP/1.1\r\n\r\n", b"414"),
        (b"GET /v1/predict?text=".ljust(1_000_000, b"a"), b"431"),
        (b"GET / HTTP/1.1\r\nx: ".ljust(1_000_000, b"a"), b"431"),
        (b"GET /v1/predict?" + b"a&" * 100 + b" HTTP/1.1\r\nhost: localhost\r\n\r\n", b"422"),
        (b"nonsense\r\n\r\n", b"400"),
    ],
    ids=["url", "endless url", "endless header", "many fields", "not http"],
)
def test_a_bad_head_is_refused(service, head, status):
    with service.connect() as connection:
        connection.sendall(head)
        reply = connection.recv(4096)
    assert reply.split()[1] == status


def test_pipelined_requests_are_answered_in_order(service):
    routes = ("predict", "predict", "score", "predict", "complete")
    requests = [
        f"GET /v1/{route}?text=w{at} HTTP/1.1\r\nhost: localhost\r\n" for at, route in enumerate(routes)
    ]
    with service.connect() as connection:
        connection.sendall(("\r\n".join(requests) + "connection: close\r\n\r\n").encode())
        replies = connection.makefile().read()
    assert re.findall(r'"text":"w(\d)"', replies) == list("01234")


def test_metrics_count_requests_and_hold_no_text(service):
    def answered():
        families = text_string_to_metric_families(service.http.get("/metrics").text)
        wanted = ("ngramdb_requests_total", {"route": "/v1/predict", "status": "200"})
        return sum(each.value for family in families for each in family.samples if each[:2] == wanted)

    before = answered()
    service.words("swordfish")
    service.http.get("/swordfish")
    service.http.get("/v1/predict?text=swordfish&k=swordfish")
    assert answered() == before + 1
    assert "swordfish" not in service.http.get("/metrics").text + service.log.read_text()


def test_schemathesis_finds_no_fault(tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    options = ["--seed=1", "--max-examples=15", "--phases=examples,coverage,fuzzing", f"--checks={checks}"]
    options.append(f"--request-timeout={2 * MAX_SECONDS}")  # the service refuses slower work itself
    with serving(make_store(tmp_path), "--no-token") as service:
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", *options]
        done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Tested: 19" in done.stdout
