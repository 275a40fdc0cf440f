"""Completion and learning: how quick they are, and how often they are right."""

import re
import shutil
import time
from functools import partial
from itertools import islice

import ngramdb
from tests.benchmarks.harness import duration, latency
from tests.benchmarks.typist import is_among, lines, targets


def is_offered(word, suggestions):
    return is_among(word, (each.word for each in suggestions))


def learning_gain(store, path, words=20_000):
    """Top-3 accuracy in percent without and with learning each paragraph once it is typed."""
    plain = taught = typed = 0
    for line in lines(path):
        for before, word in islice(targets([line]), words - typed):
            plain += is_offered(word, store.predict(before, 3, personal=False))
            taught += is_offered(word, store.predict(before, 3))
            typed += 1
        if typed == words:
            break
        if any(targets([line])):
            store.learn(line)
    return 100 * plain / typed, 100 * taught / typed


def private(bench, name):
    """A copy of a store to learn into."""
    folder = bench.fresh("keyboard")
    for suffix in ("", ".index"):
        shutil.copy2(f"{bench.store(name)}{suffix}", folder)
    return ngramdb.open(folder / bench.store(name).name)


def run(bench):
    def report(job, call, inputs):
        median, slowest = latency(call, inputs)
        bench.report(job, f"median {duration(median)}, p99 {duration(slowest)}")

    [book] = bench.texts("gutenberg/part-3")
    complete = partial(ngramdb.open(bench.store("g30")).complete, k=3)
    words = list(islice(targets(lines(book)), 5000))
    prefixes = [before + word[:size] for before, word in words for size in range(len(word))]
    report("`complete`, 30M store, every prefix length", complete, prefixes)

    store = private(bench, "sk")
    plain, taught = learning_gain(store, book)
    bench.report("Top-3 on a book, learning each paragraph", f"{taught:.2f}%", f"unlearned {plain:.2f}%")

    store.forget(all=True)
    later = islice(lines(book), 3000, None)
    learned = 0
    while learned < 100_000:
        text = "".join(islice(later, 20))
        store.learn(text)
        learned += len(text.split())
    began = time.perf_counter()
    store.predict("")
    bench.report("First prediction after 100,000 learned words", duration(time.perf_counter() - began))
    texts = [before for before, _ in words]
    medians = {
        personal: min(latency(partial(store.predict, k=3, personal=personal), texts)[0] for _ in range(2))
        for personal in (True, False)
    }
    own, bare = medians[True], medians[False]
    bench.report(
        "`predict` with 100,000 learned words", duration(own), f"none {duration(bare)}", f"{own / bare:.2f}x"
    )
    sentences = re.findall(r"[A-Z][^.\n]{40,200}\.", "".join(islice(later, 500)))[:200]
    report("`learn` a sentence", store.learn, sentences[:100])
    report(
        "`learn` a sentence, then `predict`",
        lambda text: (store.learn(text), store.predict("of")),
        sentences[100:],
    )
    shutil.rmtree(store.path.parent)
