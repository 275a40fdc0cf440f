"""Rows that count several times: the store is that of the rows repeated."""

import csv
import json
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb import NgramdbError
from ngramdb.ingest import partition, read, sorting, vocabulary
from ngramdb.jobs.budget import Budget
from tests import cluster_parts
from tests.oracle import index_body, lines, min_counts, tables, zipf_text

kinds = st.sampled_from(["word", "char", "whitespace"])
prose = st.lists(
    st.sampled_from(["the", "The", "white", "White", "house", "House", "ft.", "5", "a"]), min_size=1
)
weighted_rows = st.lists(st.tuples(lines | prose.map(" ".join), st.integers(0, 9)), max_size=15)


def write_rows(name, rows, header=("text", "count")):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return name


def fresh(name, paths, **options):
    store = ngramdb.Store(f"{name}.duckdb")
    store.path.unlink(missing_ok=True)
    store.ingest(paths, **{"source": "all", **options})
    return store


def repeated(name, rows):
    Path(name).write_text("".join(f"{text}\n" * count for text, count in rows), "utf-8")
    return name


def cut_small(monkeypatch):
    monkeypatch.setattr(read, "BLOCK", 3000)
    monkeypatch.setattr("ngramdb.ingest.inputs.formats.counts._PAGE", 500)
    monkeypatch.setattr("ngramdb.ingest.inputs.formats.exports.PAGE", 500)
    monkeypatch.setattr(vocabulary, "STRIDE", 7)
    monkeypatch.setattr("ngramdb.ingest.implied.STRIDE", 7)
    monkeypatch.setattr(sorting, "CACHED_ROWS", 20)
    monkeypatch.setattr(partition, "RUN", 256)
    monkeypatch.setattr(Budget, "part_size", lambda *_: 400)


def check_same(store, expected):
    assert cluster_parts.tables(store) == cluster_parts.tables(expected)
    assert index_body(store) == index_body(expected)


@given(weighted_rows, st.integers(1, 6), kinds, min_counts)
def test_weighted_rows_equal_repeated_rows(rows, order, tokens, min_count):
    rows = [*rows, ("a a", 4)]
    options = {"order": order, "tokens": tokens, "min_count": min_count}
    weighted = fresh("weighted", write_rows("rows.csv", rows, ("text", "n")), count_field="n", **options)
    check_same(weighted, fresh("plain", repeated("rows.txt", rows), unit="line", **options))


@pytest.mark.parametrize("min_count", [1, 4])
def test_weights_beside_text_are_the_same_however_the_work_is_cut(monkeypatch, min_count):
    text = zipf_text(1, 200).replace("w1 ", "W1 ", 90) + "\nw0 w0 w0 w1 w0 w0" * 300
    rows = [(line, 1 + at % 5) for at, line in enumerate(text.split("\n"))]
    Path("more.txt").write_text(text)
    expected = fresh("plain", [repeated("rows.txt", rows), "more.txt"], min_count=min_count)
    cut_small(monkeypatch)
    check_same(fresh("weighted", [write_rows("rows.csv", rows), "more.txt"], min_count=min_count), expected)


@pytest.mark.parametrize("scale", [1, 10**10])
def test_capitals_and_abbreviations_follow_the_weights(scale):
    rows = [
        ("in the White House now", 5),
        *[("in the White house now", 1)] * 3,
        ("a white house", 20),
        ("to rome", 1),
        ("to rome", 1),
        ("to Rome", 3),
        ("It is 5 ft. tall. We know. They say. It is", 5),
    ]
    store = fresh("weighted", write_rows("rows.csv", [(text, count * scale) for text, count in rows]))
    asked = ("in the White h", "a white h", "to r", "It is 6 ft. ta")
    assert [store.complete(text, 1)[0].word for text in asked] == ["House", "house", "Rome", "tall"]
    written = index_body(store)
    store.files.index.unlink()
    assert index_body(ngramdb.open(store.path)) == written


@pytest.mark.parametrize("header", ["query,count", "query,Frequency"])
def test_a_count_column_of_two_needs_no_flag(header):
    Path("q.csv").write_text(f"{header}\niphone 6,5\niphone 15,16000\n")
    store = fresh("q", "q.csv")
    assert [(each.word, each.count) for each in store.complete("iphone ", 2)] == [("15", 16000), ("6", 5)]
    assert [each.count for each in fresh("once", "q.csv", counts=False).complete("iphone ", 2)] == [1, 1]


