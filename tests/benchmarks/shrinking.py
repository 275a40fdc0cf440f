"""Model files of the SwiftKey store, beside KenLM's quantised tries of about the same sizes."""

import heapq
import shutil
import subprocess
import sys
from collections import defaultdict

import ngramdb
from ngramdb.text.prose import is_wordlike
from ngramdb.text.tokenisers import WORD
from tests.benchmarks import peers, typist
from tests.benchmarks.harness import NGRAMDB, STORES, duration, process

HEADER = ["Job", "ngramdb", "KenLM's quantised trie", "Beside"]
#: Each size, and the count at which KenLM must prune to come near it.
SIZES = {"10MB": 3, "5MB": 5, "3MB": 10}

COMPLETING = """
import re, sys
sys.modules.update(dict.fromkeys(["duckdb", "sqlalchemy", "pyarrow", "fastapi", "numpy"]))
import ngramdb
model = ngramdb.open(sys.argv[1])
for text in sys.stdin:
    model.complete(text.rstrip("\\n"), 3)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def top3(predict, targets):
    return 100 * sum(typist.is_among(word, predict(before)) for before, word in targets) / len(targets)


def ours(path):
    store = ngramdb.open(path)
    return lambda text: [each.word for each in store.predict(text, 3)]


def best_next_words(arpa):
    """For each context. A longer context only raises a word, so the best overall are among these."""
    following = defaultdict(list)
    for line in typist.lines(arpa):
        if len(fields := line.rstrip("\n").split("\t")) > 1:
            context, _, word = fields[1].rpartition(" ")
            if is_wordlike(word) and word not in ("<s>", "</s>", "<unk>"):
                following[context].append((float(fields[0]), word))
    return {context: [word for _, word in heapq.nlargest(5, words)] for context, words in following.items()}


def kenlm_trie(bench, folder, min_count):
    """Its size, and its best three words for a text. None without KenLM."""
    lmplz, build = bench.program("lmplz"), bench.program("build_binary")
    if not (lmplz and build and bench.has_module("kenlm")):
        return None
    text = peers.tokenised(bench, "sk", bench.texts(STORES["sk"][0]))
    arpa, binary = folder / "pruned.arpa", folder / f"{min_count}.trie"
    estimate = ["-o", "4", "-S", "1G", "-T", folder, "--prune", str(min_count - 1)]
    process([lmplz, *estimate, "--text", text, "--arpa", arpa])
    process([build, "-a", "255", "-q", "8", "-b", "8", "trie", arpa, binary])
    best = best_next_words(arpa)

    def candidates(text):
        words = ["<s>", *map(WORD.fold, WORD.split(text))][-3:]
        return sorted({word for at in range(len(words) + 1) for word in best.get(" ".join(words[at:]), ())})

    return binary.stat().st_size, peers.kenlm_top(binary, candidates)


def run(bench):
    folder, targets = bench.fresh("shrinking"), typist.first(20_000, bench.texts("swiftkey/dev/*"))
    store = folder / "sk.duckdb"
    ingest = process([*NGRAMDB, "ingest", *bench.texts(STORES["sk"][0]), "--store", store])[0]
    whole = top3(ours(store), targets)
    bench.report("Top-3 of the whole store", f"{whole:.2f}%")

    def shown(size, predict):
        return f"{whole - top3(predict, targets):.2f} at {size / 1e6:.2f} MB"

    for size, min_count in SIZES.items():
        path = folder / f"{size}.ngram"
        seconds, peak = process([*NGRAMDB, "export", path, "--size", size, "--store", store])
        theirs = kenlm_trie(bench, folder, min_count)
        bench.report(
            f"Top-3 lost, {size}", shown(path.stat().st_size, ours(path)), shown(*theirs) if theirs else ""
        )
        bench.report(
            f"`export`, {size}",
            f"{duration(seconds)}, {peak / 1e6:,.0f} MB peak",
            "",
            f"`ingest` {duration(ingest)}",
        )

    texts = "".join(f"{before}{word[: at % 6]}\n" for at, (before, word) in enumerate(targets[::6]))
    command = [sys.executable, "-c", COMPLETING, folder / "10MB.ngram"]
    peak = 1024 * int(subprocess.check_output(command, input=texts, encoding="utf-8"))
    bench.report("A process that completes 10,000 texts from the 10MB file", f"{peak / 1e6:.0f} MB peak")
    shutil.rmtree(folder)
