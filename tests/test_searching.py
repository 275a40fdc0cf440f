"""`search`, `top`, `overlap` and `complete --whole` on small texts, and their commands."""

import csv
import json
from pathlib import Path

import pyarrow as pa
import pytest

import ngramdb
from ngramdb import NgramdbError, UsageError
from ngramdb.corpus import wildcards
from ngramdb.ingest import read

TALES = (
    'He was as quiet as a mouse, and said "walk home" twice.\n'
    "She walked home, as busy as a bee.\n"
    "As quiet as a lamb, they were walking home.\n"
)
NOTES = "It is as quiet as a library.\n2 * 3 is 6, and <s> is a tag.\n=cmd home\n"
LONG = "the quick brown fox jumps over the lazy dog and then runs far away into the dark woods"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    store = ngramdb.Store(tmp_path_factory.mktemp("searching") / "tales.duckdb")
    store.ingest(texts=TALES.splitlines(), source="tales", order=2)
    store.ingest(texts=NOTES.splitlines(), source="notes")
    return store


def lines(found):
    return ["|".join([line["before"], line["match"], line["after"]]) for line in found["lines"]]


def entries(store, text, **options):
    return [each.word for each in store.complete(text, whole=True, **options)]


def test_a_phrase_longer_than_the_order_is_counted_in_each_source(store):
    found = store.search("as QUIET as a", context=2)
    assert (found["count"], found["sources"]) == (3, {"tales": 2, "notes": 1})
    assert sorted(lines(found)) == [
        "He was|as quiet as a|mouse,",
        "It is|as quiet as a|library.",
        "|As quiet as a|lamb,",
    ]


def test_wildcards_and_what_filled_them(store):
    assert store.search("as * as a")["fills"] == [
        {"words": ["quiet"], "count": 3},
        {"words": ["busy"], "count": 1},
    ]
    assert [each["words"] for each in store.search("walk* home")["fills"]] == [
        ["walk"],
        ["walked"],
        ["walking"],
    ]
    assert [store.search("home *", punctuation=marks)["count"] for marks in (False, True)] == [0, 3]


def test_a_line_that_starts_inside_a_quotation_is_spaced_as_written(store):
    assert lines(store.search('home " twice', context=1)) == ['walk|home" twice|.']


def test_a_star_or_a_marker_in_the_text_can_be_searched_for(store):
    assert lines(store.search(r"2 \* 3", context=0)) == ["|2 * 3|"]
    assert store.search("and <s> is")["count"] == store.search("<s> it is")["count"] == 1


@pytest.mark.parametrize(
    ("tokens", "pattern", "matches"),
    [("whitespace", "Ab* cd,", ["Abc cd,"]), ("char", "b* c", ["bc c"]), ("char", "<s>A", ["A"])],
)
def test_other_tokenisers(build, tokens, pattern, matches):
    store = build("Abc cd, e\nab cd\nab cd\n", tokens=tokens)
    assert [line["match"] for line in store.search(pattern)["lines"]] == matches
    assert entries(store, "ab c") == ["ab cd"]
    assert store.overlap(texts=["Abc cd,"])["records"][0]["match"] == "Abc cd,"


@pytest.mark.parametrize(
    ("pattern", "options", "message"),
    [
        (" ", {}, "the pattern is empty"),
        ("* *", {}, "stars alone"),
        ("*ing", {}, "a whole word or for its ending"),
        ("a * " * 17, {}, "up to 32 tokens"),
        pytest.param("a " * 500_001, {}, "use overlap", id="long"),
        (None, {}, "pattern"),
        ("a", {"k": -1}, "k cannot be"),
        ("a", {"sort": "left"}, "sort"),
        ("a", {"source": "blogs"}, "no source 'blogs'.*tales"),
    ],
)
def test_bad_searches_are_refused(store, pattern, options, message):
    with pytest.raises(NgramdbError, match=message):
        store.search(pattern, **options)


def test_odd_text_matches_nothing(store):
    for text in ("\ud800", "a\0b", "\ud800*", "é" * 5000):
        assert store.search(text)["count"] == 0
        assert entries(store, text) == entries(store, f"it is {text}") == []


