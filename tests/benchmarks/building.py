"""Raw text to a ready model, beside KenLM and an earlier release, whose program NGRAMDB_PEER names."""

import os
import shutil
import subprocess
from itertools import cycle, islice
from pathlib import Path

import ngramdb
from tests.benchmarks import peers
from tests.benchmarks.harness import NGRAMDB, STORES, duration, process, seconds


def ingest(bench, paths, *options, program=NGRAMDB):
    """Seconds, peak memory, and bytes on disk."""
    folder = bench.fresh("ingest")
    elapsed, peak = process([*program, "ingest", *paths, *options], cwd=folder, env=environment(program))
    return elapsed, peak, sum(path.stat().st_size for path in folder.iterdir())


def environment(program):
    """PYTHONPATH would make another release run this one's code."""
    return {name: value for name, value in os.environ.items() if program == NGRAMDB or name != "PYTHONPATH"}


def compare(bench, label, ours, peer, theirs):
    for at, job in enumerate(("time", "peak memory", "size on disk")):
        shown = (lambda size: f"{size / 1e6:,.0f} MB") if at else duration
        beside = ()
        if theirs:
            ratio = f"{ours[at] / theirs[at]:.2f}x" if at else f"{theirs[0] / ours[0]:.2f}x as fast"
            beside = f"{peer} {shown(theirs[at])}", ratio
        bench.report(f"{label}: {job}", shown(ours[at]), *beside)


def beside_kenlm(bench, label, name, paths, order=4):
    ours = ingest(bench, paths, "--order", str(order))
    binary = bench.work / f"{name}-{order}.kenlm"
    command = peers.kenlm_build(bench, peers.tokenised(bench, name, paths), binary, order)
    theirs = (*process(command), binary.stat().st_size) if command else None
    compare(bench, f"`ingest` {label}", ours, "KenLM", theirs)


def earlier_release(bench):
    """Its command and its name, or None."""
    found = shutil.which(os.environ.get("NGRAMDB_PEER", ""))
    if not found:
        return bench.absent("An earlier ngramdb (NGRAMDB_PEER)")
    program = [str(Path(found).absolute())]
    release = subprocess.check_output([*program, "--version"], env=environment(program), text=True).strip()
    return program, release


def beside_release(bench, corpora):
    if not (found := earlier_release(bench)):
        return
    program, release = found
    options = "--memory", "1GB", "--source", "all"
    for label, paths in corpora.items():
        ours, theirs = ingest(bench, paths, *options), ingest(bench, paths, *options, program=program)
        compare(bench, f"`ingest --memory 1GB` {label}", ours, release, theirs)


def list_beside_file(bench, paths, strings=1_000_000):
    """The best of three runs of each, in turn."""
    lines = [line for path in paths for line in path.read_text("utf-8").split("\n") if line.strip()]
    lines = list(islice(cycle(lines), strings))
    file = bench.fresh("strings") / "strings.txt"
    file.write_text("\n".join(lines), "utf-8")

    def timed(**given):
        store = ngramdb.Store(bench.fresh("ingest") / "ngrams.duckdb")
        return seconds(lambda: store.ingest(**given))

    runs = [(timed(texts=lines), timed(paths=file, unit="line")) for _ in range(3)]
    ours, theirs = map(min, zip(*runs, strict=True))
    peer = f"the same text in a file {duration(theirs)}"
    bench.report(
        f"`ingest(texts=...)` {strings:,} strings", duration(ours), peer, f"{ours / theirs:.2f}x the time"
    )


def run(bench):
    books = bench.texts(STORES["g30"][0])
    beside_kenlm(bench, "30M words", "g30", books)
    everything = [*bench.texts("gutenberg/part-*"), *bench.texts(STORES["sk"][0])]
    beside_release(bench, {"30M words": books, "64M words": everything})
    list_beside_file(bench, bench.texts(STORES["sk"][0]))
