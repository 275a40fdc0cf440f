"""Two one-thread Dask workers beside a two-thread local ingest, and what would limit a larger cluster."""

import os
import time

import duckdb

import ngramdb
from tests.benchmarks.harness import NGRAMDB, STORES, duration, process

WORKER_STAGES = ("read", "tokenise", "vocabulary", "partition", "count", "write Parquet")
#: What each stage leaves in scratch space, by a piece of the files' names.
SHUFFLED = {"read": "text-", "tokenise": ".tokens", "partition": ".windows-", "count": "part-"}


class Watch:
    """A progress callback that times the workers' stages and weighs what they write."""

    def __init__(self, scratch):
        self.scratch, self.began, self.bytes = scratch, {}, {}
        self.startup = self.spread = self.client_cpu = 0.0
        self.opened = time.perf_counter()

    def __call__(self, stage, done, total):
        if stage not in WORKER_STAGES:
            return
        now, cpu = time.perf_counter(), time.thread_time()
        if done == 0:
            self.startup = self.startup or now - self.opened
            self.began[stage] = now, cpu
        elif done == total:
            self.spread += now - self.began[stage][0]
            self.client_cpu += cpu - self.began[stage][1]
            if stage in SHUFFLED:
                files = (path for path in self.scratch.rglob(f"*{SHUFFLED[stage]}*") if path.is_file())
                self.bytes[stage] = sum(path.stat().st_size for path in files)


def run(bench):
    if not bench.has_module("distributed"):
        return
    texts = bench.texts(STORES["g30"][0])
    words = sum(len(line.split()) for path in texts for line in path.read_bytes().splitlines())
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:2])
    try:
        _compare(bench, texts)
        _break_down(bench, texts, words, "store")
        _break_down(bench, texts, words, "Parquet")
    finally:
        os.sched_setaffinity(0, cores)
        bench.fresh("cluster")


def _compare(bench, texts):
    def ingest(cluster):
        store = bench.fresh("cluster") / "ngrams.duckdb"
        return process([*NGRAMDB, "ingest", *texts, "--store", store, "--cluster", cluster])

    (threads, own_peak), (workers, peak) = ingest("off"), ingest("local")
    job = "Ingest 30M words on 2 one-thread workers, with their start"
    bench.report(job, duration(workers), f"2 threads: {duration(threads)}", f"{workers / threads:.2f}x")
    sizes = f"{peak / 1e9:.2f} GB", f"2 threads: {own_peak / 1e9:.2f} GB"
    bench.report("Peak memory of all its processes", *sizes, f"{peak / own_peak:.2f}x")


def _break_down(bench, texts, words, kind):
    folder = bench.fresh("cluster")
    watch = Watch(folder / "scratch")
    parquet = folder / "counts" if kind == "Parquet" else None
    store = ngramdb.Store(folder / "ngrams.duckdb", progress=watch)
    summary = store.ingest(texts, cluster="local", scratch=watch.scratch, parquet=parquet)
    total = time.perf_counter() - watch.opened - watch.startup
    # The client's own work during the workers' stages would not shrink with more workers either.
    serial = total - watch.spread + watch.client_cpu
    bench.report(f"{kind}: starting and checking the workers", duration(watch.startup))
    bench.report(f"{kind}: shared among the workers", duration(total - serial))
    bench.report(f"{kind}: serial on the client", f"{duration(serial)}, {serial / total:.0%}")
    bench.report(f"{kind}: bytes of output for each word", f"{sum(summary['bytes'].values()) / words:.1f}")
    if parquet:
        for stage, size in watch.bytes.items():
            bench.report(f"Bytes of scratch space for each word, from `{stage}`", f"{size / words:.1f}")
        query = "SELECT max(count) FROM read_parquet(?)"
        (pair,) = duckdb.execute(query, [f"{parquet}/ngrams_2/*.parquet"]).fetchone()
        bench.report("The commonest pair of tokens, for each 100 words", f"{100 * pair / words:.2f}")
