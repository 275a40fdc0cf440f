"""Raw text to a ready model, beside KenLM."""

from tests.benchmarks import peers
from tests.benchmarks.harness import NGRAMDB, STORES, duration, process


def ingest(bench, paths, *options):
    """Seconds, peak memory, and bytes on disk."""
    folder = bench.fresh("ingest")
    seconds, peak = process([*NGRAMDB, "ingest", *paths, *options], cwd=folder)
    return seconds, peak, sum(path.stat().st_size for path in folder.iterdir())


def beside_kenlm(bench, label, name, paths, order=4):
    ours = ingest(bench, paths, "--order", str(order))
    binary = bench.work / f"{name}-{order}.kenlm"
    command = peers.kenlm_build(bench, peers.tokenised(bench, name, paths), binary, order)
    theirs = (*process(command), binary.stat().st_size) if command else None
    for at, job in enumerate(("time", "peak memory", "size on disk")):
        shown = (lambda size: f"{size / 1e6:,.0f} MB") if at else duration
        beside = ()
        if theirs:
            ratio = f"{ours[at] / theirs[at]:.2f}x" if at else f"{theirs[0] / ours[0]:.2f}x as fast"
            beside = f"KenLM {shown(theirs[at])}", ratio
        bench.report(f"`ingest` {label}: {job}", shown(ours[at]), *beside)


def run(bench):
    beside_kenlm(bench, "30M words", "g30", bench.texts(STORES["g30"][0]))
