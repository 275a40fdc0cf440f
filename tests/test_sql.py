import gzip
import json
from pathlib import Path

import duckdb
import pytest
import sqlalchemy as sa
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb import NgramdbError
from ngramdb.text.tokenisers import TOKENISERS

#: Something of each kind that a tokeniser's rules tell apart.
PIECES = [
    *"aBéİΣςßя1٣²...,:/'’‘-_&@#\"“…!?*(山のコーก한❤👍🏽🇬🇧    \t\x1a\xa0\xad\u200b\u0301\ufe0f",
    *("ΟΣ", "com", "www.", "http://", "U.S", "jo@x", "कि", "กั", "👩\u200d💻", "م\u200cن"),
    *("·", "l·l", "א", "״", "׳", 'א"ב', "՞"),
]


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


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("SELECT :a::int", 1),
        ("SELECT :a::int + :a * :limit::int", 3),
        ("SELECT 'é :a' || :a -- :b", "é :a1"),
        ("SELECT [5, 6, 7][2:a] FROM (SELECT 2 AS a)", [6]),
        ("SELECT 1 WHERE 2=:limit", 1),
    ],
)
def test_a_name_binds_only_where_it_is_a_parameter(store, query, expected):
    assert store.sql(query, {"a": 1, "limit": 2, "b": 0}).scalar() == expected


def test_a_result_is_sqlalchemys_and_lets_go_of_the_store_when_closed(store):
    result = store.sql("SELECT range AS n FROM range(1000000)")
    assert isinstance(result, sa.Result)
    assert result.mappings().fetchone() == {"n": 0}
    result.close()
    duckdb.connect(store.path).close()


def test_an_error_late_in_a_stream_is_ours(store):
    result = store.sql("SELECT CASE WHEN range = 900000 THEN error('late') END FROM range(1000000)")
    with pytest.raises(NgramdbError, match=r"Error: late|DuckDB lost the cause"):
        result.all()


def test_completions_gives_the_rows_that_predict_uses(build):
    store = build("η οδος είναι\nwe won't go\nyes, we can\nin the U.S. today\n我去北京")
    for phrase in ("Η ΟΔΟΣ", "we won‘t", "yes, we", "the U.S.", "我去", "far back\nWe"):
        best = store.predict(phrase, 1, capitals=False)[0]
        with duckdb.connect(store.path, read_only=True) as client:
            rows = client.execute("FROM completions(?)", [phrase]).fetchall()
        assert rows == [(best.word.lower(), best.count, best.context_count, best.ratio)], phrase


@pytest.mark.parametrize("name", TOKENISERS)
def test_the_macros_split_a_phrase_as_the_tokeniser_does(build, name):
    store, tokeniser = build("a", order=12, tokens=name), TOKENISERS[name]
    phrases = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)

    @given(st.lists(phrases, min_size=100, max_size=100))
    def check(phrases):
        for phrase, found in client.execute(
            "SELECT p, ngramdb_tail(p) FROM unnest(?) t(p)", [phrases]
        ).fetchall():
            assert found == [tokeniser.fold(form) for form in tokeniser.split(phrase)][-11:], phrase

    with duckdb.connect(store.path, read_only=True) as client:
        check()


def test_each_context_finds_its_own_rows(build):
    store = build(
        "Mail Jo.B@x.org, or see www.a.org/x... In the U.S. it's 3.50 at 10:30 <s> ΟΔΟΣ 👍🏽", order=3
    )
    query = "FROM ngrams_3 WHERE ngramdb_context(ngramdb_tail(context)) IS DISTINCT FROM context"
    assert store.sql(query).all() == []


def test_a_store_with_older_macros_is_queried_with_todays_and_left_as_it_is():
    before = gzip.decompress((Path(__file__).parent / "formats/0001.duckdb.gz").read_bytes())
    Path("ngrams.duckdb").write_bytes(before)
    store = ngramdb.open()
    assert store.sql("FROM transitions('so,we live in')").scalar() == "london"
    assert store.path.read_bytes() == before


def test_sql_works_without_a_count_table(store):
    duckdb.connect(store.path).execute("DROP TABLE ngrams_2").close()
    assert store.sql("SELECT count(*) FROM sources").scalar() == 1
