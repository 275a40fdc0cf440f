"""Strings from Python, beside the same text in a file."""

from itertools import cycle, islice

import ngramdb
from tests.benchmarks.harness import STORES, duration, seconds


def run(bench, strings=1_000_000):
    paths = bench.texts(STORES["sk"][0])
    lines = [line for path in paths for line in path.read_text("utf-8").split("\n") if line.strip()]
    lines = list(islice(cycle(lines), strings))
    file = bench.fresh("strings") / "strings.txt"
    file.write_text("\n".join(lines), "utf-8")

    def timed(**given):
        store = ngramdb.Store(bench.fresh("ingest") / "ngrams.duckdb")
        return seconds(lambda: store.ingest(**given))

    ours, theirs = timed(texts=lines), timed(paths=file, unit="line")
    peer = f"the same text in a file {duration(theirs)}"
    bench.report(
        f"`ingest(texts=...)` {strings:,} strings", duration(ours), peer, f"{ours / theirs:.2f}x the time"
    )
