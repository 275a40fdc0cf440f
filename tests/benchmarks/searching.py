"""The search cache and its lookups on the 30M store, beside tokengrams, and whole entries of 1M queries."""

import random
import string
import time

import numpy as np
import pyarrow as pa

import ngramdb
from tests.benchmarks.harness import NGRAMDB, STORES, duration, latency, process, seconds

QUERIES = 1_000_000


def lines_of(paths):
    return [line for path in paths for line in path.read_text("utf-8").splitlines()]


def runs(lines, lengths):
    """Endless runs of plain words, from random places in some lines."""
    rng = random.Random(1)
    while True:
        words, length = rng.choice(lines).split(), rng.choice(lengths)
        first = rng.randrange(len(words) + 1)
        if len(run := words[first : first + length]) == length and all(map(str.isalpha, run)):
            yield " ".join(run)


def first_search(store, *options):
    """The seconds and the peak bytes of the command that builds the cache, and the cache's bytes a token."""
    store.files.corpus.unlink(missing_ok=True)
    elapsed, peak = process([*NGRAMDB, "search", "the", "--store", store.path, *options])
    tokens = sum(source["tokens"] for source in store.info()["sources"])
    return elapsed, peak, store.files.corpus.stat().st_size / tokens


def both(figures):
    return "{} at the median, {} at p99".format(*map(duration, figures))


def beside_tokengrams(bench, store, phrases, built):
    """It is given the very word ids, so the like of its count is the kernel's, and of its build, the sort."""
    from tokengrams import InMemoryIndex

    from ngramdb.corpus import sorting
    from ngramdb.kernel.buffers import integers

    corpus = store._text.corpus()
    form_words, text = np.asarray(corpus.form_words), np.asarray(corpus.column("text"))
    words, totals, (shard,) = form_words[text].tolist(), integers(len(corpus.sources)), corpus.shards
    began = time.perf_counter()
    peer = InMemoryIndex(words, vocab=corpus.words.size)
    theirs = time.perf_counter() - began
    sort = seconds(lambda: sorting.suffix_array(store.files.corpus, 0, len(text), form_words))

    asked = [corpus.ids(corpus.split(phrase)) for phrase in phrases]
    ours, _ = latency(lambda ids: shard.count(*shard.span(ids, ids[-1] + 1), totals), asked)
    counted, _ = latency(peer.count, asked)
    assert sum(totals) == sum(map(peer.count, asked))
    for job, own, other in [
        ("Sort the suffixes, from word ids", sort, theirs),
        ("The whole first `search`, from the store", built, theirs),
        ("Count a phrase, from word ids", ours, counted),
    ]:
        bench.report(job, duration(own), f"tokengrams {duration(other)}", f"{other / own:.1f}x as fast")


def lookups(bench):
    paths, store = bench.texts(STORES["g30"][0]), ngramdb.Store(bench.fresh("searching") / "g30.duckdb")
    ingested, _ = process([*NGRAMDB, "ingest", *paths, "--store", store.path])
    elapsed, peak, _ = first_search(store, "--memory", "500MB")
    bench.report("The first `search`, with `--memory 500MB`", f"{duration(elapsed)}, {peak / 1e6:.0f} MB")
    built, peak, size = first_search(store)
    figures = f"{duration(built)}, {peak / 1e6:.0f} MB; {size:.1f} bytes a token"
    bench.report("The first `search`", figures, f"`ingest` {duration(ingested)}", f"{built / ingested:.2f}")

    drawn = runs(lines_of(paths), [1, 2, 3, 4, 5, 8, 12])
    phrases, others = ([next(drawn) for _ in range(count)] for count in (20_000, 2_000))
    store.search("the")
    bench.report(
        "Count a phrase of 1 to 12 words", both(latency(lambda each: store.search(each, 0), phrases))
    )
    bench.report("Count it, and give 20 lines", both(latency(store.search, others)))
    common = [each for each in others if store.search(each, 0)["count"] >= 20]
    bench.report("The same, where it has 20 lines or more", both(latency(store.search, common)))
    bench.report("`search 'as * as a'`", duration(seconds(lambda: store.search("as * as a"), 9)))
    for options in ({"against": "part-1"}, {"against": "part-1", "n": 2}, {"near": "sea"}):
        flags = " ".join(f"--{name} {value}" for name, value in options.items())
        bench.report(f"`top {flags}`", duration(seconds(lambda options=options: store.top(**options))))
    for label, pattern in (("held-out", "gutenberg/part-3"), ("ingested", "gutenberg/part-0")):
        began = time.perf_counter()
        tokens = store.overlap(bench.texts(pattern))["summary"]["tokens"]
        bench.report(f"`overlap`, on {label} text", f"{tokens / (time.perf_counter() - began):,.0f} tokens/s")
    if bench.has_module("tokengrams"):
        beside_tokengrams(bench, store, phrases, built)


def growth(bench):
    """The cache does not depend on the order, so these stores have the one that is quickest to ingest."""
    for millions, sample in ((5, 0.1), (50, 1)):
        store = ngramdb.Store(bench.fresh("searching") / "a.duckdb")
        store.ingest(bench.texts("gutenberg/part-*"), sample=sample, order=1)
        elapsed, _, _ = first_search(store)
        each = f"{duration(elapsed / millions)} for each million"
        bench.report(f"The first `search` of {millions}M words", f"{duration(elapsed)}, {each}")


def whole_entries(bench):
    """The queries are runs of tweets, counted by Zipf's law, and each at least twice."""
    drawn, queries = runs(lines_of(bench.texts("swiftkey/train/twitter")), [2, 3, 4, 5]), {}
    while len(queries) < QUERIES:
        queries.setdefault(next(drawn).lower(), 2 + QUERIES // (len(queries) + 1))
    store, rng = ngramdb.Store(bench.fresh("searching") / "queries.duckdb"), random.Random(1)
    rows = pa.table({"query": list(queries), "count": list(queries.values())})
    ingested = seconds(lambda: store.ingest(texts=rows, field="query", count_field="count", source="queries"))
    built, _, size = first_search(store)
    figures = (
        f"{duration(built)}; {size * sum(each['tokens'] for each in store.info()['sources']) / 1e6:.0f} MB"
    )
    bench.report("The first `search` of 1M weighted queries", figures, f"`ingest` {duration(ingested)}")

    chosen = rng.sample(list(queries), 5_000)
    store.complete("", whole=True)
    for label, texts in {
        "one letter": rng.choices(string.ascii_lowercase, k=1_000),
        "any prefix": [each[: rng.randint(1, len(each))] for each in chosen],
        "a typo": [each[:2] + each[3] + each[2] + each[4:10] for each in chosen if len(each) > 5],
    }.items():
        figures = latency(lambda text: store.complete(text, whole=True), texts)
        bench.report(f"`complete --whole`, {label}", both(figures))


def run(bench):
    lookups(bench)
    growth(bench)
    whole_entries(bench)