ROWS = [{"query": "red car", "hits": 2, "id": 7}, {"query": "red bus", "hits": 1200, "id": 8}]


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("q.csv", 'id,hits,query\n7,2.0,red car\n8,"1,200",red bus\n9,0,red van\n', "HITS"),
        ("q.tsv", "red car\t2\nred bus\t1200\n", "2"),
        ("q.txt", "red car\t2\nred bus\t1200\n", "2"),
        ("q.txt", "red car 2\nred bus 1200\n", "2"),
        ("q.log", "   1000 red bus\n    200 red bus\n      2 red car\n", "1"),
        ("q.txt", "query;hits\nred car;2\nred bus;1200\n", "hits"),
        ("q.jsonl", "\n".join(map(json.dumps, ROWS)), "hits"),
        ("q.json", json.dumps([{"q": row["query"], "stats": row["hits"]} for row in ROWS]), "stats"),
        ("q.parquet", pd.DataFrame.to_parquet, "hits"),
        ("q.xlsx", lambda frame, name: frame.to_excel(name, index=False), "hits"),
    ],
)
def test_any_table_can_have_counts(name, content, field):
    content(pd.DataFrame(ROWS), name) if callable(content) else Path(name).write_text(content)
    rows = fresh("q", name, count_field=field).sql("SELECT next_word, count FROM completions('<s> red')")
    assert rows.all() == [("bus", 1200), ("car", 2)]


def test_a_frame_can_have_counts():
    store = fresh("q", [], texts=pd.DataFrame(ROWS), count_field="hits")
    assert store.predict("red", 1)[0].count == 1200


@pytest.mark.parametrize("count", ["-1", "2.5", "many", "", "1e16", "16.000"])
def test_a_bad_count_is_refused_by_its_line(count):
    write_rows("q.csv", [("red car", 3), ("red bus", 4), ("red van", count)])
    with pytest.raises(NgramdbError, match=r"line 4 of q.csv has (the|no) count"):
        fresh("q", "q.csv")


@pytest.mark.parametrize("options", [{}, {"counts": True}])
@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([("car", 3), ("bus", 4), ("Total", 7)], {"car": 3, "bus": 4}),
        ([("Grand Total:", 7), ("car", 3), ("bus", 4)], {"car": 3, "bus": 4}),
        ([("total", 3), ("bus", 2), ("Gesamtergebnis", 5)], {"total": 3, "bus": 2}),
        ([("total", 3), ("car", 4), ("bus", 2), ("TOTAL", 9)], {"total": 3, "car": 4, "bus": 2}),
        ([("total", 9), ("car", 3), ("bus", 4)], {"total": 9, "car": 3, "bus": 4}),
        ([("car", 3), ("total", 3)], {"total": 3, "car": 3}),
        ([("car", 3), ("bus", 4), ("van", 7)], {"car": 3, "bus": 4, "van": 7}),
    ],
)
def test_a_row_of_totals_is_no_text(rows, expected, options):
    store = fresh("q", write_rows("q.csv", rows), **options)
    assert (
        dict(store.sql("SELECT next_word, count FROM ngrams_1 WHERE next_word <> '</s>'").all()) == expected
    )


def test_a_missing_column_and_too_great_a_total_are_refused():
    write_rows("q.csv", [("red car", 10**15), ("red bus", 10**15)])
    with pytest.raises(NgramdbError, match="give --count-field one of: 'text', 'count'"):
        fresh("q", "q.csv", count_field="hits")
    with pytest.raises(NgramdbError, match="scale the counts down with --sample"):
        fresh("q", "q.csv")
    assert fresh("q", "q.csv", sample=0.125).predict("red", 1)[0].count == 10**15 // 8


def test_a_count_field_is_not_ignored_where_there_is_only_prose():
    Path("a.txt").write_text("see you soon")
    with pytest.raises(NgramdbError, match=r"a\.txt has no rows with counts"):
        fresh("a", "a.txt", count_field="hits")


def test_a_sample_is_fair_to_the_weights(monkeypatch):
    write_rows("q.csv", [("common", 10**6), *((f"w{at}", 2) for at in range(3000))])

    def counts(rate):
        rows = fresh("q", "q.csv", sample=rate, order=1).sql("SELECT next_word, count FROM ngrams_1")
        return dict(rows.all())

    small, large = counts(0.1), counts(0.7)
    assert (small["common"], large["common"]) == pytest.approx((100_000, 700_000), abs=1)
    rare = [each["</s>"] - each["common"] for each in (small, large)]
    assert rare == pytest.approx([600, 4200], rel=0.1)
    assert all(count <= large[word] for word, count in small.items())
    cut_small(monkeypatch)
    assert counts(0.1) == small


def test_a_weighted_source_is_added_replaced_and_removed_beside_text(build):
    store = build("red van\nred van\nred car")
    before = tables(store)
    store.ingest(write_rows("q.csv", [("red car", 5)]))
    assert store.predict("red", 1)[0].count == 6
    [source] = store.ingest(write_rows("q.csv", [("red car", 70)]))["ingested"]
    assert (source["records"], source["tokens"], source["replaced"]) == (70, 140, True)
    Path("q.csv").unlink()
    store.ingest(texts=["red car"])
    assert store.predict("red", 1)[0].count == 72
    store.remove("texts")
    store.remove("q")
    assert tables(store) == before
