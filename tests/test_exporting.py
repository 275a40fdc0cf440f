import csv
import gzip
import json
import os
import random
from pathlib import Path

import duckdb
import kenlm
import pytest
from pyarrow import parquet

import ngramdb
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.export import arpa

FORMATS = ("arpa", "parquet", "csv", "duckdb")
TEXT = "We sell warm bread in London.\n" * 3 + "We sell fish.\nThe pin is Zq81kx today.\n"


def zipf(seed, lines):
    draw, words = random.Random(seed), [f"w{n}" for n in range(300)]
    weights = [1 / (n + 1) ** 1.3 for n in range(300)]
    return [" ".join(draw.choices(words, weights, k=draw.randint(1, 12))) for _ in range(lines)]


def assert_agrees(store, path, lines):
    model, tokeniser = kenlm.Model(str(path)), store.predictor().index.tokeniser
    for line in lines:
        words = " ".join(arpa.spell(tokeniser.fold(form)) for form in tokeniser.split(line))
        ours = [token["log10"] for token in store.score(line)["tokens"]]
        assert [score for score, _, _ in model.full_scores(words)] == pytest.approx(ours, abs=1e-4)


def rows(store, order=4):
    return [(n, *row) for n in range(1, order + 1) for row in store.sql(f"FROM ngrams_{n}")]


@pytest.mark.parametrize(("order", "min_count"), [(1, 1), (2, 1), (3, 3), (4, 1), (4, 2), (6, 1)])
def test_kenlm_agrees_with_score(build, monkeypatch, order, min_count):
    monkeypatch.setattr(arpa, "BATCH", 97)
    store = build("\n".join(zipf(1, 600)), order=order, min_count=min_count)
    store.export("model.arpa")
    assert_agrees(store, "model.arpa", [*zipf(1, 30), *zipf(2, 60), "w0 yak w1 w0", "yak"])


@pytest.mark.parametrize("tokens", ["word", "whitespace", "char"])
def test_kenlm_loads_awkward_tokens(build, tokens):
    lines = [
        "up\vdown and\tover\fthere now",
        r"old price <s> 9 </s> and <unk> too, <UNK> \<unk> <U+0020> \end\ #",
        "Пёс\u00a0лает\u2028тут",
    ]
    store = build("\n".join(lines), tokens=tokens)
    store.export("model.arpa")
    assert_agrees(store, "model.arpa", [*lines, "and <unk> yak too"])


def test_kenlm_agrees_on_tables_edited_by_hand(build):
    store = build("\n".join(zipf(1, 300)), tokens="whitespace")
    with duckdb.connect(store.path) as connection:
        connection.execute("DELETE FROM ngrams_2 WHERE context = 'w0' AND next_word = 'w1'")
        connection.execute("DELETE FROM ngrams_3 WHERE context = 'w1 w0'")
        connection.execute("INSERT INTO ngrams_4 VALUES ('x y z', 'q', 5)")
        connection.execute("INSERT INTO ngrams_2 VALUES ('w0', ?, 5)", ["tab\v\tbed"])
    store.export("model.arpa")
    assert_agrees(store, "model.arpa", [*zipf(1, 100), "x y z q w0", "y z q", "w1 w0 w0"])


def test_a_pruned_arpa_is_that_of_a_pruned_store(build):
    text = "\n".join(zipf(1, 200))
    build(text).export("late.arpa.gz", min_count=2)
    build(text, min_count=2).export("early.arpa")
    assert gzip.decompress(Path("late.arpa.gz").read_bytes()) == Path("early.arpa").read_bytes()


def test_an_empty_store_exports():
    store = ngramdb.open("empty.duckdb", create=True)
    for format in FORMATS:
        store.export(f"out.{format}")
    assert kenlm.Model("out.arpa").score("yak") < 0
    assert Path("out.csv").read_text() == "n,context,next_word,count\n"
    assert parquet.read_table("out.parquet").num_rows == 0
    assert ngramdb.open("out.duckdb").predict("a") == []


@pytest.mark.parametrize("tokens", ["whitespace", "char"])
def test_counts_come_back_whole_and_never_as_formulas(build, tokens):
    store = build('=1+1 +x -y @z \'=q "a,b" <s>\t=\n' * 2 + "once more", tokens=tokens)
    for min_count in (None, 2):
        expected = [row for row in rows(store) if row[3] >= (min_count or 1)]
        store.export("counts.parquet", min_count=min_count)
        assert [tuple(row.values()) for row in parquet.read_table("counts.parquet").to_pylist()] == expected
        store.export("counts", "csv", min_count=min_count)
        with Path("counts").open(newline="", encoding="utf-8") as file:
            names, *found = csv.reader(file)
        assert names == ["n", "context", "next_word", "count"]
        assert not any(cell.startswith(tuple("=+-@\t")) for row in found for cell in row)

        def bare(cell):
            return cell[1:] if cell.lstrip("'").startswith(tuple("=+-@\t")) else cell

        assert [(int(n), bare(a), bare(b), int(count)) for n, a, b, count in found] == expected


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_never_replaces_a_store(build, format):
    store, other = build(TEXT), build("other text")
    store.learn("see you")
    Path("link").symlink_to(store.path)
    os.link(store.path, "twin")
    Path("folder").mkdir()
    own = [store.path, store.files.index, store.files.personal, other.path]
    before, names = [path.read_bytes() for path in own], set(Path().iterdir())
    for target in (*own, store.files.wal, "link", "twin", "folder", "missing/out", "-", ""):
        with pytest.raises(NgramdbError):
            store.export(target, format)
    assert [path.read_bytes() for path in own] == before
    assert set(Path().iterdir()) == names


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize(("failure", "raised"), [(OSError, NgramdbError), (KeyboardInterrupt,) * 2])
def test_a_failed_export_leaves_the_old_file(build, format, failure, raised):
    store, target = build(TEXT), Path(f"out.{format}")
    store.export(target)
    before, names = target.read_bytes(), set(Path().iterdir())

    def fail(stage, done, total):
        if done:
            raise failure("No space left on device")

    store.progress = fail
    with pytest.raises(raised):
        store.export(target)
    assert target.read_bytes() == before
    assert set(Path().iterdir()) == names


