import random
from itertools import product

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramdb
from ngramdb.ingest import pack, partition, pieces, read, sorting, tokenise, vocabulary
from ngramdb.ingest.sorting import sort_order
from ngramdb.jobs.budget import Budget
from ngramdb.text.tokenisers import TOKENISERS, WHITESPACE, WORD
from tests.oracle import corpora, expected_tables, index_body, min_counts, tables, zipf_text

kinds = st.sampled_from(["word", "char", "whitespace"])


@settings(max_examples=25)
@given(corpora, st.integers(1, 12), kinds, min_counts)
def test_tables_equal_a_counter_and_a_rebuilt_index_equals_the_first(build, text, order, tokens, min_count):
    text += "\na a a a"
    store = build(text, order=order, tokens=tokens, min_count=min_count)
    assert list(map(sorted, tables(store))) == expected_tables(text, order, tokens, min_count)
    written = index_body(store)
    store.files.index.unlink()
    assert index_body(ngramdb.open(store.path)) == written


@pytest.mark.parametrize("min_count", [1, 2, 3, [1, 2, 4]])
def test_how_the_work_is_cut_changes_nothing(build, monkeypatch, min_count):
    text = zipf_text(1) + "\n" + zipf_text(2).replace("\n", " ") + "\nw0 w0 w0 w1 w0 w0" * 900
    whole = build(text, min_count=min_count)
    monkeypatch.setattr(read, "BLOCK", 3000)
    monkeypatch.setattr(vocabulary, "STRIDE", 7)
    monkeypatch.setattr(sorting, "CACHED_ROWS", 20)
    monkeypatch.setattr(partition, "RUN", 256)
    monkeypatch.setattr(vocabulary, "BATCH", 50)
    monkeypatch.setattr(pack, "_RUN", 500)
    monkeypatch.setattr(Budget, "part_size", lambda *_: 400)
    cut = build(text, min_count=min_count)
    assert tables(cut) == expected_tables(text, 4, min_count=min_count)  # in sorted order, too
    assert index_body(cut) == index_body(whole)
    cut.files.index.unlink()
    assert index_body(ngramdb.open(cut.path)) == index_body(whole)


def check_split(records, tokeniser):
    forms, ids, lengths = tokenise.split(pa.array(["unused", *records], pa.large_string())[1:], tokeniser)
    tokens = iter(forms.take(ids).to_pylist())
    assert [[next(tokens) for _ in range(length)] for length in lengths] == list(
        map(tokeniser.split, records)
    )
    assert sorted(forms.to_pylist()) == sorted({"\n", *forms.take(ids).to_pylist()})


@pytest.mark.parametrize("tokeniser", [WORD, WHITESPACE])
def test_cutting_words_from_their_marks_agrees_with_the_tokeniser(tokeniser):
    marks = [*pieces.MARKS, *pieces.STOPS]
    short = product([*marks, "a", "www", "’"], repeat=3)
    parts = [*marks, *"aD1é’/@#…\u0301\u00ad\u200d", *["www", "http", "com", "it", "x" * 130] * 3]
    draw = random.Random(0)
    long = (draw.choices(parts, k=draw.randint(4, 8)) for _ in range(10_000))
    check_split(["".join(each) for each in (*short, *long)], tokeniser)


def test_plain_prose_reaches_the_tokeniser_only_as_runs_of_marks(monkeypatch):
    check_split(["warm"], WORD)
    seen, split = [], WORD.split
    monkeypatch.setattr(type(WORD), "split", lambda _, text: seen.append(text) or split(text))
    tokenise.split(
        pa.array(["“Don't go--it's half-past,” he said (to Al).", "U.S. 5"], pa.large_string()), WORD
    )
    assert "".join(seen).split() == ["“", "--", ",”", "(", ").", "U.S.", "5"]


def test_pieces_that_start_alike_stay_apart_when_the_hash_table_fills(monkeypatch):
    monkeypatch.setattr(pieces, "_FIRST_TABLE_BITS", 2)
    alike = [
        "a" * before + odd + "a" * after for before in range(20) for odd in "ab\0" for after in range(10)
    ]
    check_split([" ".join(alike), "", " \t", " ".join(reversed(alike))], WORD)


@pytest.mark.parametrize("tokeniser", TOKENISERS.values())
@pytest.mark.parametrize("records", [[], [""], ["word"], ["?"]])
def test_a_block_may_lack_words_or_marks(tokeniser, records):
    check_split(records, tokeniser)


def test_forms_fold_together_as_they_do_alone(build):
    text = "ΟΔΟΣ Σ ΣΑ Α'Σ İ i \u0307 \\ <s> < s> \\</s>"
    for tokens in TOKENISERS:
        assert tables(build(text, order=1, tokens=tokens)) == expected_tables(text, 1, tokens)


def test_the_usual_form_is_the_commonest_inside_sentences(build):
    text = "Rose met Dr. Brown. Rose saw a rose, Brown a brown NASA van.\nNASA. Then Tie or tie.\niPad"
    forms = build(text, order=1).sql("SELECT form FROM ngramdb_forms").scalars()
    assert list(forms) == ["Brown", "Dr", "iPad", "NASA"]


@pytest.mark.parametrize("bits", [2, 16, 21, 22])
def test_ids_of_any_width_are_packed_and_counted_alike(build, monkeypatch, bits):
    text = zipf_text(3)[:3000] if bits > 2 else "a a a\na\na a a a a a a a"
    expected = index_body(build(text, order=7, min_count=3))
    monkeypatch.setattr(partition.Layout, "bits", bits)
    monkeypatch.setattr(partition.Layout, "first_bits", 32 - bits)
    assert index_body(build(text, order=7, min_count=3)) == expected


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
