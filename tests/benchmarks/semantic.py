"""Semantic ranking while typing on, against the same model as Transformers runs it by default."""

import re
import time

import ngramdb
from tests.benchmarks.harness import NGRAMDB, duration, latency, process

WORDS = 300


def run(bench):
    if not bench.has_module("transformers"):
        return
    store = ngramdb.open(bench.store("sk"), semantic=True)
    taken, peak = process([*NGRAMDB, "predict", "i want to", "--semantic", "--store", store.path])
    bench.report("The whole `predict --semantic` process", f"{duration(taken)}, {peak / 1e6:,.0f} MB")
    store.complete("")

    lines = bench.texts("swiftkey/dev/blogs")[0].read_text().splitlines()
    places = [(line, found) for line in lines[:WORDS] for found in re.finditer(r"\w\S*", line)][:WORDS]
    steps, letters = [], []
    for line, found in places:
        for end in range(found.start(), found.end()):
            began = time.perf_counter()
            store.complete(line[:end], 3)
            (letters if end > found.start() else steps).append(time.perf_counter() - began)

    peer, _ = latency(_default_step(store.semantic_model), range(40))
    word, letter = (sorted(times)[len(times) // 2] for times in (steps, letters))
    slow_word, slow_letter = (sorted(times)[len(times) * 99 // 100] for times in (steps, letters))
    bench.report(
        "Semantic: a new word, median (p99)",
        f"{duration(word)} ({duration(slow_word)})",
        f"one cached float32 step of Transformers: {duration(peer)}",
        f"{peer / word:.2f}x as fast",
    )
    bench.report("Semantic: a further letter, median (p99)", f"{duration(letter)} ({duration(slow_letter)})")


def _default_step(name):
    import torch
    import transformers

    network = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    cache = transformers.DynamicCache()
    return torch.inference_mode()(lambda token: network(torch.tensor([[100 + token]]), cache=cache))
