"""Scoring lines, for people who filter text."""

import json
import math
from itertools import cycle, islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramdb
from ngramdb.options import METHODS
from tests.oracle import WORDS, zipf_text

PIECES = [*WORDS, *" \t\n\u00a0\x1f.,'-@#/:", "www", "x.org", "Tea!", "a" * 300, " ", " "]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@pytest.fixture(scope="module", params=["word", "whitespace", "char"])
def store(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("logprob") / "text.txt"
    path.write_text(" ".join(PIECES) + "\n" + "".join(PIECES) + "\n" + zipf_text(1, lines=30), "utf-8")
    made = ngramdb.Store(path.with_suffix(".duckdb"))
    made.ingest(path, tokens=request.param, unit="line")
    return made


@settings(max_examples=150)
@given(texts, st.sampled_from(METHODS), st.booleans(), st.booleans())
def test_a_lines_total_is_that_of_its_tokens(store, text, method, start, end):
    """`logprob` reads by the kernel's short cuts, and `score` by the tokeniser alone."""
    options = {"method": method, "start": start, "end": end}
    total = store.score(text, **options)["log10"]
    assert store.logprob(text, **options) == pytest.approx(-math.inf if total is None else total)


@settings(max_examples=150)
@given(texts, st.integers(1, 5))
def test_the_tail_is_the_end_of_the_last_line(store, text, count):
    index = store.predictor().index
    forms = ["\n", *index.tokeniser.split(text.rpartition("\n")[2])]
    assert index.reader.tail(text, count)[-count:] == forms[-count:]


def test_a_long_line_scores_as_its_parts_do(store):
    """It fills more than one of the scorer's windows, whose lookups are sorted."""
    index, part = store.predictor().index, store.score(zipf_text(2, lines=60).replace("\n", " "))["tokens"]
    words = [each["token"] for each in part[:-1]] + ["é"]
    tokens = store.score(index.tokeniser.joiner.join(islice(cycle(words), 66_000)))["tokens"]
    for at in (*range(250, 520), *range(65_400, 65_700), 65_999):
        text = index.tokeniser.joiner.join(each["token"] for each in tokens[at - 3 : at + 1])
        assert store.score(text, start=False, end=False)["tokens"][-1] == tokens[at]


def test_the_markers_can_be_left_out(build):
    store = build("we like tea\ntea we like")
    whole = [each["log10"] for each in store.score("we like")["tokens"]]
    assert store.logprob("we like", end=False) == pytest.approx(sum(whole[:2]))
    assert store.logprob("we", start=False, end=False) == pytest.approx(
        math.log10(store.complete("zebra we")[0].score)
    )
    assert store.logprob(["we like", "tea"]) == [store.logprob("we like"), store.logprob("tea")]
    for wrong in (None, b"we", ["we", 3]):
        with pytest.raises(ngramdb.UsageError, match="must be a str"):
            store.logprob(wrong)


def test_a_batch_has_a_line_for_each_line(build, cli):
    store, lines = build("we like tea"), ["we like tea", "", "zebra tea"]
    rows = list(map(json.loads, cli("score", "--batch", "-", input="\r\n".join(lines)).stdout.splitlines()))
    assert [row["logprob"] for row in rows] == store.logprob(lines)
    assert [(row["tokens"], row["oov"]) for row in rows] == [(4, 0), (1, 0), (3, 1)]
    assert rows[0]["perplexity"] == pytest.approx(10 ** (-rows[0]["logprob"] / 4))
    assert "--batch" in cli("score", status=2).stderr


def test_a_batch_file_is_read_by_its_byte_order_mark(build, cli):
    store = build("we like tea")
    Path("lines.txt").write_text("we like tea\r\nthé\r\n", "utf-16", newline="")
    rows = [json.loads(line) for line in cli("score", "--batch", "lines.txt").stdout.splitlines()]
    assert [row["logprob"] for row in rows] == store.logprob(["we like tea", "thé"])
