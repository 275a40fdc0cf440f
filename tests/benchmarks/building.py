"""Raw text to a ready model, beside KenLM and an earlier release, whose program NGRAMDB_PEER names."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.benchmarks import peers
from tests.benchmarks.harness import NGRAMDB, STORES, duration, process


def ingest(bench, paths, *options, program=NGRAMDB):
    """Seconds and peak memory."""
    return process(
        [*program, "ingest", *paths, *options], cwd=bench.fresh("ingest"), env=environment(program)
    )


def environment(program):
    """PYTHONPATH would make another release run this one's code."""
    return {name: value for name, value in os.environ.items() if program == NGRAMDB or name != "PYTHONPATH"}


def compare(bench, label, ours, peer, theirs):
    """Seconds and peak memory."""
    mine, peers_own = (f"{duration(taken)}, {peak / 1e6:,.0f} MB" for taken, peak in (ours, theirs))
    bench.report(label, mine, f"{peer} {peers_own}", f"{theirs[0] / ours[0]:.2f}x as fast")


def beside_peers(bench, label, name, paths, order=4, release=None):
    options = "--order", str(order), "--memory", "1GB", "--source", "all"
    ours, label = ingest(bench, paths, *options), f"`ingest` {label}"
    binary = bench.work / f"{name}-{order}.kenlm"
    if command := peers.kenlm_build(bench, peers.tokenised(bench, name, paths), binary, order):
        compare(bench, label, ours, "KenLM", process(command))
    if release:
        compare(bench, label, ours, release[1], ingest(bench, paths, *options, program=release[0]))
    elif not command:
        bench.report(label, duration(ours[0]))


def earlier_release(bench):
    """Its command and its name, or None."""
    found = shutil.which(os.environ.get("NGRAMDB_PEER", ""))
    if not found:
        return bench.absent("An earlier ngramdb (NGRAMDB_PEER)")
    program = [str(Path(found).absolute())]
    release = subprocess.check_output([*program, "--version"], env=environment(program), text=True).strip()
    return program, release


def run(bench):
    release = earlier_release(bench)
    beside_peers(bench, "0.7M words of German and Finnish", "tweets", bench.texts("swiftkey/other/*"))
    beside_peers(bench, "30M words", "g30", bench.texts(STORES["g30"][0]), release=release)
    everything = [*bench.texts("gutenberg/part-*"), *bench.texts(STORES["sk"][0])]
    beside_peers(bench, "64M words", "all", everything, release=release)
