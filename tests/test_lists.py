"""Lists of n-grams with their counts, and exports read back."""

import gzip
from collections import Counter
from importlib import resources
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb import NgramdbError
from tests.oracle import WORDS, corpora, expected_tables, index_body, min_counts, tables, zipf_text
from tests.test_weights import cut_small, fresh, kinds

PLAIN_WORDS = st.sampled_from([word for word in WORDS if "s>" not in word] + ["北京", "(so)"])
plain_corpora = st.lists(st.lists(PLAIN_WORDS, min_size=1, max_size=8).map(" ".join), min_size=1, max_size=12)


def written(name, content):
    Path(name).write_text(content, "utf-8")
    return name


def srilm(text, orders):
    """The counts of a text's n-grams of words between spaces."""
    counts = Counter()
    for line in text.split("\n"):
        words = ["<s>", *line.split(), "</s>"]
        counts.update(" ".join(words[at : at + n]) for n in orders for at in range(len(words) - n + 1))
    return "".join(f"{gram}\t{count}\n" for gram, count in counts.items())


def rows(store):
    return {f"{context} {word}".strip(): count for table in tables(store) for context, word, count in table}


def check_rebuilt(store):
    before = index_body(store)
    store.files.index.unlink()
    assert index_body(ngramdb.open(store.path)) == before


@given(corpora, st.integers(1, 6), kinds, st.integers(1, 2), st.sampled_from(["csv", "parquet", "csv.gz"]))
def test_an_export_read_back_gives_the_same_tables(build, text, order, tokens, min_count, suffix):
    text += '\na a =1 \'-2 "q" NULL,\tx' * 2
    store = build(text, order=order, tokens=tokens, min_count=min_count)
    store.export(f"out.{suffix}")
    copy = fresh("copy", f"out.{suffix}", counts=True, order=order, tokens=tokens)
    assert tables(copy) == tables(store)
    check_rebuilt(copy)


def test_exports_and_data_sets_need_no_flag_and_give_the_same_model(build):
    store = build(zipf_text(1, 60))
    store.export("out.parquet")
    store.ingest("text.txt", parquet="set")
    for path in ("out.parquet", "set"):
        copy = fresh("copy", path)
        assert index_body(copy) == index_body(store)
        assert copy.info()["sources"][0]["unit"] == "n-gram"


@pytest.mark.parametrize(("given", "taken"), [("char", "word"), ("word", "char"), ("whitespace", "word")])
def test_an_export_of_other_tokens_is_refused(build, given, taken):
    build("See you, Ann", tokens=given).export("out.csv")
    with pytest.raises(NgramdbError, match="with the --tokens of"):
        fresh("copy", "out.csv", tokens=taken)


@pytest.mark.parametrize("row", ["1,,a,-1", "1,,,3", "1,,a,", "1,,a,x", "1,a"])
def test_a_damaged_export_is_refused_by_name(row):
    with pytest.raises(NgramdbError, match=r"out\.csv"):
        fresh("copy", written("out.csv", f"n,context,next_word,count\n1,,b,2\n{row}\n"))


@given(plain_corpora, plain_corpora, st.integers(1, 5), min_counts)
def test_a_list_beside_text_gives_the_model_of_both_texts(build, listed, text, order, min_count):
    listed, text = "\n".join(listed), "\n".join([*text, "a a a a"])
    store = build(text, order=order, min_count=min_count)
    store.ingest(written("list.txt", srilm(listed, range(1, 6))), counts=True)
    assert list(map(sorted, tables(store))) == expected_tables(f"{listed}\n{text}", order, "word", min_count)
    check_rebuilt(store)


@pytest.mark.parametrize("min_count", [1, 3])
def test_how_the_work_is_cut_changes_nothing(build, monkeypatch, min_count):
    listed, text = zipf_text(1, 80), zipf_text(2, 80) + "\nw0 w0 w0 w1 w0 w0" * 300
    expected = build(f"{listed}\n{text}", min_count=min_count)
    cut_small(monkeypatch)
    store = build(text, min_count=min_count)
    store.ingest(written("list.txt", srilm(listed, range(1, 5))), counts=True)
    assert index_body(store) == index_body(expected)


