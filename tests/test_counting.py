import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramdb
from ngramdb.ingest import assemble, partition, read, vocabulary
from ngramdb.ingest.sorting import sort_order
from ngramdb.jobs.workers import Budget
from tests.oracle import corpora, expected_tables, index_body, tables, zipf_text

kinds = st.sampled_from(["word", "char", "whitespace"])


@settings(max_examples=25)
@given(corpora, st.integers(1, 8), kinds, st.integers(1, 3))
def test_tables_equal_a_counter_and_a_rebuilt_index_equals_the_first(build, text, order, tokens, min_count):
    text += "\na a a"
    store = build(text, order=order, tokens=tokens, min_count=min_count)
    assert list(map(sorted, tables(store))) == expected_tables(text, order, tokens, min_count)
    written = index_body(store)
    store.files.index.unlink()
    assert index_body(ngramdb.open(store.path)) == written


@pytest.mark.parametrize("min_count", [1, 2, 3])
def test_how_the_work_is_cut_changes_nothing(build, monkeypatch, min_count):
    text = zipf_text(1) + "\n" + zipf_text(2).replace("\n", " ") + "\nw0 w0 w0 w1 w0 w0" * 900
    whole = build(text, min_count=min_count)
    monkeypatch.setattr(read, "BLOCK", 3000)
    monkeypatch.setattr(vocabulary, "STRIDE", 7)
    monkeypatch.setattr(partition, "RUN", 256)
    monkeypatch.setattr(vocabulary, "BATCH", 50)
    monkeypatch.setattr(assemble, "_CHUNK", 500)
    monkeypatch.setattr(Budget, "part_size", lambda *_: 400)
    cut = build(text, min_count=min_count)
    assert tables(cut) == expected_tables(text, 4, min_count=min_count)  # in sorted order, too
    assert index_body(cut) == index_body(whole)
    cut.files.index.unlink()
    assert index_body(ngramdb.open(cut.path)) == index_body(whole)


@settings(max_examples=50)
@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 300, 2**31, 2**62])] * 3), min_size=1, max_size=30))
def test_sort_order_equals_lexsort(rows):
    columns = list(np.array(rows, np.uint64).T)
    assert sort_order(columns).tolist() == np.lexsort(columns[::-1]).tolist()


@pytest.mark.parametrize("tokens", ["word", "char", "whitespace"])
def test_literal_markers_are_ordinary_text(build, tokens):
    store = build("old price <s> 9 </s> and <unk> too", tokens=tokens)
    for n in (2, 3, 4):
        assert store.sql(f"SELECT sum(count) FROM ngrams_{n} WHERE context LIKE '<s>%'").scalar() == 1
        assert store.sql(f"SELECT sum(count) FROM ngrams_{n} WHERE next_word = '</s>'").scalar() == 1
        assert store.sql(f"SELECT count(*) FROM ngrams_{n} WHERE next_word = '<s>'").scalar() == 0
    if tokens == "whitespace":
        assert store.predict("old price", k=1)[0].word == "<s>"
        assert store.predict("old price <s>", k=1)[0].word == "9"


def test_pruning_keeps_the_true_context_count(build):
    store = build("i like tea\n" * 3 + "i like rum\ni like gin\n", min_count=2)
    assert store.sql("FROM completions('i like')").all() == [("tea", 3, 5, 0.6)]
    [best] = store.predict("well i like", k=1)
    assert (best.word, best.count, best.context_count, best.ratio) == ("tea", 3, 5, 0.6)
