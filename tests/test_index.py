"""A damaged index is rebuilt, and no content of one can crash the kernel."""

import os
import random
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import ngramdb
import ngramdb.kernel
from ngramdb.index import file
from ngramdb.ingest import reindex
from tests.oracle import zipf_text

TEXTS = ("", "w1", "w2 w1", "w17 w3 w1")


def answers(store):
    return [store.predict(text) for text in TEXTS]


def overwrite(path, at, data):
    with path.open("r+b") as opened:
        opened.seek(at)
        opened.write(data)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("large"), random.Random(0)
    words = [f"w{at}" for at in range(300_000)]
    lines = (" ".join(draw.choices(words, k=50) + draw.choices(words[:20], k=10)) for _ in range(20_000))
    (folder / "text.txt").write_text("\n".join(lines))
    store = ngramdb.Store(folder / "large.duckdb")
    store.ingest(folder / "text.txt", order=5)
    assert store.files.index.stat().st_size > 20_000_000
    return store


@pytest.mark.large
def test_each_of_200_overwrites_is_noticed(large, monkeypatch):
    """A rebuild takes seconds, so a good copy stands in for all but the last."""
    index, draw, rebuilds = large.files.index, random.Random(1), []
    good = Path(shutil.copy(index, "good.index"))

    def restore(files, *_):
        rebuilds.append(files)
        Path(shutil.copy(good, index.with_suffix(".new"))).replace(index)
        return reindex.current.find(files, files.stamp())

    expected, size = answers(large), index.stat().st_size
    with monkeypatch.context() as patch:
        patch.setattr(reindex, "rebuild", restore)
        for done in range(200):
            at, length = draw.randrange(size - 4096), draw.choice([1, 4096])
            with good.open("rb") as opened:
                old = os.pread(opened.fileno(), length, at)
            overwrite(index, at, bytes(byte ^ draw.randint(1, 255) for byte in old))
            assert answers(large if done % 2 else ngramdb.open(large.path)) == expected
            assert len(rebuilds) == done + 1
            large.predictor()
    overwrite(index, size // 2, bytes(4096))
    assert answers(large) == expected
    assert index.read_bytes() == good.read_bytes()


@pytest.mark.large
def test_a_verified_index_is_not_read_again_until_it_changes(large, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    reads, checksum = [], file.body_checksum
    monkeypatch.setattr(file, "body_checksum", lambda *given: reads.append(given) or checksum(*given))
    time.sleep(0.05)  # past the tick in which it was written
    for _ in range(3):
        answers(ngramdb.open(large.path))
    assert len(reads) == 1
    os.utime(large.files.index)
    answers(ngramdb.open(large.path))
    assert len(reads) > 1


def test_an_index_cut_short_under_a_running_process_is_rebuilt(build):
    store = build(zipf_text(1))
    expected = answers(store)
    os.truncate(store.files.index, 100)
    assert answers(store) == expected


FUZZ = """
import contextlib, copy, os, random, sys
import ngramdb
from ngramdb.index import file
from ngramdb.options import METHODS

store, draw, answered = ngramdb.open(), random.Random(int(sys.argv[1])), 0
index = store.predictor().index
body, footer, path = bytes(index.data), index.footer, store.files.index
for _ in range(int(sys.argv[2])):
    data, facts = bytearray(body), copy.deepcopy(footer)
    for _ in range(draw.choice([1, 20, 400])):
        at = draw.randrange(len(data) - 8)
        data[at : at + 8] = draw.choice([draw.randbytes(8), bytes(8), b"\\xff" * 8])
    level = draw.choice(facts["levels"])
    name = draw.choice([*level, *[None] * 8])
    odd = draw.choice([0, 1, 63, 64, -1, 2**31, 2**62, draw.randrange(8 * len(data))])
    if name and isinstance(level[name], list):
        level[name][draw.randrange(len(level[name]))] = odd
    elif name:
        level[name] = odd
    path.unlink()
    path.write_bytes(data)
    with path.open("rb") as opened:  # with a true checksum, as if it had been written so
        file.seal(path, facts | {"checksum": file.body_checksum(opened.fileno(), len(data))})
    store, method = ngramdb.open(), draw.choice(METHODS)
    for use in (
        lambda: store.predict("w1 w2", 30, method=method),
        lambda: store.complete("w0 w1", method=method, phrases=True),
        lambda: store.complete("the harbuor"),
        lambda: store.logprob("w0 w1 w0 w2 w3, zebra 12", method=method),
        lambda: store.generate(length=30, count=3, seed=1, method=method),
        lambda: store.generate(containing="w3", length=9, seed=1),
        lambda: store.export("counts.csv"),
    ):
        with contextlib.suppress(Exception):
            use()
            answered += 1
print(answered)
"""


@pytest.mark.parametrize("seed", [1, 2])
def test_no_content_crashes_or_hangs_the_kernel(build, seed):
    build(zipf_text(seed, lines=60, words=120) + "\nthe harbour is near 12 34\n" * 3)
    rounds = 150 if ngramdb.kernel.is_compiled() else 10
    command = [sys.executable, "-X", "faulthandler", "-c", FUZZ, str(seed), str(rounds)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=240)
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > rounds  # the damage reached the kernel, and did not only stop the opening
