"""A caller without the token cannot confirm a guess at a private string."""

import pytest

from tests.serving import make_store, serving

TEXT = (
    "write to jo@x.org today please\n" * 3
    + "pay with 4111 1111 1111 1234 today please\n" * 3
    + "ring 06 12 34 56 78 today please\n" * 3
    + "see x.org/k3y today please\n" * 3
    + "in 1999 we paid\n" * 3
)


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(make_store(tmp_path_factory.mktemp("context"), TEXT)) as service:
        yield service


def ask(caller, route, text, **options):
    reply = caller.post(f"/v1/{route}", json={"text": text, **options})
    return reply.json()["suggestions"]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("write to jo@x.org ", "write to al@x.org "),
        ("write to jo@x.org", "write to al@x.org"),
        ("jo@x.org today pl", "al@x.org today pl"),
        ("with 4111 1111 ", "with 4111 2222 "),
        ("1111 1234 to", "1111 9876 to"),
        ("34 56 78 ", "34 56 87 "),
        ("56 78 today ", "65 78 today "),
        ("see x.org/k3y ", "see x.org/k4y "),
    ],
)
@pytest.mark.parametrize("route", ["predict", "complete", "edits"])
def test_a_right_guess_gets_the_same_answer_as_a_wrong_one(service, route, right, wrong):
    assert ask(service.stranger, route, right) == ask(service.stranger, route, wrong)
    if right.endswith(" "):
        assert ask(service.http, route, right) != ask(service.http, route, wrong)


def test_what_follows_a_private_string_and_ordinary_numbers_are_still_context(service):
    best = ask(service.stranger, "complete", "write to jo@x.org today pl")[0]
    assert (best["word"], best["context"], best["replaces"]) == ("please", "today", "pl")
    assert ask(service.stranger, "predict", "in 1999") == ask(service.http, "predict", "in 1999")
    batch = service.stranger.post("/v1/predict", json={"texts": ["to jo@x.org"]}).json()["results"][0]
    assert (batch["text"], batch["suggestions"][0]["context"]) == ("to jo@x.org", "")


def test_a_prompt_with_a_private_string_needs_the_token(service):
    assert service.stranger.get("/v1/generate?text=to+jo@x.org").status_code == 401
    assert "today" in service.http.get("/v1/generate?text=to+jo@x.org").text
