"""Each user's learned text, kept apart from every other's."""

import gzip
import json
import random
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import ngramdb
from ngramdb.model import profiles
from tests.serving import make_store, serving

TEXT = "see you at the station\nsee you at the park\n" + "we receive a letter\n" * 50
PERSONAL_OF_0_1_0 = Path(__file__).with_name("formats") / "personal-1.gz"


def words(suggestions):
    return [each.word for each in suggestions]


def test_a_profile_answers_as_if_its_user_were_alone(build):
    """New words get the same ids in every profile, so whatever profiles share by id would show here."""
    chance = random.Random(0)
    spellings = ["quayside", "Quayside", "quarry", "recieve", "Recieve", "zq81kx99z", "the", "at", "park"]
    together, alone = build(TEXT), {name: build(TEXT) for name in ("ann", "bob", "default")}
    for _ in range(60):
        name, phrase = chance.choice(list(alone)), " ".join(chance.choices(spellings, k=3))
        if chance.random() < 0.2:
            assert together.forget(phrase.split()[0], profile=name) == alone[name].forget(phrase.split()[0])
        else:
            together.learn(phrase, profile=name)
            alone[name].learn(phrase)
        for name, store in alone.items():
            assert together.learned(profile=name) == store.learned()
            for text in ("at the ", "the qua", "quaysdie", "thequayside", "re-qua", "we rec", "recieve "):
                assert together.complete(text, 9, profile=name) == store.complete(text, 9)


def test_threads_with_different_profiles_share_a_store(build):
    store = build(TEXT)
    names = ["quayside", "quarry", "quay", "quadrangle"]
    for name in names:
        store.learn(f"see you at the {name}", profile=name)

    def offered(name):
        return {word for _ in range(300) for word in words(store.complete("the qua", profile=name))}

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(offered, names)) == [{name} for name in names]


def test_the_commands_take_a_profile_and_a_running_process_follows_them(build, cli, monkeypatch):
    store = build(TEXT)
    assert store.complete("the qua", profile="ann") == []
    cli("learn", "at the quayside", "--profile", "ann")
    assert words(store.complete("the qua", profile="ann")) == ["quayside"]
    assert store.complete("the qua") == store.complete("the qua", profile="ann", personal=False) == []
    assert "quayside" in cli("predict", "at the", "--profile", "ann").stdout
    assert json.loads(cli("learned", "--profile", "ann", "--json").stdout)["phrases"] == ["at the quayside"]
    assert "0 phrases" in cli("forget", "--all").stdout
    monkeypatch.setenv("NGRAMDB_PROFILE", "ann")
    assert "1 phrase" in cli("forget", "quayside").stdout
    assert store.complete("the qua", profile="ann") == []
    assert not any(b"quayside" in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_a_store_can_be_opened_for_one_profile(build):
    other, store = build(TEXT), ngramdb.open(profile="ann")
    assert store.complete("the qua") == []
    store.learn("the quayside")
    assert words(store.complete("the qua")) == ["quayside"]
    assert store.complete("the qua", profile="default") == []
    assert (other.learned(), other.learned(profile="ann")) == ([], ["the quayside"])


def test_what_0_1_0_learned_is_the_default_profile(build):
    store = build(TEXT)
    store.files.personal.write_bytes(before := gzip.decompress(PERSONAL_OF_0_1_0.read_bytes()))
    store.learn("we meet at the quarry, go", profile="ann")
    phrases = ["we meet at the Quayside", "my pin", "is safe"]
    assert store.learned() == store.learned(profile="default") == phrases
    assert words(store.complete("the qua")) == ["Quayside"]
    assert words(store.complete("the qua", profile="ann")) == ["quarry"]
    assert "go" not in words(store.predict("quarry,", 50, profile="ann"))  # that file blocks it
    assert store.forget(all=True, profile="ann") == 1
    assert store.files.personal.read_bytes() == before


def test_any_name_is_a_profile_of_its_own_in_a_private_folder(build):
    store = build(TEXT)
    names = ["ann", "Ann", "../ann", "a/b", ".", "José", "山" * 200]
    before = set(Path().iterdir())
    for name in names:
        store.learn(f"i am {name}", profile=name)
    assert [store.learned(profile=name) for name in names] == [[f"i am {name}"] for name in names]
    [folder] = set(Path().iterdir()) - before
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert [stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()] == [0o600] * len(names)
    for each in (store, ngramdb.Store("other.duckdb")):
        assert each.ingest(".", source="all")["sources"][0]["files"] == 1


@pytest.mark.parametrize("name", ["", " ", "a\nb", "\udcff", "a" * 201, 7, ["ann"]])
def test_a_wrong_name_is_refused(build, name):
    store = build(TEXT)
    for call in (store.predict, store.learn, store.forget):
        with pytest.raises(ngramdb.UsageError, match="profile cannot be"):
            call("see you", profile=name)


def test_few_profiles_stay_loaded_and_the_others_come_back_whole(build, monkeypatch):
    monkeypatch.setattr(profiles, "_CHARACTERS", 1)
    store = build(TEXT)
    names = [f"qua{letter}" for letter in "bcdefg"]
    for name in names:
        store.learn(f"the {name}", profile=name)
    usual, first, *_, last = (store.predictor(name).learned for name in ("default", *names))
    assert store.predictor(names[-1]).learned is last
    assert store.predictor("default").learned is usual
    assert store.predictor(names[0]).learned is not first
    assert [words(store.complete("the qua", profile=name)) for name in names] == [[name] for name in names]


def test_profiles_follow_an_ingest(build):
    store = build(TEXT)
    store.learn("the quayside", profile="ann")
    assert words(store.complete("the qua", profile="ann")) == ["quayside"]
    store.ingest(texts=["a quarry and an apple"], source="more")
    assert words(store.complete("the qua", profile="ann")) == ["quayside", "quarry"]


def test_only_a_trusted_caller_has_a_profile(tmp_path):
    with serving(make_store(tmp_path, TEXT)) as service:
        for name, text in (("ann", "the quayside"), ("bob", "the quarry")):
            assert service.http.post("/v1/learn", json={"text": text, "profile": name}).json() == {
                "learned": 1
            }
        assert service.words("the qua", "complete", profile="ann") == ["quayside"]
        assert service.words("the qua", "complete") == []
        asked = {"text": "the qua", "profile": "bob"}
        assert service.http.post("/v1/edits", json=asked).json()["suggestions"][0]["word"] == "quarry"
        assert service.http.get("/v1/learned?profile=bob").json() == {"phrases": ["the quarry"], "total": 1}
        assert service.http.get("/v1/predict?text=a&profile=").status_code == 422

        for route in ("predict", "complete", "edits", "learn", "forget"):
            assert service.stranger.post(f"/v1/{route}", json=asked).status_code == 401
        assert (
            service.stranger.post("/v1/complete", json={"texts": ["a"], "profile": "bob"}).status_code == 401
        )
        assert service.stranger.get("/v1/learned?profile=bob").status_code == 401

        assert service.http.post("/v1/forget", json={"all": True, "profile": "bob"}).json() == {
            "forgotten": 1
        }
        assert service.words("the qua", "complete", profile="bob") == []
        assert service.words("the qua", "complete", profile="ann") == ["quayside"]
