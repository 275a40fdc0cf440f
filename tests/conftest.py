import os
import subprocess
import sys
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

import ngramdb

settings.register_profile(
    "quick",
    max_examples=15,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder, untouched by the user's settings."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("NGRAMDB_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def build(tmp_path):
    """build(text, **options): a store of that text. The first is ./ngrams.duckdb, the default."""
    numbers = count()

    def build(text, **options):
        suffix = next(numbers) or ""
        corpus = tmp_path / f"text{suffix}.txt"
        corpus.write_bytes(text if isinstance(text, bytes) else text.encode())
        store = ngramdb.Store(tmp_path / f"ngrams{suffix}.duckdb")
        store.ingest([corpus], **options)
        return store

    return build


@pytest.fixture
def cli():
    """cli("predict", "a", status=0): run the real command, and check its exit status."""

    def cli(*arguments, status=0, input=None):
        command = [sys.executable, "-m", "ngramdb", *map(str, arguments)]
        done = subprocess.run(command, input=input, capture_output=True, encoding="utf-8", timeout=300)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stderr
        return done

    return cli
