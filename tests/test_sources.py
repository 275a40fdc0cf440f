"""Sources over time."""

import tarfile
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramdb
from ngramdb import NgramdbError
from tests.oracle import corpora, expected_tables, index_body, tables

numbers = count()


def written(name, text):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


@settings(max_examples=6)
@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.none() | corpora), min_size=3, max_size=6),
    st.integers(1, 2),
)
def test_any_history_equals_a_fresh_build(build, steps, min_count):
    store, held = ngramdb.Store(f"history{next(numbers)}.duckdb"), {"base": "a a"}
    store.ingest(written("base.txt", "a a"), min_count=min_count)
    for name, text in steps:
        if text is not None:
            store.ingest(written(f"{name}.txt", text))
            Path(f"{name}.txt").unlink()
            held[name] = text
        elif held.pop(name, None):
            store.remove(name)
    fresh = build("\n".join(held.values()), min_count=min_count)
    assert tables(store) == tables(fresh)
    assert index_body(store) == index_body(fresh)


def test_the_same_source_again_gives_the_same_counts_and_size(build):
    store = build("we like tea\nwe like rum")
    before = tables(store), store.path.stat().st_size
    assert store.ingest("./text.txt")["ingested"][0]["replaced"]
    assert (tables(store), store.path.stat().st_size) == before


def test_a_source_named_once_is_known_by_its_place(build):
    store = build("one", source="mine")
    assert [source["name"] for source in store.ingest("text.txt")["sources"]] == ["mine"]


def test_files_that_share_a_name_never_overwrite_each_other():
    store, paths = ngramdb.Store("s.duckdb"), [written("x/a.txt", "one"), written("y/a.txt", "two")]
    with pytest.raises(NgramdbError, match="--source"):
        store.ingest(paths)
    store.ingest(paths[0])
    with pytest.raises(NgramdbError, match="--source"):
        store.ingest(paths[1])
    store.ingest(paths[1], source="other")
    assert tables(store) == expected_tables("one\ntwo", 4)


def test_no_file_is_counted_twice_by_accident():
    store, inner = ngramdb.Store("s.duckdb"), written("x/a.txt", "one")
    with pytest.raises(NgramdbError, match="could count twice"):
        store.ingest(["x", inner])
    store.ingest(inner)
    with pytest.raises(NgramdbError, match="source 'a' too"):
        store.ingest("x")
    assert store.ingest("x", source="again")["rows"]["ngrams_1"] == 2


def test_a_source_that_the_config_renames_is_replaced():
    written("corpus/a.txt", "one")
    ngramdb.open(create=True).ingest()
    written("ngramdb.toml", '[sources.main]\npath = "corpus"\nseed = 7')
    assert [each["name"] for each in ngramdb.open().ingest()["sources"]] == ["main"]
    assert ngramdb.open().ingest("corpus", source="main")["sources"][0]["seed"] == 7


def test_a_folder_of_documents_archives_and_stores():
    written("one.txt", "one")
    with tarfile.open(written("x/old.tar.gz", ""), "w:gz") as tar:
        tar.add("one.txt")
    written("x/two.md", "two")
    Path("x/picture.png").write_bytes(b"\x89PNG")
    Path("x/link.txt").symlink_to("gone")
    ngramdb.open("x/other.duckdb", create=True)
    store = ngramdb.Store("x/s.duckdb")
    for name, exclude in (("link.txt", None), ("picture.png", ["link.*"])):
        with pytest.raises(NgramdbError, match=f"{name}.*--exclude"):
            store.ingest("x", exclude=exclude)
    store.ingest("x", exclude=["*.png", "link.*"])
    assert tables(store) == expected_tables("one\ntwo", 4)


def test_a_source_can_be_removed_although_pruning_then_leaves_nothing(build):
    store = build("hello there")
    store.ingest(written("s.txt", "my secret my secret"), min_count=2)
    assert store.remove("s")["rows"]["ngrams_1"] == 0


def test_stdin_replaces_only_when_named(cli):
    cli("ingest", "-", input="one")
    assert "--source" in cli("ingest", "-", input="two", status=1).stderr
    cli("ingest", "-", "--source", "stdin", input="two")
    assert tables(ngramdb.open()) == expected_tables("two", 4)


def test_settings_are_inherited_and_changed_by_a_recount(build):
    store = build("A b A b", order=3, tokens="whitespace", min_count=2)
    store.ingest(written("more.txt", "A c"))
    assert tables(store) == expected_tables("A b A b\nA c", 3, "whitespace", 2)
    for order in (5, 2):
        store.ingest("more.txt", order=order, min_count=1)
        assert tables(store) == expected_tables("A b A b\nA c", order, "whitespace")
    assert store.sql("SELECT count(*) FROM duckdb_tables() WHERE table_name LIKE 'ngrams%'").scalar() == 2
    with pytest.raises(NgramdbError, match="ingest all of its sources again"):
        store.ingest("more.txt", tokens="char")


def test_a_removed_source_leaves_no_trace(build, tmp_path):
    store = build("zq81kx")
    store.ingest(written("other.txt", "we like tea"))
    Path("text.txt").unlink()
    assert b"zq81kx" in store.path.read_bytes()
    store.remove("text")
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"zq81kx" in path.read_bytes()]
    assert store.sql("SELECT DISTINCT source FROM ngramdb_tokens").scalars().all() == ["other"]
    assert store.remove("other")["rows"]["ngrams_1"] == 0
    with pytest.raises(NgramdbError, match="no source 'other'"):
        store.remove("other")


def test_a_tilde_means_home_only_where_a_shell_would_take_it_so(monkeypatch):
    monkeypatch.setenv("HOME", str(written("home/a.txt", "one").parent.resolve()))
    written("~notes.txt", "two")
    written("~/b.txt", "three")
    store = ngramdb.Store("./~s.duckdb")
    store.ingest(["~/a.txt", "./~notes.txt", "./~/b.txt"])
    assert tables(store) == expected_tables("one\ntwo\nthree", 4)


def test_a_loop_of_links_is_named_and_can_be_left_out():
    written("x/a.txt", "one")
    Path("x/up").symlink_to(".")
    Path("x/ping").symlink_to("pong")
    Path("x/pong").symlink_to("ping")
    store = ngramdb.Store("s.duckdb")
    with pytest.raises(NgramdbError, match=r"x/ping.*--exclude"):
        store.ingest("x")
    with pytest.raises(NgramdbError, match="x/ping"):
        store.ingest("x/ping")
    store.ingest("x", exclude=["p?ng"])
    store.ingest(written("b.txt", "two"))
    assert tables(store) == expected_tables("one\ntwo", 4)


def test_two_colons_in_a_path_are_part_of_it():
    ngramdb.Store("s.duckdb").ingest(written("c::d/a.txt", "one"), parquet="a::b/pq", scratch="e::f", order=1)
    assert Path("a::b/pq/_ngramdb.json").exists()
    assert not Path("a").exists() and not Path("e").exists()
