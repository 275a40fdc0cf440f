"""Several stores as one model."""

import json
import math
import pickle
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb import NgramdbError, UsageError
from tests import oracle
from tests.serving import serving

OWN = "we meet at the Quayside\nwe meet at noon\nthe ferry is late\n" * 3
GENERAL = "we meet at the station\nthe train is late\nwe receive a letter\n" * 60 + "we recieve a letter\n"


def made(name, text, **options):
    store = ngramdb.Store(f"{name}.duckdb")
    store.path.unlink(missing_ok=True)
    store.ingest(texts=text.split("\n"), **options)
    return store


def words(suggestions):
    return [each.word for each in suggestions]


@pytest.fixture
def mixed():
    made("own", OWN, order=3)
    made("general", GENERAL)
    return ngramdb.open("own.duckdb", mix=["general.duckdb"])


@given(
    st.lists(st.tuples(oracle.corpora, st.integers(1, 4), st.integers(0, 3)), min_size=2, max_size=3),
    st.lists(oracle.lines, min_size=2, max_size=2),
)
def test_probabilities_are_the_weighted_sum_and_add_up_to_1_and_top_k_is_a_full_scan(parts, texts):
    weights = {f"s{at}": weight + (not at) for at, (_, _, weight) in enumerate(parts)}
    for name, (text, order, _) in zip(weights, parts, strict=True):
        made(name, text, order=order)
    store = ngramdb.open("s0.duckdb", mix={f"{name}.duckdb": weight for name, weight in weights.items()})
    models = [
        (oracle.KneserNey(text, order), order, weight / sum(weights.values()))
        for (text, order, _), weight in zip(parts, weights.values(), strict=True)
        if weight
    ]
    vocabulary = sorted({word for model, _, _ in models for word in model.words})
    for text in ["", *texts]:
        before = ("<s>", *(each["token"] for each in store.score(text, end=False)["tokens"]))
        expected = {
            word: sum(
                share * model.probability(before[max(0, len(before) - order + 1) :], word)
                for model, order, share in models
                if word in model.words
            )
            for word in vocabulary
        }
        scored = {
            word: 10 ** store.score(f"{text} {word}", end=False)["tokens"][-1]["log10"]
            for word in ("unseen", *filter(str.isalpha, vocabulary))
        }
        assert sum(expected.values()) + scored.pop("unseen") == pytest.approx(1)
        assert scored == pytest.approx({word: expected[word] for word in scored})
        assert 10 ** (store.logprob(text) - store.logprob(text, end=False)) == pytest.approx(expected["</s>"])

        scan = sorted((expected[word] for word in vocabulary if word.strip("\\</s>,.")), reverse=True)
        for k in (1, 3, 50):
            found = store.predict(text, k, filter="off", capitals=False)
            found = [each for each in found if each.word.strip("\\</s>,.")]
            assert [each.score for each in found] == pytest.approx(scan[: len(found)])
            assert [each.score for each in found] == pytest.approx(
                [expected[w.lower()] for w in words(found)]
            )
        assert len(found) == len(scan)


def test_top_k_is_a_full_scan_in_wide_contexts_with_prefixes_and_learned_text():
    chance = random.Random(0)
    made("a", oracle.zipf_text(1), order=2)
    made("b", oracle.zipf_text(2).replace("w1", "wx"), order=4, min_count=2)
    made("c", oracle.zipf_text(3, words=500).replace("w3", "v"), order=3)
    store = ngramdb.open("a.duckdb", mix=["b.duckdb", "c.duckdb"])
    store.learn(oracle.zipf_text(4, lines=20).replace("w2", "wy"))
    for line in oracle.zipf_text(5, lines=30).split("\n"):
        weights = {name: chance.choice([0.1, 1, 5]) for name in "abc"}
        predictor = store.predictor(weights=weights)
        query = predictor.query("kneser-ney", "off")
        query.move_to(line, True, False)
        ids = range(predictor.model.vocabulary.size + len(predictor.learned.new_words))
        scan = sorted(((query.terms(at), predictor.learned.word(at)) for at in ids), reverse=True)
        unknown = next(score for score, word in scan if word == "<s>")
        assert sum(score for score, _ in scan) == pytest.approx(1) and unknown < 0.01
        for prefix in ("", "w", "v"):
            best = [score for score, word in scan if word.startswith(prefix) and word[0] != "<"][:7]
            found = store.complete(f"{line} {prefix}", 7, weights=weights, filter="off", capitals=False)
            assert [each.score for each in found] == pytest.approx(best)


