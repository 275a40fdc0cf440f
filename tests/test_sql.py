import json
from pathlib import Path

import duckdb
import pytest

from ngramdb import NgramdbError


@pytest.fixture
def store(build):
    return build("I won’t go\nI won't stay\nI won't go\n=1+1 @ann", tokens="word")


def test_a_plain_client_reads_the_tables_and_the_macros(store):
    with duckdb.connect(store.path, read_only=True) as client:
        columns = [row[:2] for row in client.sql("DESCRIBE ngrams_4").fetchall()]
        assert columns == [("context", "VARCHAR"), ("next_word", "VARCHAR"), ("count", "BIGINT")]
        expected = [("go", 2, 3, 2 / 3), ("stay", 1, 3, 1 / 3)]
        for phrase in ("i won't", " I  won’t ", "<s> i won't", "far back <s> i won't"):
            assert client.execute("FROM completions(?)", [phrase]).fetchall() == expected
        assert client.sql("SELECT max(context_count) FROM completions('')").fetchone() == (18,)
        assert client.sql("FROM completions('zebra')").fetchall() == []
        tags = client.sql("SELECT tags FROM duckdb_databases() WHERE path IS NOT NULL").fetchone()[0]
        assert tags["storage_version"].startswith("v1.4.0")


def test_values_bind_by_place_or_by_name(store):
    assert store.sql("SELECT count FROM ngrams_1 WHERE next_word = ?", ["won't"]).scalar() == 3
    assert store.sql("SELECT count FROM ngrams_1 WHERE next_word = :w", {"w": "go"}).scalar() == 2
    assert store.sql("SELECT '100%:a?'").scalar() == "100%:a?"


def test_a_huge_result_streams(store):
    assert store.sql("FROM range(1000000000000)").fetchmany(2) == [(0,), (1,)]


def test_a_small_result_holds_no_lock(store):
    result = store.sql("FROM ngrams_1")
    duckdb.connect(store.path).close()
    assert len(result.all()) == 9


@pytest.mark.parametrize(
    "query",
    [
        "DROP TABLE ngrams_1",
        "DELETE FROM ngrams_1",
        "COPY ngrams_1 TO 'out.csv'",
        "FROM read_text('text.txt')",
        "ATTACH 'out.csv' AS other",
        "SET enable_external_access = true",
        "SELEC 1",
        "SELECT '\udce9'",
    ],
)
def test_sql_only_reads_the_store(store, query):
    before = store.path.read_bytes()
    with pytest.raises(NgramdbError):
        store.sql(query)
    assert store.path.read_bytes() == before
    assert not Path("out.csv").exists()


def test_the_command_prints_a_table_json_or_csv(store, cli):
    query = "SELECT next_word, count, -1 AS count FROM ngrams_1 WHERE next_word IN ('=', '@ann') ORDER BY 1"
    assert cli("sql", query).stdout.split("\n")[1].split() == ["=", "1", "-1"]
    assert json.loads(cli("sql", query, "--json").stdout)[1] == {
        "next_word": "@ann",
        "count": 1,
        "count_1": -1,
    }
    assert cli("sql", query, "--csv").stdout == "next_word,count,count\n'=,1,-1\n'@ann,1,-1\n"
    assert cli("sql", "FROM nowhere", status=1).stderr.count("\n") == 1


def test_another_store_can_be_attached_to_read(store, build):
    other = build("go go go").path
    query = "SELECT a.count, b.count FROM ngrams_1 a JOIN ngrams1.ngrams_1 b USING (next_word) ORDER BY 1"
    assert store.sql(query, attach=other).all() == [(2, 3), (4, 1)]
    for query in ("DELETE FROM ngrams1.ngrams_1", "FROM ngrams1.completions('go')"):
        with pytest.raises(NgramdbError):
            store.sql(query, attach=other)
