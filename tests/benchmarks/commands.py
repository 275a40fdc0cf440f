"""Every command through each door that it has, on a small and a large store that nothing was tuned to.

Each store is built from all but the last 300 lines of its text, and is asked about those.
"""

import os
import signal
import statistics
import subprocess
from collections import defaultdict
from functools import partial
from itertools import cycle

import duckdb
import httpx
import pexpect

import ngramdb
from tests.benchmarks import typist
from tests.benchmarks.harness import NGRAMDB, duration, seconds
from tests.benchmarks.serving import launched

RUNS = 1
ROUNDS = 3

HEADER = ["Job: small store / large", "Python", "Command", "HTTP"]
STORES = [("swiftkey/other/finnish", {}), ("gutenberg/part-4", {"order": 6})]
TOP_PAIRS = "FROM ngrams_2 ORDER BY count DESC LIMIT 10"


def first_suggestions(folder):
    prompt = pexpect.spawn(*NGRAMDB, ["type"], cwd=folder, env=os.environ | {"TERM": "xterm"})
    if prompt.expect_exact([" Tab ", "\x1b[6n"]):  # a terminal is asked where its cursor is
        prompt.delaybeforesend = None
        prompt.send("\x1b[1;1R")
        prompt.expect_exact("Tab")
    prompt.kill(signal.SIGKILL)
    return prompt


class Subject:
    """A store and its held-out text. Each method yields jobs, with the seconds through each door."""

    def __init__(self, bench, pattern):
        self.bench, self.folder = bench, bench.fresh("commands")
        self.train, self.test = self.folder / "train.txt", self.folder / "test.txt"
        lines = list(typist.lines(*bench.texts(pattern)))
        self.train.write_text("".join(lines[:-300]), "utf-8")
        self.test.write_text("".join(lines[-300:]), "utf-8")
        self.store = ngramdb.Store(self.folder / "ngrams.duckdb")
        targets = typist.first(1000, [self.test])
        self.words = [word for _, word in targets]
        self.texts = [text for text, _ in targets]
        self.prefixes = [text + word[:2] for text, word in targets]
        self.lines = [line.strip() for line in lines[-300:]]

    def cli(self, *arguments):
        command = [*NGRAMDB, *arguments]
        return seconds(partial(subprocess.run, command, cwd=self.folder, check=True, capture_output=True))

    def building(self, options):
        yield "`ingest`", seconds(lambda: self.store.ingest(self.train, **options)), None, None
        yield "`ingest` 300 more lines", None, self.cli("ingest", self.test), None
        yield "`remove` them", None, self.cli("remove", "test"), None
        self.store.files.index.unlink()
        yield "Rebuild a lost index", None, self.cli("predict", self.texts[1]), None
        yield "The first `search`", None, self.cli("search", self.words[0]), None

    def asking(self, http):
        def doors(name, key, inputs, **options):
            """Python and HTTP get each input, and the command gets the last."""
            flags = [f"--{flag}" + ("" if value is True else f"={value}") for flag, value in options.items()]
            method, each = getattr(self.store, name), cycle(inputs)
            body = lambda: {key: next(each), **options}  # noqa: E731
            return (
                seconds(lambda: method(**body()), len(inputs)),
                self.cli(name, *flags, *([f"--{key}={inputs[-1]}"] if key == "near" else ["--", inputs[-1]])),
                seconds(lambda: http.post(f"/v1/{name}", json=body()).raise_for_status(), len(inputs)),
            )

        words = [word for word in self.words if word.isalpha()]
        yield "`predict`", *doors("predict", "text", self.texts)
        yield "`complete`", *doors("complete", "text", self.prefixes)
        yield "`complete --phrases`", *doors("complete", "text", self.prefixes, phrases=True)
        yield "`complete --whole`", *doors("complete", "text", [each[:8] for each in self.lines], whole=True)
        yield "`generate`, 20 tokens", *doors("generate", "text", self.texts[:200], length=20)
        yield "`score` a line", *doors("score", "text", self.lines)
        yield "`search` a word", *doors("search", "pattern", words[:200])
        yield "`search` with a wildcard", *doors("search", "pattern", [f"{each} *" for each in words[:50]])
        yield "`top --near`", *doors("top", "near", words[:9])
        yield "`learn` a line", *doors("learn", "text", self.lines[:30], profile="ann")
        yield "`predict` for that profile", *doors("predict", "text", self.texts, profile="ann")
        yield "`forget` a line", *doors("forget", "text", self.lines[:30], profile="ann")
        served = seconds(lambda: http.get("/v1/info").raise_for_status(), 3)
        yield "`info`", seconds(self.store.info, 3), self.cli("info"), served

    def studying(self):
        store, test = self.store, self.test
        for job, call, arguments in (
            ("`top`, of pairs", lambda: store.top(2), ["top", "-n", "2"]),
            ("`overlap`, 300 lines", lambda: store.overlap(test), ["overlap", test]),
            ("`evaluate`", lambda: store.evaluate(test, words=1000), ["evaluate", test, "--words=1000"]),
            ("`sql`, the commonest pairs", lambda: store.sql(TOP_PAIRS).all(), ["sql", TOP_PAIRS]),
        ):
            yield job, seconds(call, 3), self.cli(*arguments), None
        with duckdb.connect(store.path, read_only=True) as client:
            each = cycle(word.lower() for word in self.words)
            taken = seconds(lambda: client.execute("FROM completions(?)", [next(each)]).fetchall(), 9)
        yield "`completions()` in a DuckDB client", taken, None, None
        yield "`type`, to its first suggestions", None, seconds(lambda: first_suggestions(self.folder)), None

    def sharing(self):
        yield "`export` as Parquet", None, self.cli("export", "counts.parquet"), None
        yield "`export` as `.combined`", None, self.cli("export", "words.combined", "--locale=en"), None
        yield "`export` a model file of 1MB", None, self.cli("export", "small.ngram", "--size=1MB"), None
        model, texts = self.folder / "small.ngram", cycle(self.texts)
        for job, opened, flag in (
            ("`predict` from that file", ngramdb.open(model), "--store"),
            ("`predict` with it mixed in", ngramdb.open(self.store.path, mix=[model]), "--mix"),
        ):
            taken = seconds(lambda opened=opened: opened.predict(next(texts)), 1000)
            yield job, taken, self.cli("predict", flag, model, self.texts[1]), None


def timings(bench, pattern, options):
    subject = Subject(bench, pattern)
    yield from subject.building(options)
    with launched(*NGRAMDB, "serve", "--store", subject.store.path) as (url, _, _):
        token = subject.store.files.token.read_text("utf-8").strip()
        with httpx.Client(
            base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False
        ) as http:
            yield from subject.asking(http)
    yield from subject.studying()
    yield from subject.sharing()


def run(bench):
    times = defaultdict(lambda: [[] for _ in STORES])
    for _ in range(ROUNDS):
        for at, store in enumerate(STORES):
            for job, *doors in timings(bench, *store):
                times[job][at].append(doors)
    for job, stores in times.items():
        cells = (
            " / ".join(duration(statistics.median(doors[door] for doors in rounds)) for rounds in stores)
            for door in range(3)
            if stores[0][0][door]
        )
        bench.report(job, *(next(cells) if taken else "" for taken in stores[0][0]))
