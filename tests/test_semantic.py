"""Semantic ranking, with the real default model."""

import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import ngramdb
from ngramdb import NgramdbError, UsageError, options
from ngramdb.semantic import causal, features, lexicon, passage, weights
from ngramdb.semantic.passage import Passage

THIRSTY = "the dog was thirsty, so I filled his bowl with "
SEMANTIC_MODEL = options.SEMANTIC_MODEL.default
CORPUS = (
    "he filled his bowl with soup\n" * 3
    + "he filled his bowl with rice\n" * 2
    + "we drank some water\nthe wall is wide\nit's a damn shame\nthey don't know\n"
    + "some states are united\nthe dog saw a hippopotamus\nwe will receive a letter\n"
)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("semantic")
    (folder / "text.txt").write_text(CORPUS)
    store = ngramdb.Store(folder / "shared.duckdb", semantic=True)
    store.ingest([folder / "text.txt"])
    return store


@pytest.fixture
def model():
    return causal.load(SEMANTIC_MODEL)


def words(suggestions):
    return [each.word for each in suggestions]


def test_meaning_beats_the_counts_and_suggestions_keep_their_evidence(store):
    plain = {each.word: each for each in store.predict(THIRSTY, 100, semantic=False)}
    found = store.predict(THIRSTY, 100)
    assert (next(iter(plain)), found[0].word) == ("soup", "water")
    for each in found:
        if twin := plain.get(each.word):
            assert (each.context, each.count, each.ratio) == (twin.context, twin.count, twin.ratio)
    assert 0.5 < sum(each.score for each in found) <= 1


def test_mixed_stores_are_ranked_by_meaning_and_by_their_shares(store, build):
    own = build("he filled his bowl with gruel\nthe dog saw a narwhal\n" * 2)
    mixed = ngramdb.open(own.path, mix=[store.path], semantic=True)
    found = mixed.predict(THIRSTY, 100)
    assert (found[0].word, found[0].store) == ("water", "shared")
    assert 0.5 < sum(each.score for each in found) <= 1
    assert {each.store for each in mixed.complete(THIRSTY + "gru", 1)} == {"ngrams"}
    alone = words(mixed.predict(THIRSTY, 100, weights="shared=0"))
    assert "gruel" in alone and "water" not in alone
    report = mixed.refit(texts=["he filled his bowl with gruel"] * 30)
    assert report["shares"]["ngrams"] > 0.9 and report["accuracy"]["refitted"]["top1"] > 80


def test_a_new_word_costs_one_step_and_a_further_letter_none(store, model):
    text = "On a hot day in the park we drank some "
    store.complete(text)
    steps = model.steps
    assert [store.complete(text + "water"[:size])[0].word for size in range(1, 6)] == ["water"] * 5
    assert model.steps == steps
    store.complete("Meanwhile, another person types ")
    tokens = model.tokens_read
    store.complete(text + "water ")
    assert (model.steps, model.tokens_read) == (steps + 2, tokens + 1)


def test_cached_and_uncached_probabilities_agree(model):
    grown = ["My sister", "My sister plays the", "My sister plays the violin in an"]
    texts = [*grown, "My sister plays the viola", "My sister plays the", "Nothing alike"]
    for text, batched in zip(texts, model.following_each(texts), strict=True):
        [alone] = model.following_each([text])
        cached = model.following(text)
        assert np.abs(cached - alone).sum() / 2 < 0.05
        assert np.abs(batched - alone).sum() / 2 < 0.05


def test_int8_stays_close_to_the_full_model(model):
    tokenizer, network = causal._read(SEMANTIC_MODEL, local_files_only=True)
    full = causal.CausalModel(tokenizer, network.float()).following(THIRSTY.strip())
    assert np.abs(model.following(THIRSTY.strip()) - full).sum() / 2 < 0.12


def test_capitals_and_words_of_several_tokens(store):
    assert store.predict("")[0].word == "He"
    assert store.predict("Obama was president of the United")[0].word == "States"
    assert store.predict("I'm sorry, but I really")[0].word == "don't"
    [found] = store.complete("At the zoo we saw a Hip", 1)
    assert (found.word, found.replaces) == ("Hippopotamus", "Hip")