@pytest.mark.parametrize("name", ["own", "general"])
def test_a_store_with_the_whole_share_answers_as_it_does_alone(mixed, name):
    alone = ngramdb.open(f"{name}.duckdb")
    for text in (
        "",
        "we meet at the ",
        "the qua",
        "the stat",
        "quaysdie",
        "we recieve ",
        "theferry",
        "a rec",
    ):
        found = mixed.complete(text, 9, phrases=True, weights={name: 1})
        expected = alone.complete(text, 9, phrases=True)
        assert [each.as_dict() for each in found] == [
            each.as_dict() | {"score": pytest.approx(each.score), "store": name} for each in expected
        ]
        assert mixed.logprob(text, weights={name: 1}) == pytest.approx(alone.logprob(text))


def test_each_suggestion_has_the_name_and_the_counts_of_the_store_that_gives_it_most(mixed):
    found = {each.word: each for each in mixed.predict("we meet at the")}
    shown = [(each.store, each.context, each.count) for each in (found["Quayside"], found["station"])]
    assert shown == [("own", "at the", 3), ("general", "meet at the", 60)]
    assert [mixed.predict("we meet", weights={name: 0.9})[0].store for name in mixed.shares()] == list(
        mixed.shares()
    )
    mixed.learn("at the quarry")
    assert [(each.word, each.store) for each in mixed.complete("at the quarr", 1)] == [("quarry", "")]


def test_corrections_and_phrases_come_from_every_store(mixed):
    for typed, meant in [("quaysdie", "Quayside"), ("statoin", "station"), ("ferrytrain", "ferry train")]:
        assert words(mixed.complete(f"at the {typed}", 1)) == [meant]
    assert words(mixed.complete("we rec", 1)) == ["receive"]
    assert mixed.predict("the trian") == mixed.predict("the train")
    assert words(mixed.complete("the tr", 1, phrases=True)) == ["train", "train is late"]
    assert words(mixed.complete("the fe", 1, phrases=True)) == ["ferry", "ferry is late"]
    assert [(each.word, each.store) for each in mixed.complete("the ", whole=True)] == [
        ("the ferry is late", "own")
    ]


def test_two_languages_keep_their_capitals_accents_and_words():
    made("english", "she is very kind to us\nwe pass the water and the passer\n" * 40)
    made("german", "das ist ein Kind für uns\nwir trinken das Wasser\n" * 3)
    store = ngramdb.open("english.duckdb", mix=["german.duckdb"])
    assert words(store.complete("she is very ki", 1)) == ["kind"]
    assert words(store.complete("das ist ein ki", 1)) == ["Kind"]
    assert words(store.complete("ein Kind fur", 1)) == ["für"]
    assert words(store.complete("wir trinken das wass", 1)) == ["Wasser"]


def test_the_filter_and_every_stores_blocked_words_hold_in_a_mix(mixed):
    ngramdb.open("general.duckdb").ingest(
        texts=["oh shit", "oh a@example.org", "call 020 7946 0958"] * 9, source="x"
    )
    hidden = {"shit", "a@example.org", "7946"}

    def offered(**options):
        return {word for text in ("oh", "call 020") for word in words(mixed.predict(text, 50, **options))}

    assert hidden <= offered(filter="off") and not hidden & offered()
    ngramdb.open("general.duckdb").block("ferry")
    mixed.block("train")
    assert not {"ferry", "train"} & offered()
    mixed.allow("ferry")
    assert "ferry" in offered()


