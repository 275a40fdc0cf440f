"""A minimum count for each order."""

import gzip
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb import UsageError
from tests.oracle import corpora, expected_tables, min_counts, tables, zipf_text
from tests.test_against_lmplz import FOLDER, entries
from tests.test_formats import WHOLE, unpacked

TEXT = zipf_text(1, 60)


def side_tables(store):
    names = ("ngramdb_pruned", "ngramdb_pruned_repeats", "ngramdb_pruned_weights")
    return [store.sql(f"FROM {name} ORDER BY ALL").all() for name in names]


def test_the_model_is_that_of_lmplz(build):
    """`order-3-pruned.arpa.gz` is the output of `lmplz -o 3 --prune 0 1 2`."""
    reference = entries(gzip.decompress((FOLDER / "order-3-pruned.arpa.gz").read_bytes()).decode())
    store = build((FOLDER / "corpus.txt").read_text(), tokens="whitespace", order=3, min_count=[1, 2, 3])
    store.export("model.arpa")
    ours = entries(Path("model.arpa").read_text())
    assert ours.keys() == reference.keys()
    for gram in ours.keys() - {"<s>"}:
        assert ours[gram] == pytest.approx(reference[gram], abs=1e-5), gram


@given(corpora, st.sampled_from(["word", "char"]), min_counts, min_counts)
def test_pruning_an_export_equals_pruning_the_ingest(build, text, tokens, stored, asked):
    text += "\na a a a"
    build(text, tokens=tokens, min_count=stored).export("copy.duckdb", min_count=asked, keep_private=True)
    both = [max(stored[:n][-1], asked[:n][-1]) for n in range(1, 5)]
    copy, expected = ngramdb.open("copy.duckdb"), build(text, tokens=tokens, min_count=both)
    assert (tables(copy), side_tables(copy)) == (tables(expected), side_tables(expected))
    assert copy.info()["min_count"] == (both if both[0] < both[-1] else both[0])


def test_counts_are_exported_by_order(build):
    build(TEXT).export("out.csv", min_count=[1, 2, 3])
    copy = ngramdb.Store("copy.duckdb")
    copy.ingest("out.csv")
    assert tables(copy) == expected_tables(TEXT, 4, min_count=[1, 2, 3])


@pytest.mark.parametrize("name", ["copy.duckdb", "copy.ngram"])
def test_a_number_is_not_shared_by_its_pairs(build, name):
    build("call me on +44 20 794 609 today\ncall me soon").export(name, min_count=[1, 1, 2])
    copy = ngramdb.open(name)
    assert copy.info()["min_count"] == [1, 1, 2, 2]
    assert copy.info()["rows"]["ngrams_4"] == 0
    assert [copy.predictor().index.vocabulary.id(word) >= 0 for word in ("today", "794")] == [True, False]


def test_a_keyboard_list_has_a_threshold_for_next_words(build):
    build("red car\nred car\nred van").export("words.combined", min_count=[1, 2])
    text = Path("words.combined").read_text()
    assert [each in text for each in ("word=van", "bigram=car", "bigram=van")] == [True, True, False]


def test_contexts_seen_once_take_no_rows(build):
    store = build("a b c\na b d\nx y z", order=3, min_count=[1, 1, 2])
    assert side_tables(store)[0] == [(3, "a b", 2, 2)]


def test_the_flag_the_variable_and_the_config_agree(cli, monkeypatch):
    Path("a.txt").write_text(TEXT)
    cli("ingest", "a.txt", "--min-count", "1,1,2,2")
    assert "min-count 1,1,2,2." in cli("info").stdout
    assert json.loads(cli("info", "--json").stdout)["min_count"] == [1, 1, 2, 2]
    Path("ngramdb.toml").write_text("min-count = [1, 2]")
    assert ngramdb.open().ingest("a.txt")["min_count"] == [1, 2, 2, 2]
    monkeypatch.setenv("NGRAMDB_MIN_COUNT", "2,3")
    assert ngramdb.open().ingest("a.txt")["min_count"] == [2, 3, 3, 3]


def test_an_old_store_takes_the_thresholds_and_remembers_them():
    store = unpacked(WHOLE)
    store.ingest(texts=["one more line"], min_count=[1, 1, 2, 2, 3])
    assert store.ingest(texts=["more"], source="more", order=6)["min_count"] == [1, 1, 2, 2, 3, 3]
    assert store.remove("more")["min_count"] == [1, 1, 2, 2, 3, 3]
    assert store.ingest(texts=["more"], source="more", min_count=1)["min_count"] == 1


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ([2, 1], "never fall, such as 1,2"),
        ([0, 0, 1], "from 1 to"),
        ([], "one or more"),
        (1.5, "whole number"),
    ],
)
def test_wrong_thresholds_are_refused(value, said):
    with pytest.raises(UsageError, match=said):
        ngramdb.Store("a.duckdb").ingest("a.txt", min_count=value)
