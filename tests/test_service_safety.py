"""Who may read, teach and erase."""

import socket

import pytest

import ngramdb
from ngramdb.service.failures import fault
from tests.serving import make_store, serving

FRIEND = "https://friend.example"
TOKEN = {"authorization": "Bearer s3cret"}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = make_store(tmp_path_factory.mktemp("safety"))
    ngramdb.Store(path).learn("pin is zq81kx\n" * 5)
    return path


@pytest.fixture(scope="module")
def local(store):
    with serving(store, "--allow-origin", FRIEND) as service:
        yield service


@pytest.fixture(scope="module")
def public(store):
    with serving(store, "--host", "0.0.0.0", "--token", "s3cret", "--allow-host", "words.example") as service:
        yield service


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "127.0.0.1.other.example"},
        {"host": "localhost@other.example"},
        {"host": "other.example", "origin": "http://other.example"},
        {"origin": "https://other.example"},
        {"origin": f"{FRIEND}.other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_teach_nor_erase(local, headers):
    for reply in (
        local.http.get("/v1/predict?text=pin+is", headers=headers),
        local.http.get("/v1/info", headers=headers),
        local.http.post("/v1/learn", json={"text": "planted"}, headers=headers),
        local.http.post("/v1/forget", json={"all": True}, headers=headers),
    ):
        assert reply.status_code == 403
        assert "access-control-allow-origin" not in reply.headers
    assert set(ngramdb.Store(local.store).learned()) == {"pin is zq81kx"}


def test_the_user_and_a_named_site_get_in(local):
    for headers in (
        {},
        {"origin": local.url},
        {"host": "localhost:9"},
        {"host": "[::1]"},
        {"origin": FRIEND},
    ):
        assert local.words("pin is", headers=headers)[0] == "zq81kx"
    refused = local.http.get("/v1/predict", headers={"origin": FRIEND})
    assert (refused.status_code, refused.headers["access-control-allow-origin"]) == (422, FRIEND)


def test_a_form_cannot_post(local):
    reply = local.http.post("/v1/forget", content='{"all": true}', headers={"content-type": "text/plain"})
    assert reply.status_code == 415


def test_no_request_names_a_file(local):
    for path in ("/static/%2e%2e/app.py", "/static/..%2fapp.py", "/ngrams.duckdb", "/static/"):
        assert local.http.get(path).status_code == 404
    assert "frame-ancestors 'none'" in local.http.get("/").headers["content-security-policy"]


def test_on_another_address_learned_text_and_paths_need_the_token(public):
    assert public.words("pin is", headers=TOKEN)[0] == "zq81kx"
    assert str(public.store) in public.http.get("/v1/info", headers=TOKEN).text
    seen = "".join(
        reply.text
        for reply in (
            public.http.get("/v1/predict?text=pin+is&k=100&personal=true"),
            public.http.get("/v1/complete?text=pin+is+zq&phrases=true"),
            public.http.post("/v1/complete", json={"texts": ["zq", "pin is "]}),
            public.http.get("/v1/generate?text=pin+is&count=50&method=kneser-ney"),
            public.http.get("/v1/info"),
        )
    )
    for secret in ("zq81kx", public.store.parent.name, "text.txt", "detail"):
        assert secret not in seen
    assert public.http.get("/v1/score?text=zq81kx").json()["oov"] == 1


def test_on_another_address_writes_need_the_token(public):
    for headers in ({}, {"authorization": "Bearer guess"}, {"x-forwarded-for": "127.0.0.1"}):
        assert public.http.post("/v1/learn", json={"text": "planted"}, headers=headers).status_code == 401
        assert public.http.post("/v1/forget", json={"all": True}, headers=headers).status_code == 401
    assert public.http.post("/v1/forget", json={"text": "planted"}, headers=TOKEN).json() == {"forgotten": 0}
    assert public.http.get("/healthz", headers={"host": "words.example"}).json()["trusted"] is False
    assert public.http.get("/healthz", headers={"host": "other.example"}).status_code == 403


@pytest.mark.parametrize("arguments", [("--host", "0.0.0.0"), ("--allow-host", "proxy.example")])
def test_an_exposed_service_with_no_token_trusts_nobody(store, arguments):
    with serving(store, *arguments) as service:
        assert "zq81kx" not in service.words("pin is", headers={"authorization": "Bearer None"})
        assert "NGRAMDB_TOKEN" in service.http.post("/v1/learn", json={"text": "a"}).json()["detail"]


def test_a_fault_is_logged_without_its_message(caplog):
    typed = "sword" + "fish"
    with pytest.raises(KeyError) as raised:
        {}[typed]
    assert fault(raised.value).status == 500
    assert "KeyError" in caplog.text
    assert typed not in caplog.text


def test_a_wrong_launch_says_why(store, cli):
    assert "name one site" in cli("serve", "--store", store, "--allow-origin", "*", status=2).stderr
    assert "no store" in cli("serve", "--port", 0, status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in cli("serve", "--store", store, "--port", taken.getsockname()[1], status=1).stderr
