"""Many profiles on one service, and a general store mixed in under a small one."""

import random
import subprocess
from functools import partial
from itertools import islice

import httpx
import psutil

import ngramdb
from ngramdb import demo
from tests.benchmarks.harness import NGRAMDB, duration, latency, seconds
from tests.benchmarks.keyboard import is_offered, private
from tests.benchmarks.serving import launched, private_memory
from tests.benchmarks.typist import first, lines, targets

PROFILES, WORDS_EACH = 1000, 1000
OWN_WORDS, TRIED = 100_000, 6000


def compare(bench, job, ours, peer_name, peer, texts):
    """The two take turns, and each keeps its best median."""
    rounds = [[latency(call, texts)[0] for call in (ours, peer)] for _ in range(5)]
    own, other = map(min, zip(*rounds, strict=True))
    bench.report(job, duration(own), f"{peer_name} {duration(other)}", f"{own / other:.2f}x")


def take(source, words):
    """The next whole lines, until they hold so many words."""
    taken = []
    while words > 0:
        taken.append(next(source))
        words -= len(taken[-1].split())
    return taken


def accuracy(tried, store):
    return (
        f"{100 * sum(is_offered(word, store.predict(before, 3)) for before, word in tried) / len(tried):.1f}%"
    )


def two_languages(bench):
    text = list(lines(bench.texts("swiftkey/other/german")[0]))
    german, english = (
        ngramdb.Store(bench.fresh("languages") / "german.duckdb"),
        ngramdb.open(bench.store("sk")),
    )
    german.ingest(texts=text[:-1000])
    mixed = ngramdb.open(english.path, mix=[german.path])
    for name, alone, tried in (
        ("German", german, list(islice(targets(text[-1000:]), TRIED))),
        ("English", english, first(TRIED // 3, bench.texts("swiftkey/dev/*"))),
    ):
        job = f"Top-3 on {name}, with German and English mixed"
        bench.report(job, accuracy(tried, mixed), f"{name} alone {accuracy(tried, alone)}")


def general_under_own(bench):
    folder, general = bench.fresh("mixing"), bench.store("sk")
    demo.write(folder)
    text = lines(folder / "corpus" / "modern.txt")
    own = ngramdb.Store(folder / "own.duckdb")
    own.ingest(texts=take(text, OWN_WORDS))
    tried = list(islice(targets(take(text, TRIED + 100)), TRIED))
    mixed, plain = ngramdb.open(own.path, mix=[general]), ngramdb.open(general)

    top3 = partial(accuracy, tried)
    alone = f"own text alone {top3(own)}, SwiftKey alone {top3(plain)}"
    bench.report(f"Top-3 after {OWN_WORDS:,} words of `modern.txt`, SwiftKey mixed in", top3(mixed), alone)

    texts, prefixes = [before for before, _ in tried], [before + word[:3] for before, word in tried]
    for name, store in (("SwiftKey alone", plain), ("own text alone", own)):
        compare(
            bench, "Mixed `predict`", partial(mixed.predict, k=3), name, partial(store.predict, k=3), texts
        )
    compare(
        bench,
        "Mixed `complete`",
        partial(mixed.complete, k=3),
        "SwiftKey alone",
        partial(plain.complete, k=3),
        prefixes,
    )
    compare(bench, "Mixed `logprob`", mixed.logprob, "SwiftKey alone", plain.logprob, texts[:1000])
    ours, peer = (lambda seed, store=store: store.generate(length=100, seed=seed) for store in (mixed, plain))
    compare(bench, "Mixed `generate`, 100 tokens", ours, "SwiftKey alone", peer, range(100))

    def command(*arguments):
        subprocess.run([*NGRAMDB, "predict", "we must", *arguments], check=True, stdout=subprocess.DEVNULL)

    ours, peer = (
        (lambda _: command("--store", own.path, "--mix", general)),
        lambda _: command("--store", general),
    )
    compare(bench, "`ngramdb predict --mix`, from start to exit", ours, "SwiftKey alone", peer, range(3))

    held_out = take(text, 5000)
    took = seconds(lambda: mixed.refit(texts=held_out))
    fitted = f"{duration(took)}; own share {mixed.shares()['own']:.2f}, top-3 {top3(mixed)}"
    bench.report("`refit` of the shares, on 5,000 later words", fitted)

    def add_line():
        own.ingest(texts=["a line of today"], source="today")
        mixed.predict("a line")

    bench.report("A line added to the small store, and the next prediction", duration(seconds(add_line)))


def profiles(bench):
    store = private(bench, "sk")
    words = (word for line in lines(bench.texts("gutenberg/part-3")[0]) for word in line.split())
    names = [f"user-{number}" for number in range(PROFILES)]
    for name in names:
        store.learn("\n".join(" ".join(islice(words, 20)) for _ in range(WORDS_EACH // 20)), profile=name)
    texts = [before for before, _ in first(1000, bench.texts("swiftkey/dev/*"))]
    plain = partial(store.predict, k=3)
    compare(bench, "`predict` for a profile in use", partial(plain, profile=names[0]), "none", plain, texts)
    choose = random.Random(0).choice
    job = f"`predict` for any of {PROFILES:,} profiles, at random"
    compare(bench, job, lambda text: plain(text, profile=choose(names)), "none", plain, texts)

    with (
        launched(*NGRAMDB, "serve", "--no-token", "--store", store.path) as (url, process, _),
        httpx.Client(base_url=url, trust_env=False) as http,
    ):

        def ask(text, **options):
            http.get("/v1/predict", params={"text": text, **options}).raise_for_status()

        http.post("/v1/learn", json={"text": "a first line", "profile": "new"}).raise_for_status()
        for text, name in zip(texts, names * 3, strict=False):
            ask(text, profile=name)
        supervisor = psutil.Process(process.pid)
        resident = sum(each.memory_info().rss for each in (supervisor, *supervisor.children(recursive=True)))
        bench.report(
            f"The service's processes after {PROFILES:,} profiles of {WORDS_EACH:,} words",
            f"{resident / 1e6:.0f} MB resident, of which {private_memory(process) / 1e6:.0f} MB private",
        )
        compare(
            bench, "`/v1/predict` for a profile in use", partial(ask, profile=name), "none", ask, texts[:500]
        )


def run(bench):
    general_under_own(bench)
    two_languages(bench)
    profiles(bench)