def test_longer_ngrams_imply_the_shorter_that_no_list_gives():
    store = fresh("a", written("3.txt", "a b c\t12\nx b c\t3\n"), counts=True, source="three")
    implied = {"a b": 12, "x b": 3, "b c": 15, "a": 12, "x": 3, "b": 15, "c": 15}
    assert rows(store) == {"a b c": 12, "x b c": 3, **implied}
    store.ingest(written("1.txt", "a\t100\nb\t2\n"), counts=True)
    assert rows(store) == {"a b c": 12, "x b c": 3, **implied, "a": 100}
    store.remove("three")
    assert rows(store) == {"a": 100, "b": 2}


@given(
    st.dictionaries(
        st.lists(st.sampled_from(["a", "b", "B", "c", "<s>", "</s>"]), min_size=1, max_size=5).map(" ".join),
        st.integers(0, 6),
    ),
    st.integers(1, 4),
    min_counts,
)
def test_any_list_gives_the_index_that_its_tables_give(counts, order, min_count):
    content = "".join(f"{gram}\t{count}\n" for gram, count in [*counts.items(), ("z", 5)])
    check_rebuilt(fresh("a", written("list.txt", content), counts=True, order=order, min_count=min_count))


def test_a_list_of_words_ranks_by_its_counts_after_any_context():
    store = fresh("a", written("en.txt", "the 90000\nthat 40000\nthaw 12\n"), counts=True)
    for text in ("th", "in th", "that th", "so it is the th"):
        assert [each.word.lower() for each in store.complete(text, 3)] == ["the", "that", "thaw"]


def test_real_lists_of_words_and_of_pairs_serve_together():
    """They are cut off at counts in the millions, and differ in scale."""
    folder = resources.files("symspellpy")
    names = ("frequency_dictionary_en_82_765.txt", "frequency_bigramdictionary_en_243_342.txt")
    store = fresh("a", [folder / name for name in names], counts=True, order=2)
    asked = ("in th", "in new y", "of zebr", "a zebra wo")
    assert [store.complete(text, 1)[0].word for text in asked] == ["the", "york", "zebra", "would"]
    assert "the" in [each.word for each in store.complete("a zebra th", 3)]


def test_a_list_that_is_cut_off_leaves_room_for_other_words():
    store = fresh("a", written("a.txt", "a b\t3000\na c\t1000\nd\t9000\n"), counts=True, order=2)
    assert store.sql("SELECT context, lost_count, lost_weight FROM ngramdb_pruned").all() == [
        ("a", 0, 2 * 999)
    ]
    whole = fresh("b", written("a.txt", srilm("a b\na c\n" * 9 + "a b", (1, 2))), counts=True)
    assert not whole.sql("FROM ngramdb_pruned").all()


def test_lists_of_another_scale_add_to_what_the_longer_imply():
    store = fresh("a", written("a.txt", "a b\t1000\na\t7\nc\t5\n"), counts=True)
    assert rows(store) == {"a b": 1000, "a": 1007, "b": 1000, "c": 5}


def test_a_list_with_no_ends_of_records_can_score_and_generate():
    store = fresh("a", written("en.txt", "the 90\nthe cat 40\ncat sat 12\n"), counts=True)
    assert -99 < store.logprob("cat the") < store.logprob("the cat") < 0
    assert "cat" in str(store.generate("the", seed=1))


def test_a_list_shows_capitals_unless_it_is_all_in_lower_case(build):
    content = "London\t9\nlondon\t2\nWhite House\t5\nwhite house\t7\nthe house\t50\n"
    store = fresh("a", written("a.txt", content), counts=True)
    asked = ("to lo", "the White h", "a white h")
    assert [store.complete(text, 1)[0].word for text in asked] == ["London", "House", "house"]
    store = build("we live in London")
    store.ingest(written("b.txt", "london 9000\n"), counts=True)
    assert store.complete("to lo", 1)[0].word == "London"


