"""Nothing is lost: crashes, other programs, edits in SQL, and damaged or foreign files."""

import gzip
import os
import resource
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import duckdb
import pytest
from alembic.script import ScriptDirectory

import ngramdb
import ngramdb.migrations
from ngramdb import NgramdbError
from ngramdb.database import connection, schema
from ngramdb.jobs import budget
from tests.oracle import expected_tables, tables, zipf_text

OLD, NEW = "we like tea", "we like rum\nwe like rum"
FIXTURES = Path(__file__).with_name("formats")

INTERRUPTED_INGEST = """
import os, signal, sys, ngramdb
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
def progress(stage, done, total):
    if f"{stage} {done}" == sys.argv[1]:
        os.kill(os.getpid(), int(sys.argv[2]))
ngramdb.open(progress=progress).ingest("new.txt")
"""


@pytest.fixture
def store(build):
    Path("new.txt").write_text(NEW)
    return build(OLD)


def edit(store, statement):
    with duckdb.connect(store.path) as client:
        client.execute(statement)


@contextmanager
def shell(store, statement):
    """Another process that runs a statement, holds the store, and is then killed."""
    program = "import duckdb, sys; c = duckdb.connect(sys.argv[1]).execute(sys.argv[2]); input('held\\n')"
    command = [sys.executable, "-c", program, store.path, statement]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield
        process.kill()


def best(store):
    return store.predict("we like", 1)[0].word


def leftovers():
    return {path.name for path in Path().glob(".ngrams*") if path.suffix != ".lock"}


def test_a_kill_at_any_stage_leaves_the_old_store_or_the_new(store):
    steps = []
    ngramdb.Store("trial.duckdb", progress=lambda *step: steps.append(step)).ingest("new.txt")
    moments = dict.fromkeys(f"{stage} {done}" for stage, done, _ in steps if not done or stage == "publish")
    assert {"read 0", "count 0", "index 0", "write tables 0", "publish 1", "publish 3"} <= set(moments)
    for moment in moments:
        run = subprocess.run([sys.executable, "-c", INTERRUPTED_INGEST, moment, str(signal.SIGKILL.value)])
        assert run.returncode == -signal.SIGKILL, moment
        landed = moment in ("publish 2", "publish 3")
        assert tables(store) == expected_tables(f"{OLD}\n{NEW}" if landed else OLD, 4), moment
        rebuilt = []
        reader = ngramdb.open(progress=lambda *step, rebuilt=rebuilt: rebuilt.append(step))
        assert (best(reader), rebuilt) == ("rum" if landed else "tea", []), moment
    store.ingest("new.txt")
    assert not leftovers()


@pytest.mark.parametrize("moment", ["count 0", "write tables 5"])
def test_ctrl_c_leaves_the_old_store_and_no_litter(store, moment):
    command = [sys.executable, "-c", INTERRUPTED_INGEST, moment, str(signal.SIGINT.value)]
    assert subprocess.run(command, capture_output=True).returncode == -signal.SIGINT
    assert (tables(store), leftovers()) == (expected_tables(OLD, 4), set())


@pytest.mark.parametrize("room", [100_000, 1_500_000, 2_500_000])
def test_a_full_disk_leaves_the_old_store(store, room):
    Path("big.txt").write_text(zipf_text(0, lines=15_000, words=20_000))
    run = subprocess.run(
        [sys.executable, "-m", "ngramdb", "ingest", "big.txt"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )
    assert (run.returncode, run.stderr.count("\n")) == (1, 1), run.stderr
    assert "free space" in run.stderr
    assert (tables(store), leftovers()) == (expected_tables(OLD, 4), set())


def test_a_bad_file_among_good_ones_changes_nothing(store):
    Path("bad.txt").write_bytes(b"fine\n" * 100_000 + b"\xff\xfe")
    with pytest.raises(NgramdbError, match=r"bad\.txt"):
        store.ingest(["new.txt", "bad.txt"])
    assert tables(store) == expected_tables(OLD, 4)


def test_readers_work_throughout_a_write(store):
    seen = []
    reader = ngramdb.open()

    def look(stage, done, total):
        if not done:
            seen.append((best(reader), reader.sql("SELECT count(*) FROM sources").scalar()))

    ngramdb.open(progress=look).ingest("new.txt")
    assert set(seen) == {("tea", 1)}
    assert best(reader) == "rum"


def test_writers_take_turns(store, cli):
    Path("third.txt").write_text("a third")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: cli("ingest", name), ["new.txt", "third.txt"]))
    assert tables(store) == expected_tables(f"{OLD}\n{NEW}\na third", 4)


