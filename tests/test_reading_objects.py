"""Strings, columns and tables from Python go in, and SQL results come out as tables and frames."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sqlalchemy as sa

import ngramdb
from tests.test_reading import ingested, of, tables

TEXTS = ["We won't go to the café.", "It is a\r\nlong way", None, "", "See you there!"]
PLAIN = "We won't go to the café.\nIt is a long way\nSee you there!\n"
TABLE = {"id": range(5), "said": TEXTS}

OBJECTS = {
    "list": lambda: [*TEXTS, float("nan"), pd.NA, "\ud83d"],
    "generator": lambda: (text for text in TEXTS),
    "lines of a file": lambda: PLAIN.splitlines(keepends=True),
    "numpy": lambda: np.array(PLAIN.splitlines()),
    "pandas column": lambda: pd.Series(TEXTS),
    "pandas categories": lambda: pd.Series(TEXTS, dtype="category"),
    "pandas table": lambda: pd.DataFrame({**TABLE, 7: [1, "x", None, 2.5, ()]}),
    "polars column": lambda: pl.Series(TEXTS),
    "polars table": lambda: pl.DataFrame(TABLE),
    "arrow array": lambda: pa.array(TEXTS),
    "arrow column": lambda: pa.chunked_array([TEXTS[:2], TEXTS[2:]]),
    "arrow batches": lambda: pa.table(TABLE).to_reader(2),
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("plain") / "plain.txt"
    path.write_text(PLAIN, "utf-8")
    store = ngramdb.Store(path.with_suffix(".duckdb"))
    store.ingest(path, order=2)
    return store


@pytest.mark.parametrize("kind", OBJECTS)
def test_each_text_is_a_record(store, kind):
    assert tables(ingested(texts=OBJECTS[kind]())) == tables(store)


def test_the_reading_options_apply(store):
    frame = pd.DataFrame({"who": ["Ann Lee"] * 5, "said": TEXTS})
    with pytest.raises(ngramdb.NgramdbError, match="'who', 'said'"):
        ingested(texts=frame)
    assert tables(ingested(texts=frame, field="said")) == tables(store)
    assert tables(ingested(texts=PLAIN, unit="line", encoding="utf-16")) == tables(store)
    assert tables(ingested(texts=["> no\nyes sir"], strip="^>.*")) == tables(of("yes sir"))
    many = [f"line {number}" for number in range(600)]
    assert tables(ingested(texts=many, sample=0.5)) == tables(of("\n".join(many), sample=0.5))


def test_texts_are_a_source_like_any_other():
    store = ingested(texts=["one"])
    with pytest.raises(ngramdb.NgramdbError, match="'texts' is taken"):
        store.ingest(texts=["two"])
    store.ingest(texts=["two"], source="notes")
    store.ingest(texts=["three"], source="notes")
    store.remove("texts")
    assert tables(store) == tables(of("three"))


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([], "texts is empty"),
        (["a"] * 300 + [b"b"], "item 300 of texts is of type bytes"),
        ({"a b": 1}, "type dict"),
        (7, "type int"),
        (map(Path.read_text, [Path("absent.txt")]), "cannot read texts.*absent.txt"),
    ],
)
def test_what_is_not_text_is_refused(texts, message):
    Path("corpus").mkdir()
    Path("corpus/a.txt").write_text("not to be read in its place")
    with pytest.raises(ngramdb.NgramdbError, match=message):
        ingested(texts=texts)


def test_paths_and_texts_are_not_mixed():
    with pytest.raises(ngramdb.UsageError, match="either paths or texts"):
        ingested("a.txt", texts=["a"])


def test_evaluate_and_study_take_texts(store):
    from_file = store.evaluate(store.path.with_suffix(".txt"))
    for texts in (TEXTS, pl.Series(TEXTS)):
        report = store.evaluate(texts=texts)
        assert report["perplexity"] > 1 and report | {"files": None} == from_file | {"files": None}
    lines = (f"we saw {number % 7} boats" for number in range(400))
    assert len(store.study(texts=lines, orders=[1, 2], samples=[1.0], words=50)["by_order"]) == 2


def test_columns_are_scored(store):
    lines = PLAIN.splitlines()
    for column in (pd.Series(lines), pl.Series(lines), pa.chunked_array([lines])):
        assert store.logprob(column) == store.logprob(lines)
        assert list(store.score_lines(column)) == list(store.score_lines(lines))


def test_a_result_shows_as_a_table_whose_text_stays_text(store):
    result = store.sql("""SELECT '<img src=x>' AS "<b>", range AS n FROM range(25000)""")
    shown = result._repr_html_()
    assert "<th>&lt;b&gt;</th>" in shown and shown.count("<td>&lt;img src=x&gt;</td>") == 50
    assert "<img" not in shown and "The first 50 rows" in shown
    assert isinstance(result, sa.Result)
    assert result.scalars("n").all() == list(range(25000))


@pytest.mark.parametrize("rows", [0, 2])
def test_a_result_becomes_a_frame(store, rows):
    query = f"SELECT next_word, count FROM ngrams_1 ORDER BY count DESC, next_word LIMIT {rows}"
    expected = {"next_word": ["</s>", "!"][:rows], "count": [3, 1][:rows]}
    assert store.sql(query).to_pandas().to_dict("list") == expected
    assert store.sql(query).to_polars().to_dict(as_series=False) == expected
    assert store.sql(query).to_arrow().to_pydict() == expected