def test_a_running_process_follows_each_store_and_keeps_profiles_apart(mixed):
    ngramdb.open("general.duckdb").learn("the quorum")
    mixed.learn("the quarry", profile="ann")
    assert set(words(mixed.complete("the qu", profile="ann"))) == {"quarry", "Quayside"}
    ngramdb.open("general.duckdb").ingest(texts=["a quiz"], source="more")
    mixed.ingest(texts=["a quilt"], source="more")
    assert set(words(mixed.complete("the qu"))) == {"quiz", "quilt", "Quayside"}
    assert "quarry" in words(mixed.complete("the qu", profile="ann"))
    assert pickle.loads(pickle.dumps(mixed)).predict("the") == mixed.predict("the")


def test_shares_are_equal_unless_given(mixed):
    Path("more").mkdir()
    made("more/general", "a b")
    paths = ["general.duckdb", Path("more/general.duckdb")]

    def shares(mix, weights=None):
        return pytest.approx(list(ngramdb.open("own.duckdb", mix=mix).shares(weights).values()))

    assert list(ngramdb.open("own.duckdb", mix=paths).shares()) == ["own", "general", "general-2"]
    assert shares(paths) == [1 / 3] * 3
    assert shares(["general.duckdb=0.5", paths[1]]) == [0.25, 0.5, 0.25]
    assert shares({"own.duckdb": 3, "general.duckdb": 1}) == [0.75, 0.25]
    assert shares({paths[0]: 0.6, paths[1]: 0.2}, "own=0.6") == [0.6, 0.3, 0.1]
    Path("ngramdb.toml").write_text('mix = ["general.duckdb=0.3"]')
    assert shares(None) == [0.7, 0.3]
    assert ngramdb.open("own.duckdb", mix=[]).shares() == ngramdb.open("general.duckdb").shares() == {}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--mix letters.duckdb", "the same --tokens"),
        ("--mix general.duckdb=-1", "weight cannot be -1"),
        ("--mix general.duckdb=nan", "weight cannot be nan"),
        ("--mix general.duckdb=2", "leaves no share for own"),
        ("--mix general.duckdb --weights own=0,general=0", "every store's weight is 0"),
        ("--mix general.duckdb --weights general.duckdb=1", "names of own, general"),
        ("--mix general.duckdb --weights general", "as in news=0.7"),
        ("--mix general.duckdb --method mle", "leave out --method"),
        ("--weights general=1", "none was given"),
    ],
)
def test_what_cannot_be_mixed_is_refused(mixed, cli, arguments, said):
    if "letters" in arguments:
        made("letters", "abc", tokens="char")
    assert said in cli("predict", "we", "--store", mixed.path, *arguments.split(), status=2).stderr


def test_a_model_file_mixes_in_and_takes_a_mix(mixed):
    ngramdb.open("general.duckdb").export("general.ngram")
    for store in (
        ngramdb.open("own.duckdb", mix=["general.ngram"]),
        ngramdb.open("general.ngram", mix="own.duckdb"),
    ):
        found = {(each.word, each.store) for each in store.predict("we meet at the", 2)}
        assert found == {("Quayside", "own"), ("station", "general")}
        assert words(store.complete("at the statoin", 1)) == ["station"]


def test_building_and_exporting_leave_the_mix_alone(mixed, cli):
    Path("ngramdb.toml").write_text('store = "own.duckdb"\nmix = ["absent.duckdb"]')
    store = ngramdb.open()
    store.ingest(texts=["a quilt"], source="more")
    store.export("own.arpa")
    assert "quilt" in Path("own.arpa").read_text()


def test_a_missing_store_and_too_many_are_refused(mixed):
    with pytest.raises(NgramdbError, match=r"no store to mix in at .*absent"):
        ngramdb.open(mixed.path, mix=["absent.duckdb"])
    with pytest.raises(UsageError, match="up to 15"):
        ngramdb.open(mixed.path, mix=[f"{at}.duckdb" for at in range(16)])


