"""How often the next word is offered, and the keys saved, by each method and with `--semantic`."""

from statistics import fmean

import ngramdb
from ngramdb.text.filter import WordFilter
from tests.benchmarks import typist
from tests.benchmarks.typist import is_among

RUNS = 1
HEADER = ["Ranking", "Top-1, top-3", "Keystrokes saved", "Wrong capitals"]


def figures(store, targets, method):
    first, among, miscased, pressed = [], [], [], 0
    for before, word in targets:
        offered = [each.word for each in store.predict(before, 3, method=method)]
        first.append(is_among(word, offered[:1]))
        among.append(is_among(word, offered))
        if among[-1] and before.rstrip()[-1:].isalnum():
            miscased.append(word.replace("’", "'") not in offered)
        size = 0
        while size < len(word):
            if is_among(word, [each.word for each in store.complete(before + word[:size], 3, method=method)]):
                break
            size += 1
        pressed += size + 1
    return (
        fmean(first),
        fmean(among),
        1 - pressed / sum(len(word) + 1 for _, word in targets),
        fmean(miscased),
    )


def report(bench, label, store, words, method="kneser-ney"):
    each = [figures(store, typist.first(words, [path]), method) for path in bench.texts("swiftkey/dev/*")]
    first, among, saved, miscased = map(fmean, zip(*each, strict=True))
    job = f"{label}, {len(each) * words:,} words"
    bench.report(job, f"{first:.2%}, {among:.2%}", f"{saved:.2%}", f"{miscased:.2%}")


def run(bench):
    store = ngramdb.open(bench.store("sk"))
    for method in ("kneser-ney", "mle", "additive", "stupid-backoff"):
        report(bench, f"`{method}`", store, 20_000, method)
    [listed] = bench.texts("offensive-en")
    words = [entry for entry in listed.read_text("utf-8").splitlines() if len(entry.split()) == 1]
    hidden = sum(map(WordFilter("strict", (), {}).blocks, words))
    bench.report("Single words of a public list that `strict` hides", f"{hidden} of {len(words)}")
    report(bench, "`kneser-ney`", store, 4000)
    if bench.has_module("transformers"):
        report(bench, "`--semantic`", ngramdb.open(store.path, semantic=True), 4000)