def test_the_text_proposes_words_and_the_filter_holds(store):
    [name] = store.complete("I met Zoltrax today. Later on, Z", 1)
    assert (name.word, name.count) == ("Zoltrax", 0)
    rude = "What the fuck. What the f"
    assert "fuck" in words(store.complete(rude, filter="off"))
    assert "fuck" not in words(store.complete(rude))


def test_corrections_and_phrases_still_come(store):
    assert [(each.word, each.kind) for each in store.complete("we will recieve")] == [
        ("receive", "correction")
    ]
    assert "filled his bowl with" in words(store.complete("he fil", phrases=True))


def test_it_follows_learning_blocking_and_ingests(build):
    store = build(CORPUS)
    store.semantic = True
    assert store.predict(THIRSTY)[0].word == "water"
    store.block("water")
    assert "water" not in words(store.predict(THIRSTY))
    store.learn("filled his bowl with Kibblex\n" * 3)
    assert store.predict(THIRSTY)[0].word == "Kibblex"
    assert words(store.complete("Kibblex is good. I buy Kib")) == ["Kibblex"]
    assert "Kibblex" not in words(store.predict(THIRSTY, personal=False))
    store.path.with_name("more.txt").write_text("a glass of milk\n")
    store.ingest(["more.txt"])
    assert "milk" in words(store.predict(THIRSTY))


def test_a_prefix_reaches_words_too_rare_to_be_common(build, monkeypatch):
    monkeypatch.setattr(lexicon, "COMMON", 5)
    monkeypatch.setattr(features, "_PROPOSED", 1)
    found = words(build(CORPUS).complete(THIRSTY + "wa", semantic=True))
    assert (found[0], set(found)) == ("water", {"water", "was", "wall"})


@pytest.mark.parametrize("options", [{"order": 1}, {"tokens": "whitespace"}, {"min_count": 2}])
def test_other_kinds_of_store(build, options):
    assert build(CORPUS * 2, **options).complete(THIRSTY + "wat", semantic=True)[0].word == "water"


def test_an_empty_store_offers_only_the_text():
    store = ngramdb.open("empty.duckdb", create=True, semantic=True)
    assert store.predict("") == []
    assert words(store.complete("hello there h")) == ["hello"]


@given(st.text(max_size=12), st.integers(1, 8))
@example("<|endoftext|> \ud800 <s> \0", 3)
@example("he filled\r\n", 3)
def test_any_text_gets_distinct_words_in_order(store, text, k):
    found = store.complete(text, k)
    scores = [each.score for each in found]
    assert len(set(words(found))) == len(found) <= k
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)
    assert all(text.endswith(each.replaces) for each in found)


def test_threads_get_the_same_answers(store):
    texts = [THIRSTY, "They said that they really d", "he filled his "] * 2
    with ThreadPoolExecutor(3) as pool:
        assert [found[0].word for found in pool.map(store.complete, texts)] == ["water", "don't", "bowl"] * 2


@pytest.mark.parametrize(
    ("text", "read", "spaced"),
    [
        ("", "", False),
        ("  so,  ", "so,", True),
        ("one \r\n ", "one\n", False),
        ('he said "', 'he said "', False),
        ('he said "no" ', 'he said "no"', True),
        ("NASA SAID SO to I and BBC", "nasa said so to I and BBC", True),
    ],
)
def test_what_the_model_reads(text, read, spaced):
    assert (Passage.before(text).without_all_caps, Passage.before(text).spaced) == (read, spaced)


def test_the_start_of_a_long_text_seldom_moves():
    text = random.Random(0).choices(CORPUS.split(), k=2000)
    read = [Passage.before(" ".join(text[:size])[-4096:]).text for size in range(1000, 2000)]
    assert all(passage.LEAST <= len(each) <= passage.MOST for each in read)
    assert sum(not after.startswith(before) for before, after in pairwise(read)) < 30


