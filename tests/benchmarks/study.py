"""Accuracy and size by order, sampling rate and source. Its chart is in the work folder."""

import ngramdb
from tests.benchmarks.harness import STORES

RUNS = 1
HEADER = ["Model", "Top-1, top-3", "Gain and perplexity", "Store and index"]


def run(bench):
    store, paths = ngramdb.Store(bench.work / "unused.duckdb"), bench.texts(STORES["sk"][0])
    found = store.study(paths, orders=range(1, 7), words=40_000, chart=bench.work / "study.png")
    for row in found["by_order"] + found["by_sample"]:
        ends = row["top3_gain_interval"]
        gain = f"{row['top3_gain']:.2f} ± {(ends[1] - ends[0]) / 2:.2f}; " if ends else ""
        bench.report(
            f"Order {row['order']}, sample {row['sample']:g}",
            f"{row['top1']:.2f}%, {row['top3']:.2f}%",
            f"{gain}{row['perplexity']:,.1f}",
            f"{row['bytes'] / 1e6:,.0f} MB",
        )
    whole = next(row for row in found["by_order"] if row["order"] == found["order"])
    for row in (whole, *found["by_source"]):
        tests = ", ".join(f"{each['name']} {each['top3']:.1f}%" for each in row["tests"])
        bench.report(f"Trained on {row['source'] or 'all'}: top-3", tests)
