"""Many profiles on one service, and a general store mixed in under a small one."""

import random
from functools import partial
from itertools import islice

import httpx
import psutil

from tests.benchmarks.harness import NGRAMDB, duration, latency
from tests.benchmarks.keyboard import private
from tests.benchmarks.serving import launched, private_memory
from tests.benchmarks.typist import first, lines

PROFILES, WORDS_EACH = 1000, 1000


def compare(bench, job, ours, peer_name, peer, texts):
    """The two take turns, and each keeps its best median."""
    rounds = [[latency(call, texts)[0] for call in (ours, peer)] for _ in range(5)]
    own, other = map(min, zip(*rounds, strict=True))
    bench.report(job, duration(own), f"{peer_name} {duration(other)}", f"{own / other:.2f}x")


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
    profiles(bench)
