"""The cache behind `search`: when it is built, who can read it, and that it never outlives its text."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import duckdb
import pytest

import ngramdb
from ngramdb import NgramdbError
from ngramdb.corpus import build as building

SECRET = "zyzzyva"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


@pytest.fixture
def store():
    store = ngramdb.Store("stores/a.duckdb")
    store.ingest(texts=["we like tea", "we like tea"], source="open")
    store.ingest(texts=[f"we like {SECRET}"] * 2, source="secret")
    return store


def holders():
    return [path for path in Path().rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]


def test_it_is_built_once_at_first_use_with_progress(store):
    stages = []
    store = ngramdb.open(store.path, progress=lambda stage, *_: stages.append(stage))
    store.top()
    assert not store.files.corpus.exists()
    assert store.search("we like")["count"] == 4
    assert "sort the text" in stages
    program = (
        "import sys, ngramdb; store = ngramdb.open(sys.argv[1]); store.search('tea'); "
        "store.complete('w', whole=True); assert not {'numpy', 'duckdb'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, store.path], check=True)


@pytest.mark.parametrize("is_read_only", [False, True])
def test_a_removed_source_leaves_nothing(store, is_read_only):
    store.path.parent.chmod(0o555 if is_read_only else 0o755)
    assert store.search(SECRET)["count"] == 2
    assert store.files.corpus.exists() != is_read_only
    assert any(path.suffix == ".corpus" for path in holders())
    store.path.parent.chmod(0o755)
    ngramdb.open(store.path).remove("secret")
    assert holders() == []
    assert store.search(SECRET)["count"] == 0
    assert [each.word for each in store.complete("we", whole=True)] == ["we like tea"]


@pytest.mark.parametrize("when", ["read the text", "sort the text"])
def test_a_source_that_is_removed_during_a_build_leaves_nothing(store, when):
    once = threading.Lock()

    def remove(stage, *_):
        if stage == when and once.acquire(blocking=False):
            store.remove("secret")
            assert holders() == []

    assert ngramdb.open(store.path, progress=remove).search("we like")["sources"] == {"open": 2}
    assert once.locked() and holders() == []


def test_it_is_as_private_as_the_store(store):
    store.path.chmod(0o640)
    modes = set()
    watched = ngramdb.open(store.path, progress=lambda *_: modes.add(store.files.corpus_work.stat().st_mode))
    watched.search("tea")
    assert {mode & 0o777 for mode in modes} == {0o700}
    assert store.files.corpus.stat().st_mode & 0o777 == 0o640
    store.path.chmod(0o600)
    watched.search("tea")
    assert store.files.corpus.stat().st_mode & 0o777 == 0o600


def test_damage_is_noticed_even_under_a_running_process(store):
    expected, path = store.search("we *"), store.files.corpus
    size = path.stat().st_size
    for place in (0, size // 3, size - 30):
        with path.open("r+b") as file:
            file.seek(place)
            file.write(b"\xff" * 8)
        assert store.search("we *") == expected
    for damage in (
        lambda: os.truncate(path, 10),
        path.unlink,
        lambda: path.write_bytes(store.files.index.read_bytes()),
    ):
        damage()
        assert store.search("we *") == expected


def test_threads_share_one_build(store):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: store.search("we like")["count"], range(4))) == [4] * 4


def test_without_its_tokens_a_store_still_generates(store):
    with duckdb.connect(store.path) as client:
        client.execute("DELETE FROM ngramdb_tokens")
    with pytest.raises(NgramdbError, match="are gone from the store"):
        store.search("tea")
    assert store.generate(novel=True, seed=1)


def test_a_record_too_long_for_the_memory_is_refused(store, monkeypatch):
    monkeypatch.setattr(building, "shard_size", lambda _: 3)
    with pytest.raises(NgramdbError, match="raise --memory"):
        store.search("tea")
    assert not store.files.corpus.exists() and not store.files.corpus_work.exists()
