"""The other tools, set up to do the same job on the same text."""

import shlex

from ngramdb.text.tokenisers import WORD


def tokenised(bench, name, paths):
    """The text as ngramdb's `word` tokeniser sees it, for peers that have no tokeniser."""
    target = bench.work / f"{name}.tokenised"
    if not target.exists():
        with target.with_suffix(".partial").open("w", encoding="utf-8") as output:
            for path in paths:
                with path.open(encoding="utf-8") as lines:
                    while text := "".join(lines.readlines(1 << 22)):
                        records = WORD.fold(" ".join(WORD.split(text))).split("\n")
                        output.writelines(f"{record.strip()}\n" for record in records if record.strip())
        target.with_suffix(".partial").rename(target)
    return target


def kenlm_build(bench, text, binary, order=4):
    """The shell command that takes KenLM from tokenised text to a ready model, or None without KenLM."""
    lmplz, build = bench.program("lmplz"), bench.program("build_binary")
    if not (lmplz and build):
        return None
    lmplz, build, text, binary, spill = map(shlex.quote, map(str, (lmplz, build, text, binary, bench.work)))
    return f"{lmplz} -o {order} -S 1G -T {spill} --discount_fallback < {text} | {build} /dev/stdin {binary}"