def test_a_broad_pattern_is_refused(store, monkeypatch):
    monkeypatch.setattr(wildcards, "MAX_CANDIDATES", 5)
    with pytest.raises(UsageError, match=r"tried in 8 places.*rarer word"):
        store.search("as *")
    assert store.search("as * as a")["count"] == 4


@pytest.mark.parametrize(
    ("table", "expected"), [((110, 2442, 111, 29114), 270.72), ((29, 13, 123, 31612), 263.90)]
)
def test_keyness_matches_dunnings_paper(table, expected):
    """The first two tables of bigram counts that are ranked by likelihood ratio in Dunning (1993)."""
    with ngramdb.open(":memory:", create=True) as store:
        for name, (key, others) in {"a": table[:2], "b": table[2:]}.items():
            store.ingest(texts=["key " * key + "other " * others], source=name)
        rows = {row["ngram"]: row for row in store.top(source="a", against="b")["rows"]}
    assert rows["key"]["log_likelihood"] == pytest.approx(expected, abs=0.005)
    assert (rows["key"]["overused"], rows["other"]["overused"]) == (True, False)


def test_options_of_top_that_do_not_go_together(store):
    for options in ({"near": "as", "n": 2}, {"near": "as", "against": "notes"}):
        with pytest.raises(UsageError, match="near ranks single words"):
            store.top(**options)
    with pytest.raises(UsageError, match="against itself"):
        store.top(source="notes", against="notes")
    assert store.top(near="zebra")["rows"] == []


def test_an_empty_store():
    with ngramdb.open(":memory:", create=True) as store:
        assert store.search("a")["count"] == store.search("a *")["count"] == 0
        assert store.top()["rows"] == store.top(9)["rows"] == store.top(near="a")["rows"] == []
        assert store.overlap(texts=["a"])["records"][0]["longest"] == 0
        assert entries(store, "") == entries(store, "anything") == []


@pytest.mark.parametrize(
    ("name", "reason"),
    [("copy.duckdb", "counts-only copy, so it keeps no text"), ("a.ngram", "is a model file")],
)
def test_a_copy_without_text_has_plain_top_alone(store, name, reason):
    store.export(name, min_count=1)
    copy = ngramdb.open(name)
    assert copy.top(k=1)["rows"][0]["ngram"] == "as"
    assert copy.generate(novel=True, seed=1)
    assert copy.evaluate(texts=TALES.splitlines())["files"][0]["ingested"] is None
    for ask in (
        lambda: copy.search("as"),
        lambda: copy.top(near="as"),
        lambda: copy.top(3),
        lambda: copy.overlap(texts=["as"]),
        lambda: copy.complete("as", whole=True),
    ):
        with pytest.raises(NgramdbError, match=reason):
            ask()


def test_lists_are_left_out_and_named(cli):
    Path("words.txt").write_text("tea 900\nwe like tea 40\n")
    store = ngramdb.Store("ngrams.duckdb")
    store.ingest("words.txt", counts=True)
    assert store.top(k=1)["rows"][0]["count"] == 900
    with pytest.raises(NgramdbError, match="only lists of n-grams"):
        store.search("tea")

    Path("queries.csv").write_text("query,count\ngreen tea,3000000000\ntea pot,1\n")
    store.ingest("queries.csv")
    found = store.search("tea")
    assert (found["sources"], found["unsearched"]) == ({"queries": 3_000_000_001}, ["words"])
    assert [line["count"] for line in found["lines"]] == [3_000_000_000, 1]
    assert store.top(k=1)["rows"][0]["count"] == 3_000_000_901
    assert entries(store, "") == ["green tea"]
    assert "left out: words." in cli("search", "tea").stdout
    with pytest.raises(NgramdbError, match="'words' is a list of n-grams"):
        store.top(against="words")