def test_the_commands_mix_and_predicting_imports_nothing_heavy(mixed, cli):
    both = ("--store", "own.duckdb", "--mix", "general.duckdb")
    assert "general" in cli("complete", "the st", *both).stdout
    assert json.loads(cli("score", "the train", "--json", *both).stdout) == mixed.score("the train")
    line = json.loads(cli("score", "--batch", "-", *both, input="the ferry train x\n").stdout)
    assert (line["logprob"], line["oov"]) == (mixed.logprob("the ferry train x"), 1)
    program = (
        "import ngramdb, sys; ngramdb.open('own.duckdb', mix='general.duckdb').complete('the statoin');"
        "print({'numpy', 'duckdb', 'sqlalchemy', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("method", ["mle", "kneser-ney", "stupid-backoff", "additive"])
@pytest.mark.parametrize(
    "shape", [{}, {"temperature": 0.6}, {"temperature": 2}, {"top_k": 2}, {"top_p": 0.7}]
)
def test_generated_words_follow_the_mixed_distribution(method, shape):
    made("a", "go x\n" * 5 + "go y\n" * 4 + "go z\nstop u", order=2)
    made("b", "go v\n" * 5 + "go y\n" * 3 + "go w\nstop v", order=3)
    store = ngramdb.open("a.duckdb", mix={"b.duckdb": 0.4})
    names = ["go", "stop", *"uvwxyz"]
    odds = {
        word: 10 ** (store.score(f"go {word}", method=method)["tokens"][1]["log10"] or -99) for word in names
    }
    odds = {word: each ** (1 / shape.get("temperature", 1)) for word, each in odds.items()}
    ranked = sorted(names, key=odds.get, reverse=True)
    kept = ranked[: shape.get("top_k")]
    texts = store.generate("go", count=3000, seed=0, method=method, **shape)
    drawn = Counter(text.split()[1].lower() for text in texts)
    if "top_p" in shape:
        kept = ranked[: len(drawn)]
        assert 2 <= len(kept) <= 4
    for word in names:
        expected = odds[word] / sum(map(odds.get, kept)) if word in kept else 0
        assert drawn[word] / 3000 == pytest.approx(expected, abs=0.03)


def test_generated_text_draws_on_every_store(mixed, cli):
    texts = mixed.generate(count=200, seed=1)
    assert {"We meet at the Quayside", "We meet at the station", "The ferry is late"} <= set(texts)
    assert texts[:3] == mixed.generate(count=3, seed=1)
    assert not any("ferry" in text for text in mixed.generate(count=50, weights="own=0"))
    assert mixed.generate(containing="ferry is") == "The ferry is late"
    assert mixed.generate(containing="station") == "We meet at the station"
    arguments = ("--store", "own.duckdb", "--mix", "general.duckdb", "--seed", 1, "--count", 3)
    assert cli("generate", *arguments).stdout.splitlines() == texts[:3]


def test_generated_text_is_novel_to_every_store_and_filtered():
    corpora = [oracle.zipf_text(1, 60), oracle.zipf_text(2, 60).replace("w1", "v") + "\nw0 shit" * 30]
    made("a", corpora[0], order=3)
    made("b", corpora[1])
    store = ngramdb.open("a.duckdb", mix=["b.duckdb"])

    def copied(**options):
        texts = [text.lower().split() for text in store.generate(count=200, seed=0, **options)]
        runs = {" ".join(text[at : at + 9]) for text in texts for at in range(len(text) - 8)}
        assert not any("shit" in text for text in texts)
        return [any(f" {run} " in corpus for run in runs) for corpus in corpora]

    assert (copied(), copied(novel=True)) == ([True, True], [False, False])


def test_stores_of_characters_mix():
    made("a", "abc", tokens="char")
    made("b", "abd", tokens="char", order=3)
    store = ngramdb.open("a.duckdb", mix=["b.duckdb"])
    assert set(words(store.predict("ab", 2))) == {"c", "d"}
    assert set(store.generate("a", count=40, seed=0)) == {"abc", "abd"}


def test_evaluate_measures_the_mix(mixed, cli):
    lines = ["the ferry is late", "we receive a parcel"]
    report = mixed.evaluate(texts=lines, weights="own=0.25")
    assert report["log10"] == pytest.approx(sum(mixed.logprob(lines, weights="own=0.25")))
    assert (report["oov"], report["shares"]) == (1, {"own": 0.25, "general": 0.75})
    assert report["top3"] > mixed.evaluate(texts=lines, weights="own=1")["top3"]
    shown = cli("evaluate", "-", "--store", "own.duckdb", "--mix", "general.duckdb", input=lines[1]).stdout
    assert "own 0.5, general 0.5" in shown


def test_refit_finds_the_likeliest_shares_and_keeps_them(mixed, cli):
    lines = ["the ferry is late"] * 10 + ["we receive a letter", "the train is odd"] * 20
    Path("held.txt").write_text("\n".join(lines))
    program = "import ngramdb, sys; ngramdb.open('own.duckdb', mix='general.duckdb').refit('held.txt');"
    subprocess.run([sys.executable, "-c", program + "assert 'torch' not in sys.modules"], check=True)
    own = mixed.shares()["own"]
    logs = [sum(mixed.logprob(lines, weights={"own": own + step})) for step in (-0.05, 0, 0.05)]
    assert own < 0.4 and logs[0] < logs[1] > logs[2]
    assert math.isclose(sum(mixed.shares().values()), 1)
    assert ngramdb.open("own.duckdb", mix=["general.duckdb=0.5"]).shares()["own"] == 0.5
    assert f"{own:.3f}" in cli("refit", "held.txt", "--store", "own.duckdb", "--mix", "general.duckdb").stdout
    with pytest.raises(NgramdbError, match="at least 100"):
        mixed.refit(texts=["too short"])
    mixed.files.shares.write_text('[{"own": "much"}]')
    with pytest.raises(NgramdbError, match="cannot read the shares"):
        mixed.predict("we")
    mixed.files.shares.unlink()
    assert mixed.shares()["own"] == 0.5


def test_a_request_weighs_the_stores_by_name_and_never_by_path(mixed):
    made("secret", "at the hideout")
    with serving(mixed.path, "--mix", "general.duckdb=0.25") as service:
        http = service.stranger
        assert http.get("/healthz").json()["shares"] == {"own": 0.75, "general": 0.25}
        assert service.words("meet at the", k=1) == ["Quayside"]
        assert service.words("meet at the", k=1, weights="general=0.9") == ["station"]
        asked = {"text": "meet at the ", "weights": {"own": 0}}
        for route in ("predict", "complete", "edits"):
            found = http.post(f"/v1/{route}", json=asked).json()["suggestions"]
            assert {each["store"] for each in found} == {"general"}
        texts = http.post("/v1/generate", json=asked | {"count": 20}).json()["texts"]
        assert set(texts) == {"meet at the station"}
        assert http.post("/v1/score", json=asked).json() == mixed.score(**asked)
        for wrong in ({"weights": "secret.duckdb=1"}, {"weights": "secret=1"}, {"mix": "secret.duckdb"}):
            assert http.get("/v1/predict", params={"text": "at the", **wrong}).status_code == 422
            assert http.post("/v1/score", json={"text": "at the", **wrong}).status_code == 422
        ngramdb.open("general.duckdb").ingest(texts=["a quiz"], source="more")
        assert service.words("a quiz", "complete", k=1) == ["quiz"]


def test_text_that_a_mixed_store_ingested_is_noticed(mixed, cli):
    seen = mixed.evaluate(texts=GENERAL.split("\n"), words=10)["files"][0]["ingested"]
    assert list(seen["sources"]) == ["general/texts"]
    Path("seen.txt").write_text(GENERAL)
    told = cli("refit", "seen.txt", "--store", "own.duckdb", "--mix", "general.duckdb").stdout
    assert "were ingested, in general/texts" in told


def test_novel_text_copies_no_sentence_of_a_mixed_store(mixed):
    copies = {line.lower() for line in (OWN + GENERAL).split("\n")}
    texts = mixed.generate(count=50, seed=1, novel=True)
    assert copies.isdisjoint(text.lower() for text in texts)
