"""Real misspellings beside SymSpell and Aspell, words that ran together, and the keys that phrases save."""

import random
import statistics
import subprocess
from importlib.resources import files
from subprocess import PIPE

import ngramdb
from tests.benchmarks import typist
from tests.benchmarks.harness import duration, latency
from tests.benchmarks.typist import is_among


def measured(correct, rows):
    """The median time, and how often the meant word is first and among three."""
    answers = []
    median, _ = latency(lambda row: answers.append(correct(*row[:2])), rows)
    pairs = list(zip(rows, answers, strict=True))
    first, among = (
        100 * statistics.fmean(is_among(row[2], found[:k]) for row, found in pairs) for k in (1, 3)
    )
    return median, f"{duration(median)}; top-1 {first:.1f}%, top-3 {among:.1f}%"


def symspell_settings():
    from symspellpy import SymSpell, Verbosity

    peer = SymSpell(max_dictionary_edit_distance=2)
    peer.load_dictionary(str(files("symspellpy") / "frequency_dictionary_en_82_765.txt"), 0, 1)
    return {
        f"symspellpy, {each.name}": lambda _, typed, each=each: [
            found.term for found in peer.lookup(typed, each)[:3]
        ]
        for each in (Verbosity.ALL, Verbosity.CLOSEST)
    }


def aspell(bench):
    """Its suggestions through a pipe. A word that it knows is its own suggestion."""
    if not (program := bench.program("aspell")):
        return {}
    pipe = subprocess.Popen([program, "-a", "-l", "en"], stdin=PIPE, stdout=PIPE, text=True, bufsize=1)
    pipe.stdout.readline()

    def correct(_, typed):
        pipe.stdin.write(f"^{typed}\n")
        reply = "".join(iter(pipe.stdout.readline, "\n"))
        return reply.partition(": ")[2].strip().split(", ")[:3] if reply.startswith("&") else [typed]

    return {"Aspell": correct}


def keys_saved(store, paths, phrases, words=5000):
    """Percent saved with three words in view, and any phrase. A pick costs a key, space included."""
    saved = []
    for path in paths:
        targets, pressed, at = typist.first(words, [path]), 0, 0
        while at < len(targets):
            keys, taken = pick(store, targets[at : at + 6], phrases)
            pressed, at = pressed + keys, at + taken
        saved.append(1 - pressed / sum(len(word) + 1 for _, word in targets))
    return 100 * statistics.fmean(saved)


def pick(store, targets, phrases):
    """The keys pressed for the first of some targets, and how many of them that gives."""
    before, word = targets[0]
    runs = [(text + last)[len(before) :] for text, last in targets if text.startswith(before)]
    for size in range(len(word)):
        offered = [each.word for each in store.complete(before + word[:size], 3, phrases=phrases)]
        for run in reversed(runs):
            if is_among(run, offered):
                return size + 1, run.count(" ") + 1
    return len(word) + 1, 1


def run(bench):
    peers = (symspell_settings() if bench.has_module("symspellpy") else {}) | aspell(bench)
    for name in ("toefl", "holbrook"):
        store = ngramdb.open(bench.store("sk"))
        [path] = bench.texts(f"misspellings/{name}", ".tsv")
        rows = [line.rstrip("\n").split("\t") for line in typist.lines(path)]
        ours, shown = measured(lambda text, typed: [e.word for e in store.complete(text + typed, 3)], rows)  # noqa: B023
        bench.report(f"`complete`, {len(rows):,} misspellings of {name}", shown)
        for setting, correct in peers.items():
            theirs, shown = measured(correct, rows)
            bench.report("The same", "", f"{setting}: {shown}", f"{theirs / ours:.1f}x as fast")

    def is_offered(text, word):
        return is_among(word, [each.word for each in store.complete(text, 3)])

    query = "SELECT context, next_word FROM ngrams_2 WHERE (context || next_word) ~ '[a-z]+'"
    commonest = store.sql(f"{query} ORDER BY count DESC, context, next_word LIMIT 3000").all()
    pairs = random.Random(0).sample(commonest, 300)
    share = statistics.fmean(is_offered(first + second, f"{first} {second}") for first, second in pairs)
    bench.report(
        "300 of the 3,000 commonest pairs, typed with no space: offered split", f"{100 * share:.1f}%"
    )

    dev = bench.texts("swiftkey/dev/*")
    known = set(store.sql("SELECT next_word FROM ngrams_1 WHERE count >= 3").scalars())
    words = [(before, word) for before, word in typist.first(20_000, dev) if word.lower() in known]
    share = statistics.fmean(is_offered(before + word, word) for before, word in words)
    bench.report("Words seen three times or more, typed in full: offered", f"{100 * share:.1f}%")
    on, off = (keys_saved(store, dev, phrases) for phrases in (True, False))
    bench.report("Keys saved on 15,000 words, with `--phrases`", f"{on:.1f}%", f"without {off:.1f}%")
