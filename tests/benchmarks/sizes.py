"""The 30M store on disk, beside each of KenLM's formats."""

import shlex

from tests.benchmarks import peers
from tests.benchmarks.harness import STORES, process

RUNS = 1
FORMATS = {"probing": "probing", "trie": "-a 64 trie", "trie, quantised to 8 bits": "-a 64 -q 8 -b 8 trie"}


def run(bench):
    store, folder = bench.store("g30"), bench.fresh("sizes")
    index = store.with_name(f"{store.name}.index").stat().st_size
    both = index + store.stat().st_size
    ours = f"index {index / 1e6:,.0f} MB; with the store {both / 1e6:,.0f} MB"
    lmplz, build = bench.program("lmplz"), bench.program("build_binary")
    if not (lmplz and build):
        bench.report("30M words on disk", ours)
        return
    text = peers.tokenised(bench, "g30", bench.texts(STORES["g30"][0]))
    lmplz, build, text = map(shlex.quote, map(str, (lmplz, build, text)))
    process(f"{lmplz} -o 4 -S 1G -T . --discount_fallback < {text} > model.arpa", cwd=folder)
    for name, options in FORMATS.items():
        process(f"{build} {options} model.arpa model.binary", cwd=folder)
        theirs = (folder / "model.binary").stat().st_size
        peer = f"KenLM's {name}: {theirs / 1e6:,.0f} MB"
        bench.report("30M words on disk", ours, peer, f"{index / theirs:.2f}x; {both / theirs:.2f}x")
    bench.fresh("sizes")
