"""`score`, `evaluate` and `study`."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb.evaluation import likelihood
from ngramdb.evaluation.intervals import Ratio
from ngramdb.ingest import read
from ngramdb.options import METHODS
from tests.oracle import KneserNey, corpora, lines, zipf_text


def held_out(text, name="test.txt"):
    Path(name).write_text(text)
    return name


@given(corpora, st.integers(1, 5), lines)
def test_scores_follow_the_definition(build, text, order, query):
    store = build(text, order=order)
    oracle = KneserNey(text, order)
    history = ("<s>",)
    for token in store.score(f"{query} zebra {query}")["tokens"]:
        context = history[max(0, len(history) + 1 - order) :]
        assert 10 ** token["log10"] == pytest.approx(oracle.probability(context, token["token"]))
        history += (token["token"],)
    assert history[-1] == "</s>"


@pytest.mark.parametrize("min_count", [1, 2])
@pytest.mark.parametrize("method", METHODS)
def test_a_word_scores_as_it_is_predicted(build, method, min_count):
    store = build(zipf_text(5, lines=80, words=30), min_count=min_count)
    for each in store.predict("w0 w1", 2, method=method):
        token = store.score(f"w0 w1 {each.word}", method=method)["tokens"][2]
        assert 10 ** token["log10"] == pytest.approx(each.score)


def test_an_unknown_word_leaves_perplexity_finite(build, cli):
    build("a dog barks")
    report = json.loads(cli("evaluate", held_out("a yak barks"), "--json").stdout)
    assert 1 < report["perplexity_without_oov"] < report["perplexity"] < math.inf
    assert (report["oov_rate"], report["tokens"]) == (pytest.approx(1 / 3), 4)
    assert "unknown" in cli("score", "a yak barks").stdout
    assert "no perplexity" in cli("evaluate", "test.txt", "--method", "mle").stdout


@pytest.mark.parametrize("tokens", ["word", "char", "whitespace"])
def test_perplexity_equals_score_however_the_text_is_cut(build, monkeypatch, tokens):
    store = build(zipf_text(6, lines=100), tokens=tokens)
    text = zipf_text(7, lines=20) + "\n" + zipf_text(8, lines=20).replace("\n", " ")
    monkeypatch.setattr(read, "BLOCK", 300)
    monkeypatch.setattr(likelihood, "CHUNK", 17)
    report, scored = store.evaluate(held_out(text), words=0), store.score(text)
    assert (report["tokens"], report["oov"]) == (len(scored["tokens"]), scored["oov"])
    assert report["perplexity"] == pytest.approx(scored["perplexity"])


def test_accuracy_and_keystrokes_for_each_file_and_together(build):
    store = build("we like tea\n" * 3 + "we like gin\n" * 2 + "we like rum\nwe like xylophones")
    store.learn("we like yaks")  # takes no part
    report = store.evaluate(
        [held_out("we like gin", "a.txt"), held_out("we like xylophones yaks", "b.txt")], k=4
    )
    a, b = report["files"]
    assert (a["top1"], a["top3"]) == pytest.approx((200 / 3, 100))
    assert (b["top1"], b["top3"], b["topk"]) == pytest.approx((50, 50, 75))
    # A pick costs a key. `xylophones` is offered after one letter, and `yaks` never.
    assert a["keystroke_savings"] == pytest.approx(100 * (1 - 3 / 12))
    assert b["keystroke_savings"] == pytest.approx(100 * (1 - (1 + 1 + 2 + 5) / 24))
    assert (report["top1"], report["words_tried"]) == (pytest.approx(400 / 7), 7)


def test_intervals_cover_the_truth_although_a_records_words_go_together():
    chance, covered = np.random.default_rng(0), 0
    for _ in range(300):
        hits = chance.random((60, 10)) < chance.choice([0.05, 0.55], (60, 1))
        low, high = Ratio.of(hits.ravel(), np.ones(600), np.arange(0, 600, 10)).share_interval()
        covered += low < 0.3 < high
    assert 0.91 < covered / 300 < 0.99


@pytest.mark.parametrize(("name", "said"), [("missing.txt", "no file"), ("empty.txt", "is empty")])
def test_a_bad_held_out_file_is_named(build, name, said):
    held_out("\n", "empty.txt")
    with pytest.raises(ngramdb.NgramdbError, match=said):
        build("a dog barks").evaluate(name)


def test_a_study_tells_orders_rates_and_sources_apart(cli):
    # In each source, a word follows from the one before it. The two share no word.
    for name in "ab":
        records = (" ".join(f"{name}{(start + at) % 40}" for at in range(8)) for start in range(400))
        held_out("\n".join(records), f"{name}.txt")
    arguments = (
        "study",
        "a.txt",
        "b.txt",
        "--orders",
        "1,2,3",
        "--samples",
        "0.01,1",
        "--chart",
        "chart.png",
    )
    report = json.loads(cli(*arguments, "--json").stdout)
    first, second, _ = report["by_order"]
    assert first["top1"] < 10 < 80 < second["top1"]
    assert first["ngrams"] < second["ngrams"]
    assert report["by_sample"][0]["top3"] < report["by_sample"][1]["top3"]
    assert [[test["top1"] > 80 for test in row["tests"]] for row in report["by_source"]] == [
        [True, False],
        [False, True],
    ]
    assert (report["advice"]["order"], report["advice"]["sample"]) == (2, 1)
    assert Path("chart.png").read_bytes().startswith(b"\x89PNG")
    assert sorted(path.name for path in Path().iterdir()) == ["a.txt", "b.txt", "chart.png"]


def test_a_study_tests_on_text_that_it_did_not_train_on():
    unique = held_out("\n".join(f"u{at} v{at}" for at in range(200)))
    [row] = ngramdb.Store("none.duckdb").study(unique, orders=[2], samples=[1.0])["by_order"]
    assert (row["oov_rate"], row["top3"]) == (1, 0)


@pytest.mark.parametrize("tokens", ["word", "char", "whitespace"])
def test_literal_markers_score_as_ordinary_text(build, tokens):
    text = "old price <s> 9 </s> and <unk> too"
    store = build(text, tokens=tokens)
    scored, report = store.score(text), store.evaluate(held_out(text), words=0)
    assert [each["token"] for each in scored["tokens"]].count("</s>") == report["records"] == 1
    assert (scored["oov"], report["perplexity"]) == (0, pytest.approx(scored["perplexity"]))
