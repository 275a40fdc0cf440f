"""Single calls and the index's size, beside an earlier release, whose program NGRAMDB_PEER names."""

import json
import statistics
import subprocess
from pathlib import Path

import ngramdb
from tests.benchmarks import typist
from tests.benchmarks.building import earlier_release, environment
from tests.benchmarks.harness import NGRAMDB, STORES, duration, seconds

RUNS = 1

CALLS = Path(__file__).with_name("calls.py")


def in_turns(measure, sides, rounds):
    """Each side's median."""
    return map(
        statistics.median, zip(*([measure(*side) for side in sides] for _ in range(rounds)), strict=True)
    )


def run(bench):
    if not (found := earlier_release(bench)):
        return
    program, release = found
    ours, theirs = bench.store("sk"), bench.fresh("release") / "sk.duckdb"

    def output(program, *command, **options):
        return subprocess.run(
            command, env=environment(program), check=True, capture_output=True, **options
        ).stdout

    output(program, *program, "ingest", *bench.texts(STORES["sk"][0]), "--store", theirs)
    sides = (NGRAMDB, ours), (program, theirs)
    words = typist.first(20_000, bench.texts("swiftkey/dev/*"))
    for method, texts in (
        ("predict", [before for before, _ in words]),
        ("complete", [before + word[:size] for before, word in words[::4] for size in range(len(word))]),
    ):

        def call(program, store, method=method, texts=texts):
            python = Path(program[0]).with_name("python")
            return float(
                output(program, python, "-P", CALLS, store, method, input=json.dumps(texts).encode())
            )

        new, old = in_turns(call, sides, 3)
        job = f"`{method}`, 14M store, {len(texts):,} calls"
        bench.report(job, duration(new), f"{release} {duration(old)}", f"{old / new:.1f}x as fast")

    def command(program, store):
        return seconds(lambda: output(program, *program, "predict", "i want to", "--store", store))

    new, old = in_turns(command, sides, 21)
    bench.report(
        "The whole `ngramdb predict` process",
        duration(new),
        f"{release} {duration(old)}",
        f"{new / old:.2f}x",
    )
    ngrams = sum(ngramdb.open(ours).info()["rows"].values())
    new, old = (Path(f"{store}.index").stat().st_size / ngrams for store in (ours, theirs))
    bench.report("The index, bytes an n-gram", f"{new:.2f}", f"{release} {old:.2f}", f"{new / old:.2f}x")