def test_the_search_command(store, cli):
    shown = cli("search", "as * as a", "--sort", "after", "--context", 1, "--store", store.path).stdout
    rows = shown.splitlines()[1:5]
    assert [row.split()[-1] for row in rows] == ["bee", "lamb", "library", "mouse"]
    assert {row.lower().index("  as ") + 2 for row in rows} == {shown.index("match")}
    assert "quiet      3" in shown and shown.endswith("4 matches.\n")
    assert json.loads(cli("search", "home", "--json", "--store", store.path).stdout) == store.search("home")
    table = cli("search", "cmd", "--csv", "--store", store.path).stdout
    assert list(csv.reader(table.splitlines()))[1] == ["notes", "'=", "cmd", "home", "1"]
    assert "choose one" in cli("search", "a", "--csv", "--json", "--store", store.path, status=2).stderr


def test_the_top_command(store, cli):
    assert cli("top", "-k", 1, "--store", store.path).stdout.splitlines()[1].split()[:2] == ["as", "8"]
    shown = cli("top", "--source", "tales", "--against", "notes", "--store", store.path).stdout
    assert shown.splitlines()[1].split()[:2] == ["is", "0"] and "- █" in shown
    rows = list(
        csv.DictReader(cli("top", "--near", "home", "--csv", "--store", store.path).stdout.splitlines())
    )
    assert [row["ngram"] for row in rows] == [row["ngram"] for row in store.top(near="home")["rows"]]


def test_overlap_follows_a_record_across_blocks(build, monkeypatch):
    store = build(LONG)
    monkeypatch.setattr(read, "BLOCK", 16)
    Path("test.txt").write_text(f"a dog\nso {LONG} {LONG}\nthe dog\n")
    found = store.overlap("test.txt")["records"]
    assert [(each["record"], each["match"]) for each in found] == [(1, "dog"), (2, LONG), (3, "the")]


def test_the_overlap_command(store, cli):
    Path("test.txt").write_text("Nothing here\nWe are as quiet as a library now\n")
    shown = cli("overlap", "test.txt", "--min-run", 5, "--store", store.path).stdout
    assert " ".join(shown.splitlines()[1].split()) == "test 2 8 5 notes as quiet as a library"
    assert "With a run of 5 tokens or more: 1 (1 in notes)" in shown
    piped = cli("overlap", "-", "--json", "--store", store.path, input="she walked home").stdout
    assert json.loads(piped)["summary"]["whole"] == 1


def test_a_store_knows_when_only_its_longest_ngrams_were_pruned(build):
    text = "a b c d\n" + "a b c e\n" * 2 + "f b c d\n" * 2  # of all its n-grams, only `a b c d` is seen once
    assert [build(text, min_count=least).predictor().index.trie.is_pruned() for least in (1, 2)] == [
        False,
        True,
    ]


@pytest.mark.parametrize("min_count", [1, 2])
def test_evaluate_tells_when_its_text_was_ingested(build, cli, min_count):
    store = build(f"{LONG}\nthe dog\n", min_count=min_count)
    Path("fresh.txt").write_text(f"{LONG.replace('lazy', 'quick')}\nthe dog\n")
    assert store.evaluate("fresh.txt")["files"][0]["ingested"] is None
    assert store.files.corpus.exists() == (min_count > 1)  # whole counts can tell by themselves
    assert store.evaluate("text.txt")["files"][0]["ingested"] == {
        "tried": 1,
        "found": 1,
        "sources": {"text": 1},
    }
    shown = cli("evaluate", "text.txt", "fresh.txt").stdout
    assert "text is not held out: 1 of the 1 records" in shown and "fresh is not" not in shown


@pytest.mark.parametrize(("tokens", "order"), [("word", 2), ("whitespace", 2), ("char", 6)])
def test_novel_text_is_never_a_whole_sentence_of_the_corpus(build, tokens, order):
    sentences = ["We like the red boat.", "We sold the old car.", "We saw the big dog.", "We ate the pie."]
    store = build("\n".join([*sentences[1:], f"{sentences[0]} It sails."]), tokens=tokens, order=order)
    assert set(sentences) <= set(store.generate("We", count=300, seed=1))
    novel = set(store.generate("We", count=300, seed=1, novel=True))
    assert "We like the pie." in novel and novel.isdisjoint(sentences)


