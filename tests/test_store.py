"""A store as a Python object."""

import gc
import multiprocessing
import pickle
import pydoc
from pathlib import Path

import pytest

import ngramdb
from ngramdb import NgramdbError, kernel

TEXT = "i want to go\ni want to go\ni want to be\noh shit\n"


def test_a_temporary_store_leaves_nothing_behind():
    Path("a.txt").write_text(TEXT)
    with ngramdb.open(":memory:", create=True) as store:
        store.ingest("a.txt")
        assert store.learn("i want to sail") == 1
        with pickle.loads(pickle.dumps(store)) as copy:
            assert copy.learned() == ["i want to sail"]
        assert store.predict("i want")[0].word == "to"
        other = ngramdb.open(":memory:", create=True)
        assert other.info()["sources"] == []
    folders = store.path.parent, other.path.parent
    del other
    gc.collect()
    assert not any(folder.exists() for folder in folders)
    assert list(Path().iterdir()) == [Path("a.txt")]
    with pytest.raises(ngramdb.UsageError, match="create=True"):
        ngramdb.open(":memory:")


def test_a_store_goes_to_other_processes_with_its_settings(build):
    build(TEXT)
    Path("ngramdb.toml").write_text('filter = "off"')
    store, texts = ngramdb.open(progress=lambda *_: None), ["i want", "oh"]
    expected = list(map(store.predict, texts))
    assert expected[1][0].word == "shit"
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(store.predict, texts) == expected


@pytest.mark.parametrize("name", ["./~notes", "~no-such-user/x"])
def test_a_tilde_that_names_no_user_is_part_of_the_path(build, name):
    store = build(TEXT)
    with pytest.raises(NgramdbError, match="no store at"):
        ngramdb.open(name)
    with pytest.raises(NgramdbError, match="no store at"):
        store.sql("SELECT 1", attach=name)
    Path(name).parent.mkdir(exist_ok=True)
    store.export(name, "csv")
    assert "want" in Path(name).read_text()
    Path(name).write_text("go")
    Path("ngramdb.toml").write_text(f'filter-lists = ["{name}"]')
    assert ngramdb.open().predict("i want to")[0].word == "be"
    assert ngramdb.open(semantic=name).semantic_model == name


def test_a_tilde_alone_is_the_home_folder(build, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert build(TEXT).path == ngramdb.open("~/ngrams.duckdb").path


def test_reports_say_how_they_were_made(build, cli):
    store = build(TEXT)
    assert store.info()["compiled"] is kernel.is_compiled()
    assert ("C compiler" in cli("info").stdout) is not kernel.is_compiled()
    before = store.evaluate("text.txt")
    store.learn("i want to sail\n" * 50)
    assert store.evaluate("text.txt") == before
    assert before["personal"] is False


def test_help_shows_real_signatures():
    shown = pydoc.render_doc(ngramdb, renderer=pydoc.plaintext)
    assert "predict(self, text: str, k: int = 5, *, method: str = 'kneser-ney'" in shown
