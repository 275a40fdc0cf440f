import json
import shutil
import subprocess
import sys
import zlib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramdb
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.export import candidates
from ngramdb.index import model_file
from ngramdb.options import METHODS
from tests.model_fixture import FOLDER, answers, ngrams
from tests.oracle import corpora
from tests.serving import eventually, serving
from tests.test_exporting import assert_agrees, zipf

HEAVY = ("duckdb", "sqlalchemy", "pyarrow", "fastapi", "numpy", "alembic", "fsspec")
WITHOUT_HEAVY = f"import sys; sys.modules.update(dict.fromkeys({HEAVY}))\n"


def exported(store, path="model.ngram", **options):
    store.export(path, **options)
    return ngramdb.open(path)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    store = ngramdb.Store(tmp_path_factory.mktemp("large") / "ngrams.duckdb")
    store.ingest(texts=zipf(1, 6000), source="zipf")
    return store


@pytest.fixture
def fixture():
    return Path(shutil.copy(FOLDER / f"model-{model_file.VERSION}.ngram", "model.ngram"))


@pytest.mark.parametrize("version", range(1, model_file.VERSION + 1))
def test_each_version_opens_with_the_answers_that_it_was_written_with(version):
    """If a change to the index fails this, raise the model file's version, and go on reading the old."""
    model = ngramdb.open(shutil.copy(FOLDER / f"model-{version}.ngram", "."))
    assert answers(model) == json.loads((FOLDER / f"model-{version}.json").read_text())
    assert model.info()["format"] == f"ngram-{version}"


def test_a_new_file_has_the_parts_that_its_versions_fixture_has(large, fixture):
    def parts(model):
        footer = model.predictor().index.footer
        return {*footer, *footer["columns"], *(name for level in footer["levels"] for name in level)}

    new = exported(large, "new.ngram", size="20KB")
    assert parts(new) - {"padding"} == parts(ngramdb.open(fixture)) - {"padding"}


@settings(max_examples=8)
@given(text=corpora, order=st.integers(1, 5), tokens=st.sampled_from(["word", "whitespace", "char"]))
def test_a_file_with_room_for_everything_is_the_whole_model(text, order, tokens):
    with ngramdb.open(":memory:", create=True) as store:
        store.ingest(texts=text.split("\n"), source="text", order=order, tokens=tokens)
        model = exported(store, min_count=1, keep_private=True)
        assert ngrams(model) == ngrams(store)
        for method in METHODS:
            lines = [*text.split("\n"), "tea yak the a"]
            assert model.logprob(lines, method=method) == store.logprob(lines, method=method)
            for typed in ("", "the ", "a b t", "cafe"):
                assert model.complete(typed, method=method) == store.complete(typed, method=method)


@pytest.mark.parametrize("size", [4_000, 6_500, 12_288, 30_000])
def test_a_file_fills_its_size_with_true_counts(large, size):
    model = exported(large, size=size)
    assert 0.9 * size <= model.path.stat().st_size <= size
    kept = ngrams(model)
    assert kept.items() <= ngrams(large).items()
    assert min(kept.values()) >= 2
    assert sum(model.info()["rows"].values()) == len(kept)


def test_a_pruned_model_sums_to_one_and_ranks_exactly(large):
    model = exported(large, size="12KB")
    words = [gram[0] for gram in ngrams(model) if len(gram) == 1 and gram[0] != "</s>"]
    for context in ("", "w0", "w1 w0", "w0 w0 w0", "w2 w7 w1", "yak"):
        before = model.logprob(context, end=False)
        chances = {word: 10 ** (model.logprob(f"{context} {word}", end=False) - before) for word in words}
        others = model.logprob(context), model.logprob(f"{context} yak", end=False)
        assert sum(chances.values()) + sum(10 ** (each - before) for each in others) == pytest.approx(1)
        for typed, k in (("", 3), ("", 60), ("w1", 10)):
            best = sorted(
                (chance for word, chance in chances.items() if word.startswith(typed)), reverse=True
            )
            found = model.complete(f"{context} {typed}", k)
            assert [each.score for each in found] == pytest.approx(best[:k])