def test_a_shell_that_holds_the_store_and_is_then_killed_loses_nothing(store, monkeypatch):
    monkeypatch.setattr(connection, "LOCK_WAIT_SECONDS", 0.1)
    with shell(store, "CREATE TABLE notes AS SELECT 'mine'"):
        assert best(store) == "tea"
        for blocked in (lambda: store.ingest("new.txt"), store.info):
            with pytest.raises(NgramdbError, match="held open by another DuckDB connection"):
                blocked()
    assert store.files.wal.exists()
    store.ingest("new.txt")
    assert (store.sql("FROM notes").scalar(), best(store), store.files.wal.exists()) == ("mine", "rum", False)


def test_an_edit_that_is_only_in_the_log_reaches_predictions(store):
    with shell(store, "INSERT INTO ngrams_4 VALUES ('<s> we like', 'gin', 50)"):
        assert best(store) == "gin"
    assert best(ngramdb.open()) == "gin"


def test_the_users_own_objects_and_permissions_survive(store):
    edit(
        store,
        """CREATE SCHEMA mine; CREATE SEQUENCE ids; CREATE TYPE mood AS ENUM ('up', 'down');
        CREATE TABLE mine."a b" (id INT DEFAULT nextval('ids'), twice INT AS (id * 2), m mood);
        INSERT INTO mine."a b" (m) VALUES ('up');
        CREATE TABLE z (id INT PRIMARY KEY, above INT REFERENCES z (id));
        INSERT INTO z VALUES (1, NULL); INSERT INTO z VALUES (2, 1);
        CREATE TABLE a (id INT REFERENCES z (id)); INSERT INTO a VALUES (2); CREATE TABLE bare (x INT);
        CREATE VIEW likes AS SELECT next_word FROM ngrams_2 WHERE context = 'like';
        CREATE MACRO shout(x) AS upper(x); CREATE MACRO loud() AS TABLE SELECT shout(next_word) FROM likes;
        CREATE TABLE gone (x INT); CREATE VIEW broken AS FROM gone; DROP TABLE gone;""",
    )
    store.path.chmod(0o640)
    store.ingest("new.txt")
    store.remove("text")
    assert store.sql('FROM mine."a b", a, loud()').all() == [(1, 2, "up", 2, "RUM")]
    assert store.sql("FROM z").all() == [(1, None), (2, 1)]
    assert {path.stat().st_mode & 0o777 for path in (store.path, store.files.index)} == {0o640}
    with duckdb.connect(store.path) as client:
        assert client.sql("SELECT nextval('ids')").fetchone()[0] > 1


