"""One prediction, through Python, the command line and SQL, beside Presage, KenLM and NLTK."""

import statistics
import subprocess
import sys
import time

import duckdb

import ngramdb
from ngramdb.text.prose import is_wordlike
from tests.benchmarks import peers, typist
from tests.benchmarks.harness import NGRAMDB, STORES, duration, latency, process, seconds


def ours(store):
    return lambda text: [each.word for each in store.predict(text, 3)]


def measured(predict, targets):
    """The median and p99 of a call, and its top-1 and top-3 accuracy."""
    answers = []
    times = latency(lambda target: answers.append(predict(target[0])), targets)
    pairs = list(zip(targets, answers, strict=True))
    top = (statistics.fmean(typist.is_among(word, found[:k]) for (_, word), found in pairs) for k in (1, 3))
    return *times, *(100 * share for share in top)


def shown(figures):
    median, slowest, top1, top3 = figures
    return f"{duration(median)}, p99 {duration(slowest)}; top-1 {top1:.2f}%, top-3 {top3:.2f}%"


def beside(bench, job, store, name, peer, targets):
    mine, theirs = measured(ours(store), targets), measured(peer, targets)
    bench.report(job, shown(mine), f"{name} {shown(theirs)}", f"{theirs[0] / mine[0]:,.1f}x as fast")


def in_python(bench):
    store, dev = ngramdb.open(bench.store("sk")), bench.texts("swiftkey/dev/*")
    targets = typist.first(20_000, dev)
    bench.report("`predict`, 14M store, 60,000 words", shown(measured(ours(store), targets)))
    if presage := peers.presage(bench, "sk", bench.texts(STORES["sk"][0])):
        beside(bench, "`predict`, every 100th of those words", store, "Presage", presage, targets[::100])

    large, binary = ngramdb.open(bench.store("g30")), bench.work / "g30-4.kenlm"
    text = peers.tokenised(bench, "g30", bench.texts(STORES["g30"][0]))
    if bench.has_module("kenlm") and (command := peers.kenlm_build(bench, text, binary)):
        if not binary.exists():
            process(command)
        query = "SELECT next_word FROM ngrams_1 WHERE next_word <> '</s>' ORDER BY count DESC LIMIT 10000"
        words = list(filter(is_wordlike, large.sql(query).scalars()))
        kenlm = peers.kenlm_top(binary, lambda _: words)
        book = typist.first(20_000, bench.texts("gutenberg/part-4"))[::20]
        beside(bench, "`predict`, 30M store", large, "KenLM, on 10,000 words only,", kenlm, book)

    if bench.has_module("nltk"):
        paths = bench.texts("ptb/train")
        small, text = ngramdb.Store(bench.fresh("nltk") / "ptb.duckdb"), peers.tokenised(bench, "ptb", paths)
        mine, began = small.ingest(paths)["seconds"], time.perf_counter()
        nltk = peers.nltk_top(text)
        theirs = time.perf_counter() - began
        bench.report(
            "`ingest` 0.9M words", duration(mine), f"NLTK {duration(theirs)}", f"{theirs / mine:.0f}x as fast"
        )
        beside(
            bench,
            "`predict` on that",
            small,
            "NLTK, unsmoothed,",
            nltk,
            typist.first(5000, bench.texts("ptb/test")),
        )


def run(bench):
    in_python(bench)
    path = bench.store("g30")
    commands = (
        [*NGRAMDB, "predict", "i want to", "--store", path],
        [sys.executable, "-c", "import typer, numpy"],
    )
    rounds = [
        [seconds(lambda c=c: subprocess.run(c, check=True, capture_output=True)) for c in commands]
        for _ in range(15)
    ]
    mine, floor = map(statistics.median, zip(*rounds, strict=True))
    peer = f"`import typer, numpy` {duration(floor)}"
    bench.report(
        "The whole `ngramdb predict` process, 30M store", duration(mine), peer, f"{mine / floor:.2f}x"
    )

    with duckdb.connect(path, read_only=True) as client:
        for query in ("FROM ngrams_4 WHERE context = 'i want to'", "FROM completions('i want to')"):
            taken = seconds(lambda query=query: client.execute(query).fetchall(), repeat=21)
            bench.report(f"`{query}` in DuckDB, 30M store", duration(taken))
