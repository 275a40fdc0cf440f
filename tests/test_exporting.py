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
from ngramdb.database import schema
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.export import arpa
from tests.oracle import tables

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


@pytest.mark.parametrize(
    ("order", "min_count"), [(1, 1), (2, 1), (3, 3), (4, 1), (4, 2), (4, [1, 1, 2, 3]), (6, 1)]
)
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


@pytest.mark.parametrize(("stored", "asked"), [(1, None), (1, 1), (2, 4), (3, None), (3, 1)])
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

    least = max(stored, asked or 2)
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
    store.export("shared.duckdb", min_count=4)
    assert b"q81kx" not in Path("shared.duckdb").read_bytes()
    assert rows(ngramdb.open("shared.duckdb")) == [row for row in rows(store) if row[3] >= 4] != []


def test_a_shared_copy_is_replaced_and_exported_but_not_recounted(build):
    store = build(TEXT)
    store.export("shared.duckdb", min_count=1)
    shared = ngramdb.open("shared.duckdb")
    assert shared.predict("pin is")[0].word == "Zq81kx"
    with pytest.raises(NgramdbError, match="counts-only"):
        shared.ingest(["text.txt"])
    shared.export("again.duckdb")
    assert rows(ngramdb.open("again.duckdb")) == [row for row in rows(store) if row[3] >= 2]
    store.export("shared.duckdb")
    assert not any(b"q81kx" in path.read_bytes() for path in Path().glob("shared.*"))
    with pytest.raises(NgramdbError, match="not an earlier counts-only copy"):
        store.export("text.txt", "duckdb")


@pytest.mark.parametrize(
    ("tokens", "order", "minimums"),
    [("word", 4, [2]), ("word", 3, [1, 3, 5]), ("word", 1, [3]), ("whitespace", 2, [4]), ("char", 6, [2, 4])],
)
def test_a_copy_of_a_copy_has_the_tables_of_a_store_ingested_so(build, tokens, order, minimums):
    marked = [r"a<s>b \<s> </s>c", "<s> é", r"x\\</s>y"]
    text = "\n".join(
        [*zipf(1, 200), *(f"{n % 3} {line}{n % 4}" for n in range(9) for line in marked), *marked * 4]
    )
    store = build(text, tokens=tokens, order=order)
    for min_count in minimums:
        store.export(f"copy-{min_count}.duckdb", min_count=min_count)
        store = ngramdb.open(f"copy-{min_count}.duckdb")
    fresh = build(text, tokens=tokens, order=order, min_count=minimums[-1])
    assert rows(store, order) == rows(fresh, order)
    for table in schema.DERIVED:
        assert sorted(store.sql(f"FROM {table}").all()) == sorted(fresh.sql(f"FROM {table}").all())


PRIVATE_TEXT = """My card number is 4111111111111111 thanks
Write to Jo.B@x.org or @jo_b or https://x.org/r?token=k3y today
My number is 078-05-1120 thanks
Call +44 20 7946 0958 today
Or call (503) 555 1212 today
Call 06 13 34 57 78 today
Pay with 5500 0055 6655 5559 today
Pay 20 or 34 or 57 or 13 or 78 today
In 1999 2000 we sold 1 000 000 mp3 at 5:30
"""
SECRETS = [
    "4111",
    "jo.b",
    "Jo.B",
    "@jo_b",
    "k3y",
    "078-05",
    "7946",
    "0958",
    "503",
    "1212",
    "5500",
    "0055",
    "5559",
]


def all_text(store):
    tables = store.sql("SELECT table_name FROM duckdb_tables() WHERE NOT internal").scalars().all()
    found = (row for table in tables for row in store.sql(f"FROM {table}"))
    return "\n".join(" ".join(cell for cell in row if isinstance(cell, str)) for row in found)


@pytest.mark.parametrize(
    ("tokens", "order", "stored", "asked"),
    [("word", 4, 1, None), ("word", 2, 1, 1), ("word", 3, 2, None), ("whitespace", 4, 1, None)],
)
def test_a_shared_copy_holds_no_private_string(build, tokens, order, stored, asked):
    text = PRIVATE_TEXT * 3 + "Write to Jo.B@x.org once\nCall +44 20 7946 0958 once\n"
    store = build(text, tokens=tokens, order=order, min_count=stored)
    store.export("shared.duckdb", min_count=asked)
    shared = ngramdb.open("shared.duckdb")
    held = all_text(shared)
    assert [each for each in (*SECRETS, "13 34", "34 57", "57 78") if each in held] == []
    assert all(each in held for each in ("1999 2000", "000 000", "at 5:30", "20 or", "or 57"))
    assert [
        each for each in (b"4111111", b"x.org", b"@jo_b") if each in Path("shared.duckdb").read_bytes()
    ] == []
    # What is left keeps its counts, and C(s) still includes what was left out.
    assert set(rows(shared, order)) < set(rows(store, order))
    before = {each.word: each.ratio for each in store.predict("or", 99, filter="off") if each.context}
    after = {each.word: each.ratio for each in shared.predict("or", 99) if each.context}
    assert after and after.items() < before.items()


def test_private_strings_can_be_kept_and_a_later_copy_drops_them(build, cli):
    store = build(PRIVATE_TEXT * 2)
    cli("export", "whole.duckdb", "--keep-private", "--min-count", 1)
    whole = ngramdb.open("whole.duckdb")
    assert rows(whole) == rows(store)
    with duckdb.connect("whole.duckdb") as connection:
        connection.execute("INSERT INTO ngrams_3 VALUES ('al@y.org or', 'pay', 5)")
    whole.export("shared.duckdb")
    held = all_text(ngramdb.open("shared.duckdb"))
    assert [each for each in (*SECRETS, "al@y") if each in held] == []


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o444])
def test_only_a_shared_copy_is_more_readable_than_the_store(build, format, mode):
    store = build(TEXT)
    store.path.chmod(mode)
    mask = os.umask(0o022)
    try:
        store.export(f"out.{format}")
    finally:
        os.umask(mask)
    assert Path(f"out.{format}").stat().st_mode & 0o777 == (0o644 if format == "duckdb" else mode | 0o600)


def test_the_command(build, cli):
    build(TEXT)
    done = json.loads(cli("export", "out", "--format", "csv", "--min-count", 3, "--json").stdout)
    assert done == {"path": str(Path("out").resolve()), "format": "csv", "bytes": Path("out").stat().st_size}
    assert "fish" not in Path("out").read_text()
    assert "store itself" in cli("export", "ngrams.duckdb", status=2).stderr


@pytest.mark.parametrize("keep_private", [False, True])
def test_a_shared_copy_leaves_out_what_was_blocked(build, keep_private):
    store = build("ask Zorblax today\nask Zorblax's aunt\nthe red panda sleeps\nthe red door\n" * 2)
    store.block("zorblax")
    store.block("red panda")
    store.export("shared.duckdb", keep_private=keep_private)
    copy = ngramdb.open("shared.duckdb")
    held = str(tables(copy)) + str(copy.sql("FROM ngramdb_forms").all())
    assert "zorblax" not in held.lower()
    assert copy.sql("SELECT next_word FROM completions('the red')").scalars().all() == ["door"]
    store.export("shared.duckdb", filter="off")
    assert copy.predict("ask", 1)[0].word == "Zorblax"