@pytest.mark.parametrize(
    "definition",
    [
        "CREATE MACRO ok(x) AS x > 0; CREATE TABLE t (x INT DEFAULT 1 CHECK (ok(x)))",
        "CREATE MACRO one() AS 1; CREATE TABLE t (x INT DEFAULT one(), y INT AS (x + one()))",
        "CREATE SEQUENCE q; CREATE TABLE t (x INT DEFAULT nextval('ngrams.main.q'))",
        "CREATE SEQUENCE q; CREATE TABLE t (x INT DEFAULT nextval('ngrams.q'))",
        "CREATE MACRO one() AS 1; CREATE TABLE t (x INT DEFAULT ngrams.main.one())",
        "CREATE SCHEMA s; CREATE TYPE s.m AS ENUM ('a'); CREATE TABLE t (x s.m DEFAULT 'a'::s.m, y s.m[])",
        "CREATE TABLE t (x INT); CREATE SCHEMA s; CREATE TYPE s.m AS ENUM ('a'); ALTER TABLE t ADD y s.m",
        "CREATE TYPE m AS ENUM ('a'); CREATE SCHEMA s; CREATE TABLE s.u (x m); CREATE TABLE t (x m)",
        'CREATE SCHEMA "s.""1"; USE "s.""1"; CREATE MACRO one() AS 1; CREATE TABLE u (x INT DEFAULT one());'
        "CREATE TABLE main.t (x INT)",
        'CREATE TABLE "a""b" ("c""d" INT PRIMARY KEY); INSERT INTO "a""b" VALUES (1);'
        'CREATE TABLE t (x INT DEFAULT 1 REFERENCES "a""b" ("c""d"))',
    ],
)
def test_the_users_definitions_survive_and_still_work(store, definition):
    def state():
        with duckdb.connect(store.path) as client:
            definitions = client.sql("SELECT sql FROM duckdb_tables() ORDER BY ALL").fetchall()
            return definitions, client.sql("FROM t").fetchall()

    edit(store, f"{definition}; INSERT INTO main.t DEFAULT VALUES")
    before = state()
    store.ingest("new.txt")
    store.remove("new")
    assert state() == before
    edit(store, "INSERT INTO t DEFAULT VALUES")
    assert len(state()[1]) == 2


def test_a_table_that_cannot_be_copied_is_not_blamed_on_the_disk(store):
    with duckdb.connect() as client:
        for name in "ab":  # the store cannot go by both names at once
            client.execute(f"""
                ATTACH '{store.path}' AS {name}; CREATE SEQUENCE {name}.q{name};
                CREATE TABLE {name}.t{name} (x INT DEFAULT nextval('{name}.main.q{name}')); DETACH {name}""")
    with pytest.raises(NgramdbError, match=r"does not exist.*mend or drop"):
        store.ingest("new.txt")


@pytest.mark.parametrize(
    ("columns", "rows"),
    [("x TEXT PRIMARY KEY", "md5(range::TEXT) FROM range(750000)"),
     ("x TEXT", "repeat(md5(range::TEXT), 5000) FROM range(375)")],
)  # fmt: skip
def test_the_users_large_tables_get_the_memory_that_was_allowed(store, monkeypatch, columns, rows):
    monkeypatch.setattr(budget, "_MB", 250_000)  # a quarter of the usual buffer, so that smaller tables do
    edit(store, f"CREATE TABLE big ({columns}); INSERT INTO big SELECT {rows}")
    query = "SELECT count(*), bit_xor(hash(x)) FROM big"
    before = store.sql(query).all()
    store.ingest("new.txt", memory="8GB")
    assert store.sql(query).all() == before


def test_the_case_of_our_tables_names_does_not_matter(store):
    for name in ("ngrams_1", "sources", "ngramdb_tokens", "ngramdb_version"):
        edit(store, f"CREATE OR REPLACE TABLE {name.upper()} AS FROM {name}")
    edit(store, "ALTER TABLE ngrams_2 RENAME count TO COUNT")
    store.ingest("new.txt")
    assert tables(store) == expected_tables(f"{OLD}\n{NEW}", 4)
    store.remove("text")
    assert tables(store) == expected_tables(NEW, 4)


def test_a_higher_order_does_not_take_over_a_table_of_the_users(store):
    edit(store, "CREATE TABLE Ngrams_5 AS FROM ngrams_4")
    with pytest.raises(NgramdbError, match="your table ngrams_5; rename"):
        store.ingest("new.txt", order=5)


