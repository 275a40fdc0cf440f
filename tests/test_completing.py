"""`complete`: prefixes, corrections, capitals and phrases."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramdb
from ngramdb.model.query import NO_CAPITAL, STRAY_CAPITAL
from ngramdb.text.plain import plain

TEXT = """i want to receive it
i want to go home
i want to go out
we think they're at the café
I live in London and I like my iPhone
it is a long way, one long day, so long
please cook the rice
please read the book
100% of a_b is not axb
the United States of America
the United States of America
"""


def made(factory, text):
    path = factory.mktemp("store") / "text.txt"
    path.write_text(text, "utf-8")
    store = ngramdb.Store(path.with_suffix(".duckdb"))
    store.ingest([path])
    return store


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return made(tmp_path_factory, TEXT)


@pytest.mark.parametrize(
    ("text", "word", "replaces", "kind"),
    [
        ("i want to g", "go", "g", "word"),
        ("i want to ", "go", "", "word"),
        ("we think theyr", "they're", "theyr", "word"),
        ("we think they’", "they're", "they’", "word"),
        ("the cafe", "café", "cafe", "word"),
        ("the cafe\u0301", "café", "cafe\u0301", "word"),
        ("Lon", "Long", "Lon", "word"),
        ("i live in lon", "London", "lon", "word"),
        ("my iph", "iPhone", "iph", "word"),
        ("Done. iph", "iPhone", "iph", "word"),
        ("Done. ple", "Please", "ple", "word"),
        ("London and ", "I", "", "word"),
        ("to Rec", "Receive", "Rec", "word"),
        ("to REC", "RECEIVE", "REC", "word"),
        ("of a_", "a_b", "a_", "word"),
        ("i want to recieve", "receive", "recieve", "correction"),
        ("i want to receve", "receive", "receve", "correction"),
        ("i want to rreceive", "receive", "rreceive", "correction"),
        ("i want to teceive", "receive", "teceive", "correction"),
        ("i want to recie", "receive", "recie", "correction"),
        ("please xook", "cook", "xook", "correction"),
        ("read the xook", "book", "xook", "correction"),
    ],
)
def test_the_first_suggestion(store, text, word, replaces, kind):
    first = store.complete(text)[0]
    assert (first.word, first.replaces, first.kind) == (word, replaces, kind)


def test_a_name_is_offered_at_the_start_too(store):
    assert "London" in [each.word for each in store.complete("Lon")]


def test_a_capital_inside_a_sentence_favours_names(store):
    assert store.complete("zebra lon")[0].word == "long"
    assert store.complete("zebra Lon")[0].word == "London"


@pytest.mark.parametrize("text", ["zz", "qqqqq", "x" * 5000, "to \ud800z"])
def test_no_match_is_no_result(store, text):
    assert store.complete(text) == []


def test_phrases_come_on_request_after_the_words(store):
    assert [each.word for each in store.complete("the Uni", 1)] == ["United"]
    _, phrase = store.complete("the Uni", 1, phrases=True)
    assert (phrase.word, phrase.kind, phrase.replaces) == ("United States of America", "phrase", "Uni")


def babble(chance, letters, lines):
    def word():
        form = "".join(chance.choices(letters, k=chance.randint(1, 5)))
        return form.title() if form.endswith("b") else form

    return "\n".join(" ".join(word() for _ in range(8)) for _ in range(lines))


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    chance = random.Random(0)
    store = made(tmp_path_factory, babble(chance, "aaabbcé", 1500))
    store.learn(babble(chance, "aaabcdé", 150))
    return store


@settings(max_examples=120)
@given(
    context=st.lists(st.text("abd", min_size=1, max_size=2), max_size=3),
    prefix=st.text("abcdeé", max_size=3),
    capital=st.booleans(),
    k=st.integers(1, 30),
    personal=st.booleans(),
)
def test_completions_equal_a_full_scan(taught, context, prefix, capital, k, personal):
    text = " ".join([*context, prefix.title() if capital else prefix])
    predictor = taught.predictor()
    query = predictor.query("kneser-ney", "off")
    query.move_to(" ".join(context), personal, True)
    query.begin_word(prefix, prefix)
    scores = {}
    for word in range(predictor.index.vocabulary.size + personal * len(predictor.learned.new_words)):
        form = query.form(word)
        starts_so = all(b in (a, plain(a)) for a, b in zip(form.lower(), prefix, strict=False))
        if query.is_offered(word) and len(form) >= len(prefix) and starts_so:
            chance = query.misspelling_weight(word)
            if prefix and capital and context and form.islower():
                chance *= STRAY_CAPITAL
            elif prefix and not capital and not form.islower():
                chance *= NO_CAPITAL
            scores[form.lower()] = (query.floor + query.terms(word)) * chance
    found = taught.complete(text, k, personal=personal, filter="off")
    # The word that is typed in full may have been given the last place.
    found = found[: -1 if len(found) == k > 1 and found[-1].word.lower() == prefix else None]
    exact = [each for each in found if each.kind == "word"]
    best = sorted(scores.values(), reverse=True)
    assert [each.score for each in exact] == pytest.approx(best[: len(exact)])
    assert [each.score for each in exact] == pytest.approx([scores[each.word.lower()] for each in exact])
    assert len(found) >= min(k - 1, len(scores))
    assert all(left_out <= found[-1].score * 1.000001 for left_out in best[len(exact) :])


def test_a_dotted_abbreviation_is_one_prefix(build):
    [best] = build("made in the U.S.A by Sam").complete("made in the U.S", 1)
    assert (best.word, best.replaces) == ("U.S.A", "U.S")
