"""Markov chains with three words of context, beside markovify, which needs minutes and 6 GB to build."""

import gc
import time

import ngramdb
from tests.benchmarks.harness import NGRAMDB, STORES, duration, latency, process

TEXTS = 200_000


def rate(make):
    """Words a second, counted alike for both sides: what stands between spaces in the finished texts."""
    gc.collect()
    began = time.perf_counter()
    texts = make()
    elapsed = time.perf_counter() - began
    return sum(len(text.split()) for text in texts if text) / elapsed


def markovify_figures(paths):
    import markovify

    text = "\n".join(path.read_text("utf-8") for path in paths)
    began = time.perf_counter()
    # Without its checks and its copy of the corpus, markovify is at its quickest.
    model = markovify.NewlineText(text, state_size=3, well_formed=False, retain_original=False)
    model.compile(inplace=True)
    built = time.perf_counter() - began
    return built, rate(lambda: [model.make_sentence(test_output=False) for _ in range(TEXTS)])


def run(bench, name="sk"):
    paths, path = bench.texts(STORES[name][0]), bench.fresh("generating") / "chain.duckdb"
    built, _ = process([*NGRAMDB, "ingest", *paths, "--order", "4", "--store", path])
    with ngramdb.open(path) as store:
        store.predictor()
        first, again = (rate(lambda seed=seed: store.generate(count=TEXTS, seed=seed)) for seed in (1, 2))
        alone = rate(lambda: [store.generate(length=50_000, seed=1)])
    with ngramdb.open(path) as store:
        store.predictor()
        singly = rate(lambda: [store.generate() for _ in range(TEXTS)])
        sentence, _ = latency(lambda seed: store.generate(seed=seed), range(5000))  # none is drawn ahead

    peer = markovify_figures(paths) if bench.has_module("markovify") else None
    beside = (f"markovify {duration(peer[0])}", f"{peer[0] / built:.1f}x as fast") if peer else ()
    bench.report("Build a chain, three words of context", duration(built), *beside)
    for label, ours in (("a store's first call", first), ("its second", again), ("one a call", singly)):
        beside = (f"markovify {peer[1]:,.0f} words/s", f"{ours / peer[1]:.1f}x as fast") if peer else ()
        bench.report(f"`generate` {TEXTS:,} sentences, {label}", f"{ours:,.0f} words/s", *beside)
    bench.report("`generate` one text of 50,000 tokens", f"{alone:,.0f} words/s")
    bench.report("`generate` one sentence with a seed", duration(sentence))
