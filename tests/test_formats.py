"""Files that releases wrote: 0.1.0 those of format 0001, and 0.2.0 those of 0002."""

import gzip
from pathlib import Path

import duckdb
import pytest

import ngramdb
from ngramdb.database import schema, snapshot
from tests.oracle import tables

FIXTURES = Path(__file__).with_name("formats")
WHOLE, PRUNED, COUNTS_ONLY = "0001-whole", "0001", "0001-counts-only"


def unpacked(name):
    Path("ngrams.duckdb").write_bytes(gzip.decompress((FIXTURES / f"{name}.duckdb.gz").read_bytes()))
    return ngramdb.open()


@pytest.mark.parametrize(
    ("name", "text", "word"),
    [(WHOLE, "we live", "in"), (PRUNED, "we live in", "London"), (COUNTS_ONLY, "in the", "United")],
)
def test_an_old_store_is_read_whole_and_left_as_it_was(name, text, word):
    store = unpacked(name)
    before = store.path.read_bytes()
    with duckdb.connect(store.path, read_only=True) as client:
        rows = {f"ngrams_{n}": len(client.sql(f"FROM ngrams_{n}").fetchall()) for n in range(1, 5)}
    assert store.predict(text, 1)[0].word == word
    assert (store.info()["format"], store.info()["rows"]) == ("0001", rows)
    store.export("copy.duckdb", min_count=1)
    copy = ngramdb.open("copy.duckdb")
    assert (copy.info()["format"], tables(copy)) == (schema.FORMAT, tables(store))
    assert store.path.read_bytes() == before


def test_a_query_does_not_copy_an_old_store(monkeypatch):
    monkeypatch.delattr(snapshot, "take")
    store = unpacked(WHOLE)
    assert store.sql("SELECT next_word FROM completions('the United')").scalar() == "states"
    assert store.info()["order"] == 4


@pytest.mark.parametrize("name", [WHOLE, PRUNED])
def test_an_old_store_is_not_taken_for_edited(name):
    store = unpacked(name)
    before = tables(store)
    Path("new.txt").write_text("one more line")
    store.ingest("new.txt")
    store.remove("new")
    assert (store.info()["format"], tables(store)) == (schema.FORMAT, before)


@pytest.mark.parametrize("name", [WHOLE, PRUNED])
@pytest.mark.parametrize("options", [{"count_field": "hits"}, {"counts": True}])
def test_an_old_store_takes_counts_and_gives_them_up_again(name, options):
    store = unpacked(name)
    before = tables(store)
    Path("log.csv").write_text("query,hits\nso we live here,16000\n")
    store.ingest("log.csv", **options)
    assert [(each.word, each.count) for each in store.predict("so we live", 1)] == [("here", 16000)]
    store.remove("log")
    assert tables(store) == before


def test_an_old_store_that_lost_a_table_can_be_recounted():
    store = unpacked(WHOLE)
    with duckdb.connect(store.path) as client:
        client.execute("DROP TABLE ngrams_2")
    Path("new.txt").write_text("one more line")
    store.ingest("new.txt", discard_edits=True)
    assert store.sql("SELECT count FROM completions('united')").scalar() == 2


def test_an_old_store_gets_capitals_in_context_at_its_next_ingest():
    store = unpacked(WHOLE)
    asked = ("in the United ", "It is 6 ft. ta")
    assert [store.complete(text, 1)[0].word for text in asked] == ["states", "Tall"]
    Path("new.txt").write_text("one more line")
    store.ingest("new.txt")
    assert [store.complete(text, 1)[0].word for text in asked] == ["States", "tall"]


def test_a_word_that_an_old_store_cut_at_a_mark_is_still_a_context():
    found = unpacked(WHOLE).predict("molt intel·ligent", 1)[0]
    assert (found.word, found.context) == ("avui", "intel · ligent")


def test_old_refitted_weights_rank_as_they_did():
    store = unpacked(WHOLE)
    shipped = store.predict("we live in", 2, semantic=True)
    store.files.weights.write_bytes((FIXTURES / "0001.weights").read_bytes())
    refitted = store.predict("we live in", 2, semantic=True)
    assert [each.word for each in refitted] == ["the", "May"] != [each.word for each in shipped]
    assert refitted[0].score == pytest.approx(0.972, abs=0.005)  # what 0.1.0 gives


def test_stored_weights_and_lists_are_recounted_as_they_were():
    store = unpacked("0002-counts")
    before = tables(store)
    Path("new.txt").write_text("one more line")
    store.ingest("new.txt")
    store.remove("new")
    assert (tables(store), store.info()["min_count"]) == (before, [1, 1, 2, 2])
    found = [(each.word, each.count) for each in store.predict("rain", 3, method="mle")]
    assert found == [("Boots", 5_000_000_000), ("jacket", 900), ("check", 12)]
    assert store.complete("no", whole=True)[0].word == "node.js"
