"""Sources with counts, beside the text that they come from."""

import csv

import ngramdb
from tests.benchmarks.building import ingest
from tests.benchmarks.harness import STORES, duration


def run(bench):
    texts, folder = bench.texts(STORES["sk"][0]), bench.fresh("counts")
    lines = [line for path in texts for line in path.read_text("utf-8").split("\n") if line.strip()]
    with (folder / "rows.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(
            [("text", "hits"), *((line, 10 ** (at % 5)) for at, line in enumerate(lines))]
        )
    ngramdb.open(bench.store("sk")).export(folder / "export.parquet")

    once = ingest(bench, [folder / "rows.csv"], "--field", "text")[0]
    for job, path, options in (
        ("`ingest --count-field` 14M words, up to 10,000 times each", "rows.csv", ["--count-field", "hits"]),
        ("`ingest --counts` the 14M store's export", "export.parquet", ["--counts"]),
    ):
        ours, peak = ingest(bench, [folder / path], *options)
        shown = f"{duration(ours)}, {peak / 1e6:,.0f} MB peak"
        bench.report(
            job, shown, f"each row of the text once {duration(once)}", f"{ours / once:.2f}x the time"
        )
