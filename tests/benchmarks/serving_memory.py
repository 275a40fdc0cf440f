"""The service's own memory over 500,000 requests. The mapped index is left out: the kernel can drop it."""

from tests.benchmarks.harness import NGRAMDB
from tests.benchmarks.serving import Load, launched, private_memory

RUNS = 1


def run(bench):
    if not (wrk := bench.program("wrk")):
        return
    load, sizes = Load(bench, wrk, ("predict", "complete"), 200_000), []
    with launched(*NGRAMDB, "serve", "--store", bench.store("g30")) as (url, process, _):
        for goal in range(100_000, 500_001, 100_000):
            while load.sent < goal:
                load(url, 3)
            sizes.append(f"{private_memory(process) / 1e6:.1f}")
    bench.report("Private memory after each 100,000 requests, to 500,000", f"{', '.join(sizes)} MB")