def test_what_an_ngram_adds_outweighs_its_count(build):
    """The words are drawn at random, so their n-grams add nothing, however common they are."""
    store = build("\n".join([*zipf(1, 3000), *["w0 w5 w9 w250"] * 30]))
    counts, kept = ngrams(store), ngrams(exported(store, size="5KB"))
    assert ngramdb.open("model.ngram").predict("w0 w5 w9", 1)[0].word == "w250"
    assert max(count for gram, count in counts.items() if gram not in kept) > 30


def test_a_smaller_file_has_fewer_words_and_a_worse_score(large):
    small, big = (exported(large, f"{size}.ngram", size=size) for size in ("4KB", "30KB"))
    assert small.info()["rows"]["ngrams_1"] < big.info()["rows"]["ngrams_1"]
    known = [line for line in zipf(1, 500) if not small.score(line)["oov"]]
    assert sum(small.logprob(known)) < sum(big.logprob(known))


def test_little_memory_means_fewer_candidates(large, monkeypatch):
    monkeypatch.setattr(candidates, "_HELD", 400_000)  # so that 500 fit
    assert 300 < sum(len(gram) > 1 for gram in ngrams(exported(large, memory="500MB"))) <= 500


def test_nothing_private_rare_or_blocked_is_in_the_file(build):
    lines = ["Write to jo@example.org today", "Call + 44 20 7946 0958 now", "Ask Wilhelmina now", "red panda"]
    store = build("\n".join([*lines * 20, "a red hat", "a red hat", "Zanzibar was said once"]))
    store.block("wilhelmina")
    store.block("red panda")
    store.learn("quokka quokka")

    def strings(model):
        index = model.predictor().index
        columns = (index.data[start:stop] for start, stop, _ in index.footer["columns"].values())
        return (b"".join(map(zlib.decompress, columns)) + model.path.read_bytes()).lower()

    model = exported(store)
    secrets = (b"example.org", b"7946", b"0958", b"wilhelmina", b"zanzibar", b"quokka", b"text.txt")
    assert [each for each in secrets if each in strings(model)] == []
    assert {("red", "hat"), ("panda",), ("write", "to")} <= ngrams(model).keys()
    assert ("red", "panda") not in ngrams(model)
    everything = exported(store, min_count=1, keep_private=True, filter="off")
    assert [each for each in secrets if each not in strings(everything)] == [b"quokka", b"text.txt"]


def test_commands_query_a_file_that_stands_alone(fixture, cli):
    def run(*arguments):
        return cli(*arguments, "--store", fixture).stdout

    Path("held.txt").write_text("the people of the United States")
    assert "States" in run("predict", "of the United")
    assert json.loads(run("evaluate", "held.txt", "--json"))["top3"] > 30
    assert "model file" in run("info")
    assert sorted(path.name for path in Path().iterdir()) == ["held.txt", "model.ngram"]
    model = ngramdb.open(fixture)
    for method in METHODS:
        assert all(model.generate(count=50, seed=1, method=method, temperature=0.8))
    assert "Congress" in model.generate(containing="congress", seed=1)
    fixture.chmod(0o444)
    model.learn("of the United Provinces")
    model.block("states")
    assert model.predict("of the United", 1)[0].word == "Provinces"


def test_the_service_takes_a_file_and_follows_its_replacement(fixture, build):
    with serving(fixture.resolve()) as service:
        assert service.words("of the United", k=1) == ["States"]
        assert service.http.get("/v1/info").json()["format"] == f"ngram-{model_file.VERSION}"
        build("of the United Provinces\n" * 3).export(fixture)
        eventually(lambda: service.words("of the United", k=1) == ["Provinces"])