@pytest.mark.parametrize("name", ["why?/s.duckdb", "why?.duckdb"])
def test_a_question_mark_in_the_stores_path(name):
    Path("old.txt").write_text(OLD)
    Path("new.txt").write_text(NEW)
    store = ngramdb.Store(name)
    store.ingest("old.txt")
    store.ingest("new.txt")
    store.files.index.unlink()
    assert best(store) == "rum"
    store.export(store.path.with_name("copy.duckdb"), "duckdb")
    assert not list(Path().rglob("*.wal*"))


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:5000],
        lambda data: data[: len(data) // 2],
        lambda data: data[:-1],
        lambda data: data[:20_000] + bytes(len(data) - 20_000),
    ],
    ids=["cut in the header", "cut in half", "cut by a byte", "zeroed"],
)
def test_a_damaged_store_is_refused_with_the_right_remedy(store, damage):
    damaged = damage(store.path.read_bytes())
    store.path.write_bytes(damaged)
    for use in (
        store.info,
        lambda: best(store),
        lambda: store.ingest("new.txt"),
        lambda: store.sql("SELECT 1"),
    ):
        with pytest.raises(NgramdbError, match=r"ngrams\.duckdb is damaged.*restore it from a backup"):
            use()
    assert store.path.read_bytes() == damaged


def test_damage_to_any_block_is_refused_or_harmless(store):
    whole, refusals = store.path.read_bytes(), []
    for at in range(20_000, len(whole), 1 << 18):
        store.path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        for use in (lambda: best(store) == "tea", lambda: store.ingest("new.txt") and best(store) == "rum"):
            try:
                assert use()
            except NgramdbError as error:
                refusals.append(str(error))
    assert refusals and all("restore it from a backup" in each for each in refusals), refusals


def test_ctrl_c_in_any_query_is_a_keyboard_interrupt():
    program = """
import os, signal, threading
from ngramdb.database.connection import connect
signal.signal(signal.SIGINT, signal.default_int_handler)
with connect() as connection:
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    connection.exec_driver_sql("SELECT sum(hash(range)) FROM range(100000000000)").all()
"""
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert ended.returncode == -signal.SIGINT


def test_the_index_follows_a_chmod_of_the_store(store):
    store.path.chmod(0o600)
    assert (best(store), store.files.index.stat().st_mode & 0o777) == ("tea", 0o600)


def test_a_write_through_a_link_replaces_the_store_and_not_the_link(store):
    Path("link.duckdb").symlink_to(store.path)
    ngramdb.open("link.duckdb").ingest("new.txt")
    assert Path("link.duckdb").is_symlink()
    assert best(store) == "rum"


@pytest.mark.parametrize(
    ("statement", "word"),
    [
        ("INSERT INTO ngrams_4 VALUES ('<s> we like', 'gin', 9), ('no such words', 'here', 1)", "gin"),
        ("; ".join(f"DELETE FROM ngrams_{n} WHERE next_word = 'tea'" for n in range(1, 5)), "like"),
        ("UPDATE ngrams_2 SET count = 7 WHERE next_word = 'tea'", "tea"),
        ("INSERT INTO ngramdb_forms VALUES ('tea', 'TEA')", "TEA"),
        ("ALTER TABLE sources ADD COLUMN note TEXT; UPDATE sources SET note = 'mine'", "tea"),
    ],
)
def test_edits_reach_predictions_and_are_never_discarded_in_silence(store, statement, word):
    assert best(store) == "tea"
    edit(store, statement)
    with pytest.raises(NgramdbError, match="--discard-edits"):
        store.ingest("new.txt")
    assert best(store) == word
    with pytest.raises(NgramdbError, match="--discard-edits"):
        store.remove("text")
    store.ingest("new.txt", discard_edits=True)
    assert tables(store) == expected_tables(f"{OLD}\n{NEW}", 4)


@pytest.mark.parametrize(
    "statement", ["INSERT INTO ngrams_3 VALUES ('short', 'x', 1)", "DROP TABLE ngrams_2"]
)
def test_tables_that_make_no_sense_are_named_and_can_be_recounted(store, statement):
    edit(store, statement)
    with pytest.raises(NgramdbError, match=r"ngrams_[23].*--discard-edits"):
        best(store)
    store.ingest("new.txt", discard_edits=True)
    assert best(store) == "rum"


