"""Kneser-Ney's estimates against KenLM's.

`lmplz/order-3.arpa.gz` is the output of `lmplz -o 3 < lmplz/corpus.txt`. The corpus is random words.
"""

import gzip
from pathlib import Path

import pytest

FOLDER = Path(__file__).with_name("lmplz")


def entries(text):
    """Each n-gram's log probability and back-off weight."""
    rows = (line.split("\t") for line in text.splitlines() if "\t" in line)
    return {gram: (float(log), float(backoff[0]) if backoff else 0) for log, gram, *backoff in rows}


@pytest.fixture
def store(build):
    return build((FOLDER / "corpus.txt").read_text(), tokens="whitespace", order=3)


@pytest.fixture
def reference():
    return entries(gzip.decompress((FOLDER / "order-3.arpa.gz").read_bytes()).decode())


def test_every_probability_and_back_off_weight_is_lmplzs(store, reference):
    store.export("model.arpa")
    ours = entries(Path("model.arpa").read_text())
    assert ours.keys() == reference.keys()
    assert ours.pop("<s>")[1] == pytest.approx(reference["<s>"][1], abs=1e-5)  # it is never predicted
    for gram, numbers in ours.items():
        assert numbers == pytest.approx(reference[gram], abs=1e-5), gram


def test_predictions_have_lmplzs_probabilities(store, reference):
    trigrams = [gram.split() for gram in reference if gram.count(" ") == 2 and "s>" not in gram]
    for *context, word in trigrams[::40]:
        scores = {each.word: each.score for each in store.predict(" ".join(context), 400)}
        assert scores[word] == pytest.approx(10 ** reference[" ".join([*context, word])][0], rel=1e-4)