EXPECTED = {"new york": 30, "new": 30, "york": 30, "cat": 7}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "new york 30\r\n\r\ncat 7"),
        ("a.txt", "word count\nnew york 30\ncat 7\n"),
        ("a.txt", "     30 new york\n      7 cat\n"),
        ("a.txt", "30\tnew\tyork\n7\tcat\n"),
        ("a.txt", "new york,30\ncat,7\n"),
        ("a.txt", "new york\t30\ncat\t7\n<s>\t9\n<UNK> cat\t4\n</s> <s>\t2\n"),
        ("a.txt", "rank\tword\tcount\n1\tnew york\t30\n2\tcat\t7\n"),
        ("a.tsv", "new york\t30\ncat\t7\n"),
        ("a.csv", "ngram,freq\nnew york,30\ncat,7\n"),
        ("a.jsonl", '{"gram": "new york", "n": 30}\n{"gram": "cat", "n": 7}\n'),
        ("a.gz", "new york\t1990\t10\t2\nnew york\t1991\t20\t5\ncat\t1990\t7\t1\ncat_NOUN\t1990\t7\t1\n"),
        ("a.csv", "new york\t1990\t10\t4\t2\ncat\t1990\t7\t3\t1\nnew york\t1991\t20\t6\t5\n"),
        ("a.gz", "new york\t1990,10,2\t1991,20,5\ncat\t1990,7,1\n_DET_ cat\t1990,7,1\n"),
    ],
)
def test_the_usual_layouts_are_read(name, content):
    Path(name).write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
    assert rows(fresh("a", name, counts=True)) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("the 9\nof 8\njust prose\n", "line 3 of a.txt is not some text with its count"),
        ("the 9\nof 0.25\n", "line 2 of a.txt has the count '0.25'"),
        ("1\tthe\t90\n2\tof\t80\n", "name it with --count-field"),
        ("word " * 13 + "5\n", "give --count-field in place of --counts"),
        ("the 0\n", "is empty"),
    ],
)
def test_what_is_no_list_is_refused(content, cause):
    with pytest.raises(NgramdbError, match=cause):
        fresh("a", written("a.txt", content), counts=True)


@pytest.mark.parametrize(
    ("name", "content", "as_text"),
    [
        ("a.txt", "the 90000\nthat 40000\nthaw 12\n", {"unit": "line"}),
        ("a.txt", "a b c\t12\na b d\t30\n", {"unit": "line"}),
        ("a.txt", "ant 3\nbee 10\ncat 40\n", {"unit": "line"}),
        ("a.tsv", "the\t90000\nthat\t40000\nthaw\t12\n", {"field": "1"}),
    ],
)
def test_an_ambiguous_list_names_the_flag_for_each_reading(name, content, as_text):
    [(option, value)] = as_text.items()
    with pytest.raises(NgramdbError, match=f"--counts .* --count-field 2 .* --{option} {value} "):
        fresh("a", written(name, content))
    assert fresh("a", name, **as_text).info()["sources"][0]["records"] == content.count("\n")
    total = sum(int(line.split()[-1]) for line in content.splitlines())
    assert fresh("a", name, count_field="2").info()["sources"][0]["records"] == total
    assert fresh("a", name, counts=True).info()["sources"][0]["tokens"] == total


@pytest.mark.parametrize(
    "content",
    [
        "line 1\nline 2\nline 3\n",
        "1 In the beginning\n2 And the earth\n3 And God said\n",
        "I was born in 1990\nShe is 42\nWe need 500\n",
        "call me at 5\n",
        "3 4\n1 2\n0 1\n",
    ],
)
def test_prose_with_numbers_stays_prose(build, content):
    assert build(content).info()["sources"][0]["unit"] == "line"


@pytest.mark.parametrize("options", [{}, {"counts": True}])
def test_an_arpa_file_is_refused_as_probabilities(build, options):
    build("see you soon").export("model.arpa.gz")
    with pytest.raises(NgramdbError, match="holds probabilities"):
        fresh("a", "model.arpa.gz", **options)


def test_a_sample_of_a_list_scales_its_counts_and_keeps_no_other_word():
    store = fresh("a", written("a.txt", "the cat 1000000\nsecret 1\n"), counts=True, sample=0.001)
    assert rows(store) == {"the cat": 1000, "the": 1000, "cat": 1000}
    assert store.predictor().index.vocabulary.id("secret") < 0


def test_counts_are_no_held_out_text(build):
    store = build("see you soon")
    store.export("out.parquet")
    with pytest.raises(NgramdbError, match="holds n-grams with their counts"):
        store.evaluate("out.parquet")
