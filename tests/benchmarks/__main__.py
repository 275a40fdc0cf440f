import argparse
import pkgutil
from importlib import import_module
from pathlib import Path

from tests.benchmarks.harness import Bench, median_row

topics = [each.name for each in pkgutil.iter_modules([str(Path(__file__).parent)])]
topics = [name for name in topics if name not in ("__main__", "calls", "harness", "peers", "typist")]

parser = argparse.ArgumentParser(description="Time ngramdb beside its peers, as Markdown tables.")
parser.add_argument("topics", nargs="*", help=f"any of {', '.join(topics)}; by default all")
parser.add_argument("--corpora", type=Path, required=True, help="laid out as docs/benchmarks.md says")
parser.add_argument("--work", type=Path, default=Path("build/bench"), help="for stores and unpacked text")
parser.add_argument("--runs", type=int, default=3, help="each row is the median of so many")
arguments = parser.parse_args()

for topic in arguments.topics or topics:
    module = import_module(f"tests.benchmarks.{topic}")
    header = " | ".join(getattr(module, "HEADER", ["Job", "ngramdb", "Peer", "Ratio"]))
    print(f"\n## {topic}\n\n| {header} |\n|---|---|---|---|", flush=True)
    # A topic sets RUNS where its figures do not vary, or where it takes its own medians.
    runs = [Bench(arguments.corpora, arguments.work) for _ in range(getattr(module, "RUNS", arguments.runs))]
    for bench in runs:
        module.run(bench)
    for rows in zip(*(bench.rows for bench in runs), strict=True):
        print(f"| {' | '.join(median_row(rows))} |", flush=True)
