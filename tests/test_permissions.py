"""What is made from a text is no more readable than the text."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import ngramdb
from ngramdb.permissions import Readers


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def written(name, mode=0o644):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("we like tea")
    path.chmod(mode)
    return path


def modes(*paths):
    return {Path(path).stat().st_mode & 0o777 for path in paths}


@pytest.mark.parametrize(
    ("path", "mode", "expected"),
    [
        ("top/in/deep/b.txt", 0o444, 0o644),
        ("top/in/deep/b.txt", 0o600, 0o600),
        ("top/in/deep/b.txt", 0o640, 0o640),
        ("top/in/deep", 0o700, 0o600),
        ("top/in", 0o751, 0o640),
        ("top", 0o700, 0o600),
        ("top", 0o711, 0o644),
        ("top/in/left-out.png", 0o600, 0o644),
    ],
)
def test_a_store_is_as_private_as_its_least_readable_file_or_folder(path, mode, expected):
    for name in ("a.txt", "deep/b.txt", "left-out.png"):
        written(f"top/in/{name}")
    Path(path).chmod(mode)
    store = ngramdb.Store("s.duckdb")
    store.ingest("top/in", exclude=["*.png"], order=2)
    assert modes(store.path, store.files.index) == {expected}


def test_a_new_source_narrows_the_side_files_too_and_a_later_chmod_lasts(build):
    store = build("open to all", order=2)
    store.block("gin")
    files = [store.path, store.files.index, store.files.weights, store.files.blocked]
    store.files.weights.write_text("{}")
    store.files.blocked.touch()
    store.ingest(written("diary.txt", 0o600))
    assert modes(*files) == {0o600}
    store.ingest(written("news.txt"))
    assert modes(*files) == {0o600}
    store.path.chmod(0o644)
    store.ingest("diary.txt")
    store.remove("news")
    assert modes(store.path, store.files.index) == {0o644}
    store.ingest(written("letters.txt", 0o640), source="diary")
    assert modes(store.path, store.files.index) == {0o640}


def test_a_file_redirected_to_stdin_counts_as_that_file():
    with written("diary.txt", 0o600).open() as diary:
        subprocess.run([sys.executable, "-m", "ngramdb", "ingest", "-"], stdin=diary, check=True)
    assert modes("ngrams.duckdb") == {0o600}


def test_a_data_set_and_the_working_files_are_private():
    Path("shared").mkdir()
    Path("shared").chmod(0o775)
    seen = set()

    def look(*_):
        seen.update(modes(*Path().glob(".*.work"), *Path("shared").iterdir()))

    store = ngramdb.Store("s.duckdb", progress=look)
    store.ingest(written("diary.txt", 0o600), scratch="shared", parquet="counts", order=2)
    assert seen | modes("counts", "counts/ngrams_2") == {0o700}


def test_one_groups_access_does_not_pass_to_another():
    path = written("team.txt", 0o640)
    readers, team = Readers.of([path], Path.cwd()), path.stat().st_gid
    assert (readers.mask(team), readers.mask(team + 1)) == (0o770, 0o700)