@pytest.mark.parametrize("kind", ["text", "empty", "duckdb"])
def test_a_foreign_file_is_never_overwritten(store, kind):
    path = Path("foreign.duckdb")
    if kind == "duckdb":
        duckdb.connect(path).execute("CREATE TABLE sources (x INT)").close()
    else:
        path.write_text("my notes" * (kind == "text"))
    before = path.read_bytes()
    for use in (lambda each: each.ingest("new.txt"), best, lambda each: each.info()):
        with pytest.raises(NgramdbError, match=r"foreign\.duckdb.*--store"):
            use(ngramdb.open(path))
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: b"\xff" * 40 + data[40:]]
)
def test_a_damaged_index_rebuilds_itself(store, damage):
    expected = ngramdb.open().predict("we")
    store.files.index.write_bytes(damage(store.files.index.read_bytes()))
    assert store.predict("we") == expected


def test_a_restored_backup_is_noticed(store):
    shutil.copy2(store.path, "backup")
    store.ingest("new.txt")
    assert best(store) == "rum"
    shutil.copy2("backup", store.path)
    assert best(store) == "tea"


def test_a_store_copied_alone_to_a_read_only_folder_predicts(store, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("shelf").mkdir()
    shutil.copy(store.path, "shelf")
    Path("shelf").chmod(0o555)
    assert best(ngramdb.open("shelf/ngrams.duckdb")) == "tea"
    assert os.listdir("shelf") == ["ngrams.duckdb"]  # noqa: PTH208
    assert list(Path("cache").rglob("*.index"))


def test_a_newer_format_is_refused(store):
    edit(store, "UPDATE ngramdb_version SET version_num = '9999'")
    for use in (store.info, lambda: best(store), lambda: store.ingest("new.txt")):
        with pytest.raises(NgramdbError, match="upgrade ngramdb"):
            use()


REVISIONS = [each.revision for each in ScriptDirectory(ngramdb.migrations.__path__[0]).walk_revisions()]


def test_the_code_names_the_newest_revision():
    assert REVISIONS[0] == schema.FORMAT


@pytest.mark.parametrize("revision", REVISIONS)
def test_a_store_of_each_released_format_opens_whole(revision):
    Path("ngrams.duckdb").write_bytes(gzip.decompress((FIXTURES / f"{revision}.duckdb.gz").read_bytes()))
    text, store = (FIXTURES / "corpus.txt").read_text("utf-8"), ngramdb.open()
    assert tables(store) == expected_tables(text, 4, min_count=2)
    assert store.predict("we live in", 1)[0].word == "London"
    Path("new.txt").write_text(NEW)
    store.ingest("new.txt", min_count=1)
    assert tables(store) == expected_tables(f"{text}\n{NEW}", 4)
    assert store.sql("FROM notes").scalar() == "mine"


def test_an_older_format_is_migrated(store, tmp_path, monkeypatch):
    """Today's format plays the older one, under a further revision."""
    scripts = shutil.copytree(ngramdb.migrations.__path__[0], tmp_path / "scripts")
    (scripts / "versions" / "next.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9000', '{schema.FORMAT}'\n"
        "def upgrade(): op.execute('CREATE TABLE added AS SELECT 1')"
    )
    monkeypatch.setattr(schema, "REVISIONS", str(scripts))
    monkeypatch.setattr(schema, "FORMAT", "9000")
    before = store.path.read_bytes()
    assert store.sql("FROM added").scalar() == 1
    assert store.path.read_bytes() == before
    store.ingest("new.txt")
    with duckdb.connect(store.path, read_only=True) as client:
        assert client.sql("FROM ngramdb_version, added").fetchall() == [("9000", 1)]
    assert tables(store) == expected_tables(f"{OLD}\n{NEW}", 4)


def test_a_store_that_is_kept_to_the_end_lets_its_program_exit_quietly(build):
    path = build("we like tea").path
    # What an early module holds is collected last, once the later modules have been emptied.
    program = f"import os, ngramdb; os.kept = ngramdb.open({str(path)!r}); os.kept.predict('we')"
    ended = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