def test_refit_trusts_a_store_that_knows_its_field(build, tmp_path):
    things = ["mud", "nails", "glue", "sand", "ink", "wax"]
    drinks = "".join(f"Patient {at} was thirsty and drank a glass of {things[0]}\n" for at in range(3))
    notes = drinks + "".join(f"Give {each} to the {each} ward\n" for each in things)
    store = build(notes + "water is wet\n" * 3)
    store.semantic = True
    text = "She was thirsty and drank a glass of"
    before = store.predict(text)
    (tmp_path / "held.txt").write_text(notes * 3)
    report = store.refit("held.txt")
    assert (report["words"], report["held_back"]) == (198, 38)
    assert report["accuracy"]["refitted"]["top1"] >= report["accuracy"]["shipped"]["top1"]
    assert json.loads(store.files.weights.read_text()) == {SEMANTIC_MODEL: report["weights"]}
    after = store.predict(text)
    assert after[0].word == "mud"
    assert after[0].score > next(each.score for each in before if each.word == "mud")
    assert weights.read(store.files, "another/model") == weights.SHIPPED

    store.files.weights.write_text("{")
    with pytest.raises(NgramdbError, match="delete it"):
        store.predict(text)
    store.files.weights.unlink()
    assert words(store.predict(text))[:2] == words(before)[:2]


def test_refusals(store, build, tmp_path):
    with pytest.raises(UsageError, match="builds on kneser-ney"):
        store.predict("a", method="mle", semantic=True)
    assert store.predict(THIRSTY, method="mle")[0].word == "soup"
    with pytest.raises(UsageError, match="store of words"):
        build("abc", tokens="char").predict("a", semantic=True)
    with pytest.raises(NgramdbError, match="no folder"):
        ngramdb.open(store.path, semantic="./nowhere").predict("a")
    (tmp_path / "short.txt").write_text("he filled his bowl")
    with pytest.raises(NgramdbError, match="only 4 words"):
        store.refit("short.txt")
    assert not store.files.weights.exists()


def test_a_folder_that_needs_its_own_code_is_refused(store, tmp_path):
    config = {"model_type": "homemade", "auto_map": {"AutoConfig": "own.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text("open('ran', 'w').close()")
    with pytest.raises(NgramdbError, match=r"cannot load the semantic model .*--semantic-model") as refusal:
        ngramdb.open(store.path, semantic=str(tmp_path)).predict("a")
    assert "\n" not in str(refusal.value)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("gpt2", {"n_positions": 16}),
        ("mistral", {"sliding_window": 4, "num_key_value_heads": 2, "intermediate_size": 40}),
        ("mamba", {}),
    ],
)
def test_other_architectures_load_from_a_folder(model, tmp_path, kind, sizes):
    import transformers

    transformers.set_seed(0)
    common = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 49152}
    config = transformers.AutoConfig.for_model(kind, **common, **sizes)
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(tmp_path)
    model._tokenizer.save_pretrained(tmp_path)
    other = causal.load.__wrapped__(str(tmp_path))  # past the cache, which holds the default model
    for text in (THIRSTY, THIRSTY + "cold", THIRSTY + "cold milk", THIRSTY + "tea", THIRSTY * 3):
        [alone] = other.following_each([text])
        assert other.following(text) == pytest.approx(alone, rel=0.02)


def test_the_commands(store, cli, tmp_path):
    (tmp_path / "held.txt").write_text(CORPUS * 2)
    done = cli("predict", THIRSTY, "--semantic", "--json", "--store", store.path)
    assert json.loads(done.stdout)["suggestions"][0]["word"] == "water"
    assert done.stderr == ""
    assert "from 100 to" in cli("refit", "held.txt", "--words", 5, "--store", store.path, status=2).stderr


def test_plain_calls_need_no_torch_and_a_missing_extra_is_named(store):
    script = """
import sys, ngramdb
sys.modules["torch"] = sys.modules["transformers"] = None
store = ngramdb.open(sys.argv[1], semantic=True)
assert store.complete("he f", semantic=False) and "numpy" not in sys.modules
try:
    store.predict("he")
except ngramdb.NgramdbError as error:
    print(error)
"""
    done = subprocess.run(
        [sys.executable, "-c", script, store.path], capture_output=True, text=True, check=True
    )
    assert 'pip install ".[semantic]"' in done.stdout
