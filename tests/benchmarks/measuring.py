"""Perplexity beside the kenlm module, and against KenLM's figure for the Penn Treebank."""

from itertools import islice

import ngramdb
from tests.benchmarks import peers, typist
from tests.benchmarks.harness import STORES, duration, latency, process, seconds

LINES = 17_500  # over a million tokens


def run(bench):
    treebank = ngramdb.Store(bench.fresh("measuring") / "ptb.duckdb")
    treebank.ingest(bench.texts("ptb/train"), tokens="whitespace", order=5)
    found = treebank.evaluate(bench.texts("ptb/test"), words=0)
    bench.report(
        "Penn Treebank perplexity, order 5", f"{found['perplexity']:.2f} over {found['tokens']:,} tokens"
    )

    raw = treebank.path.with_name("test.txt")
    raw.write_text("".join(islice(typist.lines(*bench.texts("gutenberg/part-4")), LINES)), "utf-8")
    store = ngramdb.open(bench.store("g30"))
    tokens = store.evaluate(raw, words=0)["tokens"]
    ours = tokens / seconds(lambda: store.evaluate(raw, words=0), repeat=3)

    beside, binary = (), bench.work / "g30-4.kenlm"
    command = peers.kenlm_build(bench, peers.tokenised(bench, "g30", bench.texts(STORES["g30"][0])), binary)
    if command and bench.has_module("kenlm"):
        import kenlm

        if not binary.exists():
            process(command)
        model, split = kenlm.Model(str(binary)), peers.tokenised(bench, f"test-{LINES}", [raw])
        theirs = tokens / seconds(lambda: sum(map(model.score, typist.lines(split))), repeat=3)
        beside = f"kenlm, already tokenised: {theirs / 1e6:.1f}M tokens/s", f"{ours / theirs:.2f}x as fast"
        raw_lines, split_lines = ([line.strip() for line in typist.lines(path)] for path in (raw, split))
        (mine, _), (peers_time, _) = latency(store.logprob, raw_lines), latency(model.score, split_lines)
        peer = f"kenlm, already tokenised: {duration(peers_time)}"
        bench.report("`logprob` of one raw line", duration(mine), peer, f"{mine / peers_time:.2f}x the time")
    bench.report(
        f"Perplexity of {tokens:,} tokens of raw text, 30M store", f"{ours / 1e6:.1f}M tokens/s", *beside
    )
