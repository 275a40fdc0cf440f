"""Who may read, teach and erase."""

import duckdb
import pytest

import ngramdb
from ngramdb.files import Files
from ngramdb.service.failures import fault
from ngramdb.service.token_file import launch_token
from tests.serving import CORPUS, bearer, make_store, serving

FRIEND = "https://friend.example"
TOKEN = bearer("s3cret")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = make_store(tmp_path_factory.mktemp("safety"), CORPUS, source="diary")
    ngramdb.Store(path).learn("pin is zq81kx\n" * 5)
    ngramdb.Store(path).block("bread")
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
        local.http.get("/v1/learned", headers=headers),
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


def test_learned_text_names_and_paths_need_the_token(local):
    assert str(local.store) in local.http.get("/v1/info").text
    replies = (
        local.stranger.get("/v1/predict?text=pin+is&k=100&personal=true"),
        local.stranger.get("/v1/complete?text=pin+is+zq&phrases=true"),
        local.stranger.post("/v1/complete", json={"texts": ["zq", "pin is "]}),
        local.stranger.get("/v1/generate?text=pin+is&count=50&method=kneser-ney"),
        local.stranger.get("/v1/info"),
    )
    for secret in ("zq81kx", local.store.parent.name, "text.txt", "diary", "detail"):
        assert secret not in "".join(reply.text for reply in replies)
    assert local.stranger.get("/v1/score?text=zq81kx").json()["oov"] == 1
    assert "never seen" in local.stranger.get("/v1/generate?containing=zq81kx").text


@pytest.mark.parametrize("headers", [{}, bearer("guess"), {"x-forwarded-for": "127.0.0.1"}])
def test_teaching_erasing_and_listing_need_the_token(local, public, headers):
    for caller in (local.stranger, public.stranger):
        assert caller.post("/v1/learn", json={"text": "planted"}, headers=headers).status_code == 401
        assert caller.post("/v1/forget", json={"all": True}, headers=headers).status_code == 401
        assert caller.get("/v1/learned", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("route", "options"),
    [
        ("predict", {"text": "we sell warm"}),
        ("complete", {"text": "we sell warm br"}),
        ("complete", {"texts": ["we sell warm br"]}),
        ("generate", {"text": "we sell warm"}),
        ("generate", {"containing": "bread"}),
    ],
)
@pytest.mark.parametrize("level", ["slurs", "off"])
def test_a_weaker_filter_needs_the_token(local, route, options, level):
    path, weaker = f"/v1/{route}", options | {"filter": level}
    assert "bread" in local.http.post(path, json=options | {"filter": "off"}).text
    assert local.stranger.post(path, json=weaker).status_code == 401
    if "texts" not in options:
        assert local.stranger.get(path, params=weaker).status_code == 401
    assert local.stranger.post(path, json=options | {"filter": "strict"}).status_code != 401


@pytest.mark.parametrize(
    "guess",
    ["jo@x.org", "4111111111111111", "+44 20 7946 0958", "1 1 1 1 7946 0958", "https://x.org/r?token=k3y"],
)
def test_looking_up_a_private_string_needs_the_token(local, guess):
    assert local.http.get("/v1/score", params={"text": f"it is {guess}."}).status_code == 200
    assert local.stranger.get("/v1/score", params={"text": f"it is {guess}."}).status_code == 401
    assert local.stranger.get("/v1/generate", params={"containing": guess}).status_code == 401
    assert local.stranger.get("/v1/score?text=1,000,000+mp3+files+by+5:30+in+2016").status_code == 200


def test_only_a_trusted_caller_is_told_what_is_wrong_with_the_store(local):
    with duckdb.connect(local.store):  # a writer locks readers out
        told, hidden = local.http.get("/v1/info"), local.stranger.get("/v1/info")
    assert told.status_code == hidden.status_code == 409
    assert local.store.name in told.text
    assert local.store.name not in hidden.text


def test_a_token_of_the_users_own_is_not_printed(public):
    assert public.words("pin is", headers=TOKEN)[0] == "zq81kx"
    assert "s3cret" not in public.log.read_text()
    assert public.http.get("/healthz", headers={"host": "words.example"}).json()["trusted"] is False
    assert public.http.get("/healthz", headers={"host": "other.example"}).status_code == 403


def test_every_service_and_process_on_a_store_takes_the_token_in_its_file(local):
    file = Files(local.store).token
    with serving(local.store, "--workers", "2") as second:
        assert second.token == local.token == file.read_text().strip()
        for _ in range(10):
            assert second.http.get("/healthz", headers={"connection": "close"}).json()["trusted"]
    assert file.stat().st_mode & 0o777 == 0o600
    assert str(file) in local.log.read_text()


def test_a_restart_makes_a_new_token():
    files, tokens = Files("ngrams.duckdb"), set()
    for _ in range(2):
        with launch_token(files) as (token, path):
            assert path.read_text() == f"{token}\n"
            tokens.add(token)
    assert len(tokens) == 2


def test_a_token_file_that_others_could_open_is_replaced():
    files = Files("ngrams.duckdb")
    files.token.write_text("known")
    files.token.chmod(0o644)
    with files.token.open() as held, launch_token(files) as (token, path):
        assert (held.read(), path.read_text().strip(), path.stat().st_mode & 0o777) == ("known", token, 0o600)


def test_where_no_file_can_be_made_the_token_goes_to_the_cache_or_only_to_the_link(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    files = Files("file/ngrams.duckdb")  # unlike a read-only folder, this stops root too
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    with launch_token(files) as (token, path):
        assert (path.parent, path.read_text().strip()) == (tmp_path / "cache" / "ngramdb", token)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "file"))
    with launch_token(files) as (token, path):
        assert (len(token), path) == (48, None)


def test_no_token_trusts_every_caller_but_only_on_loopback(store, cli):
    with serving(store, "--no-token") as service:
        assert service.stranger.get("/v1/learned").json()["total"] == 5
    for more in (("--host", "0.0.0.0"), ("--allow-host", "proxy.example"), ("--token", "s3cret")):
        assert "leave out" in cli("serve", "--store", store, "--no-token", *more, status=2).stderr


def test_a_fault_is_logged_without_its_message(caplog):
    typed = "sword" + "fish"
    with pytest.raises(KeyError) as raised:
        {}[typed]
    assert fault(raised.value).status == 500
    assert "KeyError" in caplog.text
    assert typed not in caplog.text


def test_a_wrong_launch_says_why(store, local, cli):
    assert "name one site" in cli("serve", "--store", store, "--allow-origin", "*", status=2).stderr
    assert "no store" in cli("serve", "--port", 0, status=1).stderr
    taken = local.http.base_url.port
    assert "--port" in cli("serve", "--store", store, "--port", taken, status=1).stderr