@pytest.mark.parametrize("length", [None, 40])
def test_novel_text_goes_on_where_every_sentence_would_be_a_copy(build, length):
    store = build("We like tea.\nThey sold boats.\n")
    assert "We like tea." in store.generate("We", length=length, seed=1)
    for text in store.generate(count=30, length=length, seed=1, novel=True):
        assert {"We like tea", "They sold boats"}.isdisjoint(map(str.strip, text.split(".")[:-1]))


def test_novel_text_keeps_a_run_that_only_looks_copied(build):
    words = LONG.replace("the", "a", 1).replace("the", "one", 1).replace("then", "so").split()
    store = build("\n".join(" ".join(words[at : at + 4]) for at in range(len(words) - 3)), order=2)
    texts = store.generate("a quick", count=200, seed=1, novel=True, temperature=0.1)
    assert any(text.lower().startswith(" ".join(words[:12])) for text in texts)


QUERIES = {
    "iphone 15 case": 6,
    "iPhone 15 Case": 3,
    "iphone charger": 5,
    "ipad": 4,
    "iphone secret plan": 1,
    "amazon.com deals": 2,
    "what's c++": 2,
    "café près d'ici": 2,
    "damn iphone": 9,
    "mail jo@example.org": 2,
    "call 555 867 5309": 2,
}


@pytest.fixture
def queries(build):
    return build("".join(f"{query}\n" * count for query, count in QUERIES.items()))


def test_whole_entries_come_by_count_and_as_usually_written(queries, cli):
    first, second = queries.complete("a line before\nIph", whole=True)
    assert (first.word, first.count, first.kind, first.replaces) == ("iphone 15 case", 9, "entry", "Iph")
    assert (second.word, second.score) == ("iphone charger", 5 / 14)
    assert entries(queries, "ip", min_score=0.4) == ["iphone 15 case"]
    for query in ("amazon.com deals", "what's c++", "café près d'ici"):
        assert all(query in entries(queries, query[:size]) for size in range(1, len(query) + 1))
    assert cli("complete", "--whole", "ipa").stdout.splitlines()[1].split()[:2] == ["ipad", "4"]
    with pytest.raises(UsageError, match="by count alone"):
        queries.complete("i", whole=True, phrases=True)


def test_whole_entries_forgive_one_typo_and_are_otherwise_silent(queries):
    for typed in ("iphnoe ch", "ipone ch", "iphonne ch", "uphone ch"):
        assert entries(queries, typed) == ["iphone charger"]
    assert entries(queries, "cafe pr") == ["café près d'ici"]
    for typed in ("ipx", "ihpnoe", "iphone secret", "zebra"):
        assert entries(queries, typed) == []


def test_whole_entries_obey_the_filter(queries):
    for query in ("damn iphone", "mail jo@example.org", "call 555 867 5309"):
        assert (entries(queries, query[:3]), entries(queries, query[:3], filter="off")) == ([], [query])
    assert entries(queries, "iph", k=1) == ["iphone 15 case"]
    queries.block("case")
    assert entries(queries, "iph", k=1) == ["iphone charger"]


@pytest.mark.parametrize("how", ["counts", "lines", "sample"])
def test_an_entry_is_offered_as_it_was_typed(how):
    queries = [
        "node.js Tutorial",
        "amazon.co.uk",
        ".net 8",
        "g++-12",
        "5 % off",
        "a - b",
        'tv 55" (new)',
        "c#",
    ]
    store = ngramdb.Store("ngrams.duckdb")
    if how == "counts":
        store.ingest(texts=pa.table({"query": queries, "count": [2] * len(queries)}))
    else:
        store.ingest(texts=queries * 40, sample=0.5 if how == "sample" else 1)
    assert sorted(each.word for each in store.complete("", 20, whole=True)) == sorted(queries)
    assert [each.word for each in store.complete("NODE.j", whole=True)] == ["node.js Tutorial"]


def test_a_space_that_does_not_break_still_parts_an_entrys_words(build):
    assert [each.word for each in build("rain\xa0boots\n" * 2).complete("ra", whole=True)] == ["rain boots"]
