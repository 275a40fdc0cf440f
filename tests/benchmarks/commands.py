"""Every command through the command line and Python, on stores that nothing was tuned to.

Each store is built from all but the last 300 lines of its text, and is asked about those.
"""

import os
import signal
import subprocess
from functools import partial
from itertools import cycle

import duckdb
import pexpect

import ngramdb
from tests.benchmarks import typist
from tests.benchmarks.harness import NGRAMDB, duration, seconds

RUNS = 1

HEADER = ["Job", "Finnish tweets", "`part-4`, order 6", "`part-4`, characters, order 6"]
STORES = [
    ("swiftkey/other/finnish", {}),
    ("gutenberg/part-4", {"order": 6}),
    ("gutenberg/part-4", {"order": 6, "tokens": "char"}),
]


def first_suggestions(folder):
    prompt = pexpect.spawn(*NGRAMDB, ["type"], cwd=folder, env=os.environ | {"TERM": "xterm"})
    if prompt.expect_exact([" Tab ", "\x1b[6n"]):  # a terminal is asked where its cursor is
        prompt.delaybeforesend = None
        prompt.send("\x1b[1;1R")
        prompt.expect_exact("Tab")
    prompt.kill(signal.SIGKILL)
    return prompt


def timings(bench, pattern, options):
    """For each job, the seconds through each door that it has."""
    folder, lines = bench.fresh("commands"), list(typist.lines(*bench.texts(pattern)))
    train, test, path = folder / "train.txt", folder / "test.txt", folder / "ngrams.duckdb"
    train.write_text("".join(lines[:-300]), "utf-8")
    test.write_text("".join(lines[-300:]), "utf-8")
    store, targets = ngramdb.Store(path), typist.first(1000, [test])
    texts, prefixes = cycle(text for text, _ in targets), cycle(text + word[:2] for text, word in targets)
    phrase = " ".join(word for _, word in targets[:8])

    def cli(*arguments):
        run = partial(subprocess.run, [*NGRAMDB, *arguments], cwd=folder, check=True, capture_output=True)
        return seconds(run)

    yield "`ingest`", seconds(lambda: store.ingest(train, **options)), None
    yield "`ingest` 300 more lines", None, cli("ingest", test)
    yield "`remove` them", None, cli("remove", "test")
    top = "FROM ngrams_2 ORDER BY count DESC LIMIT 10"
    for name, call, arguments, repeat in (
        ("predict", lambda: store.predict(next(texts)), [phrase], 1000),
        ("complete", lambda: store.complete(next(prefixes)), [phrase[:-1]], 1000),
        ("generate", lambda: store.generate(length=20), ["--length", "20"], 50),
        ("score", lambda: store.score(phrase), [phrase], 50),
        ("evaluate", lambda: store.evaluate(test, words=1000), [test, "--words", "1000"], 1),
        ("info", store.info, [], 3),
        ("sql", lambda: store.sql(top).all(), [top], 3),
        ("learn", lambda: store.learn(phrase), [phrase], 9),
        ("learned", store.learned, [], 9),
        ("forget", lambda: store.forget(phrase), [phrase], 1),
        ("block", lambda: store.block("moist"), ["moist"], 9),
        ("allow", lambda: store.allow("moist"), ["moist"], 9),
    ):
        yield f"`{name}`", seconds(call, repeat), cli(name, *arguments)
    yield "`export` as Parquet", None, cli("export", "counts.parquet")
    with duckdb.connect(path, read_only=True) as client:
        query = partial(client.execute, "FROM completions(?)", [targets[0][1].lower()])
        yield "`completions()` in DuckDB", seconds(lambda: query().fetchall(), 9), None
    store.files.index.unlink()
    yield "Rebuild a lost index", None, cli("predict", phrase)
    if not options:
        yield "`type`, to its first suggestions", None, seconds(lambda: first_suggestions(folder))
        if bench.has_module("transformers"):
            yield "`refit` on 300 words", None, cli("refit", test, "--words", "300")
        yield "`study`", None, cli("study", train, "--words", "2000")
        folder = bench.fresh("commands")
        yield "`demo`", None, cli("demo")
        folder = bench.fresh("commands")
        yield "`init`", None, cli("init")


def run(bench):
    columns = [{job: doors for job, *doors in timings(bench, *store)} for store in STORES]
    for job, doors in columns[0].items():
        label = ", ".join(door for door, taken in zip(("Python", "command"), doors, strict=True) if taken)
        cells = (", ".join(duration(taken) for taken in column.get(job, ()) if taken) for column in columns)
        bench.report(f"{job} ({label})", *cells)
