"""What a benchmark gets: corpora, stores built once, ways to measure, and a table to report into."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import fsspec
import psutil

import ngramdb

NGRAMDB = [str(Path(sys.executable).with_name("ngramdb"))]

#: Each store's text, as a pattern under the corpora folder, and its options.
STORES = {
    "g30": ("gutenberg/part-[012]", {}),
    "sk": ("swiftkey/train/*", {}),
    "small": ("swiftkey/other/german", {}),
}


class Bench:
    def __init__(self, corpora, work):
        self.corpora, self.work = corpora.resolve(), work.resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        self.rows = []

    def texts(self, pattern, suffix=".txt"):
        """The plain files for a pattern such as `swiftkey/dev/*`. Compressed ones are unpacked first."""
        plain = sorted(self.corpora.glob(f"{pattern}{suffix}"))
        for packed in [] if plain else sorted(self.corpora.glob(f"{pattern}{suffix}.xz")):
            plain.append(self.work / packed.relative_to(self.corpora).with_suffix(""))
            if not plain[-1].exists():
                plain[-1].parent.mkdir(parents=True, exist_ok=True)
                with fsspec.open(str(packed), compression="xz") as file:
                    plain[-1].write_bytes(file.read())
        if not plain:
            sys.exit(f"no {pattern}{suffix} under {self.corpora}; docs/benchmarks.md lists the corpora")
        return plain

    def store(self, name):
        """The path of one of STORES."""
        path = self.work / f"{name}.duckdb"
        if not path.exists():
            pattern, options = STORES[name]
            ngramdb.Store(path).ingest(self.texts(pattern), **options)
        return path

    def fresh(self, name):
        """An empty folder."""
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).mkdir()
        return self.work / name

    def program(self, name):
        """A peer's program, from KENLM_BIN or PATH. None, and a line that says so, when it is absent."""
        found = shutil.which(name, path=os.environ.get("KENLM_BIN", "")) or shutil.which(name)
        return found or self.absent(name)

    def has_module(self, name):
        return bool(find_spec(name) or self.absent(name))

    def absent(self, name):
        self.report(f"{name} is not installed, so its rows are left out", "")

    def report(self, job, ours, peer="", ratio=""):
        self.rows.append((job, str(ours), str(peer), str(ratio)))


def median_row(rows):
    """Of one row from several runs, that with the median ratio, or else with the median figure of our own."""
    _, ours, _, ratio = zip(*rows, strict=True)
    figures = [_first_figure(cell) for cell in (ratio if all(ratio) else ours)]
    return rows[figures.index(statistics.median_low(figures))]


def _first_figure(cell):
    found = re.search(r"(\d[\d,]*\.?\d*)( [mµ]s)?", cell)
    return float(found[1].replace(",", "")) * {" ms": 1e-3, " µs": 1e-6}.get(found[2], 1) if found else 0


def process(command, **options):
    """Run a command to its end. Returns its seconds, and the peak bytes of all its processes together."""
    options = {
        "stdout": subprocess.DEVNULL,
        "stderr": subprocess.DEVNULL,
        "shell": isinstance(command, str),
        **options,
    }
    began, peak = time.perf_counter(), 0
    running = subprocess.Popen(command, **options)
    root, status = psutil.Process(running.pid), None
    while status is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(each.memory_info().rss for each in (root, *root.children(recursive=True))))
        with suppress(subprocess.TimeoutExpired):
            status = running.wait(0.05)
    if status:
        raise subprocess.CalledProcessError(status, command)
    return time.perf_counter() - began, peak


def seconds(call, repeat=1):
    """The median time of a call."""
    return statistics.median(_each(lambda _: call(), range(repeat)))


def latency(call, inputs):
    """The median and the 99th percentile of a call over some inputs, in seconds."""
    cuts = statistics.quantiles(_each(call, inputs), n=100, method="inclusive")
    return cuts[49], cuts[98]


def _each(call, inputs):
    times = []
    for each in inputs:
        began = time.perf_counter()
        call(each)
        times.append(time.perf_counter() - began)
    return times


def duration(seconds):
    scale, unit = (1, "s") if seconds >= 1 else (1e3, "ms") if seconds >= 1e-3 else (1e6, "µs")
    return f"{seconds * scale:.3g} {unit}"