def test_queries_need_no_heavy_library(fixture):
    def run(code, *arguments):
        command = [sys.executable, "-c", WITHOUT_HEAVY + code, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    done = run(
        "import ngramdb; model = ngramdb.open('model.ngram'); model.learn('tea for two'); model.block('tea');"
        "model.info(), model.generate(), model.score('a b'), model.logprob('é'), model.complete('goverm');"
        "print(model.predict('of the United')[0].word)"
    )
    assert (done.stdout, done.stderr) == ("States\n", "")
    command = "from ngramdb.cli import main; main()"
    for arguments in (["complete", "the gov"], ["score", "a"], ["generate"], ["info"]):
        done = run(command, *arguments, "--store", fixture)
        assert (done.returncode, done.stderr) == (0, "")
    assert "is a model file" in run(command, "sql", "SELECT 1", "--store", fixture).stderr
    done = run(command, "export", "a.csv", "--store", fixture)
    assert done.stderr.startswith("error: pyarrow is not installed")


def test_what_needs_tables_is_refused(fixture, build):
    model, store, before = ngramdb.open(fixture), build("a b"), fixture.read_bytes()
    for job in (
        lambda: model.sql("SELECT 1"),
        lambda: store.sql("SELECT 1", attach=[fixture]),
        lambda: model.ingest("text.txt"),
        lambda: model.remove("text"),
        lambda: model.search("the"),
        lambda: model.export("copy.duckdb"),
        lambda: model.export("copy.arpa", min_count=3),
    ):
        with pytest.raises(NgramdbError, match=r"model\.ngram is a model file"):
            job()
    assert fixture.read_bytes() == before


def test_a_file_exports_as_arpa_and_shrinks_again(large):
    model = exported(large, size="30KB")
    model.export("model.arpa")
    assert_agrees(model, "model.arpa", zipf(2, 100))
    assert ngrams(exported(model, "less.ngram", size="8KB")).items() < ngrams(model).items()


def test_a_file_is_known_by_its_content(fixture, build):
    assert ngramdb.open(fixture.rename("words.bin")).predict("of the United")[0].word == "States"
    assert ngramdb.open(build("a b").path.rename("store.ngram")).sql("SELECT 1").scalar() == 1


def test_a_damaged_file_is_refused(fixture):
    whole = fixture.read_bytes()
    places = [*range(14), *range(16, len(whole), 499), *range(len(whole) - 20, len(whole))]
    flipped = (whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in places)
    for damaged in (*flipped, *(whole[:size] for size in (0, 9, 16, 4096, len(whole) - 1)), whole + b"\n"):
        fixture.write_bytes(damaged)
        with pytest.raises(NgramdbError, match="damaged; copy or export it again"):
            ngramdb.open(fixture).predict("the")


def test_a_newer_file_is_refused(fixture, cli):
    whole = fixture.read_bytes()
    fixture.write_bytes(whole[:14] + bytes([model_file.VERSION + 1]) + whole[15:])
    assert "from a newer ngramdb" in cli("info", "--store", fixture, status=1).stderr


@pytest.mark.parametrize(
    ("path", "options", "message"),
    [
        ("a.ngram", {"size": "ten"}, "size cannot be 'ten'"),
        ("a.ngram", {"size": 0}, "1KB or more"),
        ("a.ngram", {"size": "1KB"}, r"give a --size of [\d,]+ or more"),
        ("a.ngram", {"locale": "de"}, "--locale is for combined"),
        ("a.ngram.gz", {}, "drop .gz"),
        ("a.arpa", {"size": "1MB"}, "--size is for ngram and combined"),
        ("a.combined", {"locale": "en,x=1"}, "locale cannot be"),
    ],
)
def test_bad_options_are_refused(large, path, options, message):
    with pytest.raises(UsageError, match=message):
        large.export(path, **options)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("path", ["a.ngram", "a.combined"])
def test_a_store_with_nothing_to_keep_is_refused(build, path):
    for store in (build("said once\nand that"), ngramdb.open("empty.duckdb", create=True)):
        with pytest.raises(NgramdbError, match="no word to export at --min-count 2"):
            store.export(path)
