import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb.ingest import smooth
from ngramdb.options import METHODS
from ngramdb.text.prose import is_wordlike
from ngramdb.text.tokenisers import WORD
from tests.oracle import KneserNey, corpora, grams, lines, zipf_text


def context_of(text, order):
    return tuple(["<s>", *map(WORD.fold, WORD.split(text))][::-1][: order - 1][::-1])


def offerable(words):
    return [word for word in words if word != "</s>" and is_wordlike(word)]


def check_against_a_full_scan(store, text, order, queries):
    counts = grams(text, order)
    oracle = KneserNey(text, order)
    words = offerable(oracle.words)
    for query, k in queries:
        context = context_of(query, order)
        scan = {word: oracle.probability(context, word) for word in words}
        found = store.predict(query, k, filter="off")
        assert [each.score for each in found] == pytest.approx(sorted(scan.values(), reverse=True)[:k])
        assert [each.score for each in found] == pytest.approx([scan[each.word.lower()] for each in found])

        seen = [context[at:] for at in range(len(context) + 1) if context[at:] in oracle.following]
        totals = {each: sum(counts[*each, word] for word in oracle.following[each]) for each in seen}
        longest = {word: next(each for each in seen if counts[*each, word]) for word in words}
        ratio = {word: counts[*longest[word], word] / totals[longest[word]] for word in words}
        ranked = sorted(words, key=lambda word: (-len(longest[word]), -ratio[word], word))
        found = store.predict(query, k, method="mle")
        assert [(each.word.lower(), each.context, each.ratio) for each in found] == [
            (word, " ".join(longest[word]), ratio[word]) for word in ranked[:k]
        ]
        stupid = sorted((0.4 ** seen.index(longest[word]) * ratio[word] for word in words), reverse=True)
        assert [each.score for each in store.predict(query, k, method="stupid-backoff")] == pytest.approx(
            stupid[:k]
        )


@given(
    corpora, st.integers(1, 5), st.lists(st.tuples(lines | st.just("zebra"), st.integers(1, 20)), min_size=5)
)
def test_top_k_equals_a_full_scan(build, text, order, queries):
    check_against_a_full_scan(build(text, order=order), text, order, queries)


def test_top_k_equals_a_full_scan_in_wide_contexts(build):
    text, chance = zipf_text(3, words=150), random.Random(0)
    queries = [(" ".join(line.split()[:3]), chance.choice([1, 3, 30, 200])) for line in text.split("\n")[:12]]
    check_against_a_full_scan(build(text), text, 4, queries)


@given(corpora, st.integers(1, 2), lines)
def test_distributions_sum_to_one(build, text, min_count, query):
    store = build(text + "\na a", min_count=min_count)
    index = store.predictor().index
    # In a pruned store, the pruned words hold the rest of the other methods' probability.
    for method in ("kneser-ney", "mle", "additive") if min_count == 1 else ("kneser-ney",):
        distribution = index.distribution(method)
        distribution.move_to(list(map(index.vocabulary.id, context_of(query, 4))))
        assert sum(map(distribution.probability, range(index.vocabulary.size))) == pytest.approx(1)


@pytest.mark.parametrize("tokens", ["word", "char", "whitespace"])
def test_ratios_are_what_sql_gives(build, tokens):
    store = build(zipf_text(4, lines=60, words=20), tokens=tokens, min_count=2)
    query = "SELECT count, context_count, ratio FROM completions(?) WHERE next_word = ?"
    for method in METHODS:
        for each in store.predict("w0 w1", 3, method=method) + store.predict("w19 zebra", 1, method=method):
            assert store.sql(query, [each.context, each.word]).one() == (
                each.count,
                each.context_count,
                each.ratio,
            )


def test_discounts_follow_chen_and_goodman():
    y = 100 / (100 + 2 * 40)
    expected = [0, 1 - 2 * y * 40 / 100, 2 - 3 * y * 20 / 40, 3 - 4 * y * 12 / 20]
    assert smooth.discounts(np.array([100, 40, 20, 12])) == pytest.approx(expected)
    assert smooth.discounts(np.array([6, 0, 0, 0])) == [0, 0.5, 1, 1.5]


def test_kneser_ney_on_two_lines(build):
    store = build("red fox runs\nred hen sits", order=2)
    # Six outcomes were seen, with seven distinct words before them; an unknown word is the seventh outcome.
    lower = (1 - 0.5) / 7 + (5 * 0.5 + 1) / 7 / 7
    assert [(each.word, each.score) for each in store.predict("red", 2)] == [
        ("fox", pytest.approx(0.5 / 2 + 0.5 * lower)),
        ("hen", pytest.approx(0.5 / 2 + 0.5 * lower)),
    ]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "text", ["like we", "", "  ", "zebra", "i don't", "'); drop table ngrams_2; --", "\ud800"]
)
def test_any_text_gets_words(build_once, method, text):
    assert sorted(each.word.lower() for each in build_once.predict(text, method=method)) == [
        "like",
        "tea",
        "we",
    ]


@pytest.fixture(scope="module")
def build_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tea")
    (folder / "tea.txt").write_text("we like tea.")
    store = ngramdb.Store(folder / "tea.duckdb")
    store.ingest(folder / "tea.txt")
    return store


def test_a_trailing_space_and_earlier_lines_change_nothing(build_once):
    assert (
        build_once.predict("We like") == build_once.predict("we like ") == build_once.predict("tea\nwe like")
    )


@pytest.mark.parametrize("options", [{"k": 0}, {"k": 2.5}, {"method": "best"}, {"filter": "mild"}])
def test_wrong_options_are_refused(build_once, options):
    with pytest.raises(ngramdb.UsageError, match=f"{next(iter(options))} cannot be"):
        build_once.predict("we", **options)


def test_an_empty_store_suggests_nothing():
    with ngramdb.open("new.duckdb", create=True) as store:
        assert store.predict("a") == store.complete("abc") == []