def test_an_export_clears_a_killed_one_and_keeps_permissions(build):
    store, left = build(TEXT), Path(".out.csv.export")
    left.mkdir()
    (left / "draft").write_text("half")
    Path("out.csv").touch(0o640)
    store.export("out.csv")
    assert not left.exists()
    assert Path("out.csv").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("path", "options"),
    [("out.txt", {}), ("out", {"format": "xml"}), ("out.csv", {"min_count": 0}), ("out.parquet.gz", {})],
)
def test_wrong_options_are_refused(path, options):
    with pytest.raises(UsageError):
        ngramdb.Store("ngrams.duckdb").export(path, **options)


@pytest.mark.parametrize(("stored", "asked"), [(1, None), (1, 2), (3, None), (3, 2)])
def test_a_shared_copy_holds_the_counts_alone(build, stored, asked):
    text = TEXT + "\n".join(zipf(1, 100))
    Path("private-folder").mkdir()
    Path("private-folder/my-diary.txt").write_text(text)
    store = ngramdb.Store("mine.duckdb")
    store.ingest(["private-folder/my-diary.txt"], min_count=stored)
    store.learn("taught-secret")
    with duckdb.connect(store.path) as connection:
        connection.execute("CREATE TABLE own_table AS SELECT 'own-secret' AS note")
        connection.execute("CREATE MACRO own_macro() AS 1; ALTER TABLE ngrams_1 ADD own_column INT")
    store.export("shared.duckdb", min_count=asked)

    least = max(stored, asked or 1)
    secrets = [b"private-folder", b"my-diary", b"own_", b"own-secret", b"taught"] + [b"q81kx"] * (least > 1)
    assert all(secret in store.path.read_bytes() for secret in secrets[:4])
    assert [secret for secret in secrets if secret in Path("shared.duckdb").read_bytes()] == []
    shared, fresh = ngramdb.open("shared.duckdb"), build(text, min_count=least)
    assert shared.sql("SELECT count(*) FROM ngramdb_tokens").scalar() == 0
    assert (shared.info()["holds_text"], shared.info()["min_count"]) == (False, least)
    assert rows(shared) == rows(fresh)
    for phrase in ("we sell", "bread in", "w0 w1 w0", "zebra"):
        assert shared.predict(phrase) == fresh.predict(phrase) != []
        query = f"FROM completions('{phrase}')"
        assert shared.sql(query).all() == fresh.sql(query).all()


def test_what_was_deleted_by_hand_is_not_shared(build):
    store = build("we met Zq81kx a\nwe met Zq81kx b\nwe met Zq81kx c\nwe met Zq81kx c\n", min_count=3)
    with duckdb.connect(store.path) as connection:
        for n in range(1, 5):
            connection.execute(f"UPDATE ngrams_{n} SET count = 0 WHERE context || next_word LIKE '%zq81kx%'")
    store.export("shared.duckdb")
    assert b"q81kx" not in Path("shared.duckdb").read_bytes()
    assert ngramdb.open("shared.duckdb").predict("we")[0].word == "met"
    with pytest.raises(NgramdbError, match="edited in SQL"):
        store.export("shared.duckdb", min_count=4)


def test_a_shared_copy_is_replaced_and_exported_but_not_recounted(build):
    store = build(TEXT)
    store.export("shared.duckdb")
    shared = ngramdb.open("shared.duckdb")
    assert shared.predict("pin is")[0].word == "Zq81kx"
    with pytest.raises(NgramdbError, match="holds none"):
        shared.export("again.duckdb", min_count=2)
    with pytest.raises(NgramdbError, match="counts-only"):
        shared.ingest(["text.txt"])
    shared.export("again.duckdb")
    assert rows(ngramdb.open("again.duckdb")) == rows(store)
    store.export("shared.duckdb", min_count=2)
    assert not any(b"q81kx" in path.read_bytes() for path in Path().glob("shared.*"))
    with pytest.raises(NgramdbError, match="not an earlier counts-only copy"):
        store.export("text.txt", "duckdb")


def test_the_command(build, cli):
    build(TEXT)
    done = json.loads(cli("export", "out", "--format", "csv", "--min-count", 3, "--json").stdout)
    assert done == {"path": str(Path("out").resolve()), "format": "csv", "bytes": Path("out").stat().st_size}
    assert "fish" not in Path("out").read_text()
    assert "store itself" in cli("export", "ngrams.duckdb", status=2).stderr
