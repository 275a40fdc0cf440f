"""Exports of the 30M-word store. The ARPA file is timed beside lmplz, which writes the same model."""

import shlex
import shutil

from tests.benchmarks import peers
from tests.benchmarks.harness import NGRAMDB, STORES, duration, process


def lmplz_seconds(bench, folder):
    if not (lmplz := bench.program("lmplz")):
        return None
    text = peers.tokenised(bench, "g30", bench.texts(STORES["g30"][0]))
    lmplz, text, spill, model = map(shlex.quote, map(str, (lmplz, text, folder, folder / "lmplz.arpa")))
    return process(f"{lmplz} -o 4 -S 1G -T {spill} --discount_fallback < {text} > {model}")[0]


def run(bench):
    store, folder = bench.store("g30"), bench.fresh("exporting")
    for format in ("arpa", "parquet", "csv", "duckdb"):
        target = folder / f"g30.{format}"
        ours, peak = process([*NGRAMDB, "export", target, "--store", store])
        shown = f"{duration(ours)}, {peak / 1e6:,.0f} MB peak, {target.stat().st_size / 1e6:,.0f} MB file"
        target.unlink()
        theirs = format == "arpa" and lmplz_seconds(bench, folder)
        beside = (f"lmplz {duration(theirs)}", f"{theirs / ours:.1f}x as fast") if theirs else ()
        bench.report(f"`export` 30M words as {format}", shown, *beside)
    shutil.rmtree(folder)
