"""How ingestion grows with its input."""

from tests.benchmarks.building import ingest
from tests.benchmarks.harness import STORES, duration


def run(bench):
    books = bench.texts("gutenberg/part-*")
    folder, lines = bench.fresh("scaling"), books[4].read_text("utf-8").splitlines(keepends=True)
    (folder / "ten.txt").write_text("".join(lines[:10]), "utf-8")
    (folder / "half.txt").write_text("".join(lines[: len(lines) // 2]), "utf-8")
    bench.report("`ingest` ten lines", duration(ingest(bench, [folder / "ten.txt"])[0]))

    each = []
    for paths in ([folder / "half.txt"], books):
        words = sum(len(path.read_bytes().split()) for path in paths)
        each.append((words, ingest(bench, paths)[0] / words))
    small, large = (f"{words / 1e6:.0f}M words: {cost * 1e9:.0f} ns" for words, cost in each)
    bench.report("`ingest`, time for each word", large, small, f"{each[1][1] / each[0][1]:.2f}x")

    corpus = bench.texts(STORES["g30"][0])
    whole, part = ingest(bench, corpus)[0], ingest(bench, corpus, "--sample", "0.3")[0]
    bench.report(
        "`ingest --sample 0.3`, 30M words", duration(part), f"all {duration(whole)}", f"{part / whole:.0%}"
    )
