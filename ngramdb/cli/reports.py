"""Scores, evaluations and studies, as tables for a person to read."""

from collections.abc import Mapping, Sequence
from typing import Any

from ngramdb.cli import output
from ngramdb.options import STUPID_BACKOFF

Figures = Mapping[str, Any]


def _number(value: float | None, form: str, absent: str = "-") -> str:
    return absent if value is None else format(value, form)


def _estimate(figures: Figures, name: str, scale: float = 1, form: str = ",.2f") -> str:
    value, interval = figures[name], figures[f"{name}_interval"]
    margin = f" ±{scale * (interval[1] - interval[0]) / 2:,.2f}" if interval else ""
    return _number(value and scale * value, form) + margin


def _no_perplexity(method: str) -> str:
    cause = "its scores do not sum to 1" if method == STUPID_BACKOFF else "it gives some token probability 0"
    return f"{method} has no perplexity here, since {cause}."


def _print_figures(names: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    output.print_table(names, rows, right=names[1:])
    output.say("")


def print_score(result: Figures) -> None:
    method = result["method"]
    rows = (
        [
            each["token"] if each["token"].strip() else repr(each["token"]),
            _number(each["log10"], ".4f", "-inf"),
            "unknown" if each["oov"] else f"{each['order']}-gram",
        ]
        for each in result["tokens"]
    )
    output.print_table(("token", "log10", "seen as"), rows, right=("log10",))
    perplexity = (
        f"Perplexity {result['perplexity']:,.2f}." if result["perplexity"] else _no_perplexity(method)
    )
    total = _number(result["log10"], ".4f", "-inf")
    output.say(f"Total {total} over {len(result['tokens']):,} tokens, by {method}. {perplexity}")


def print_evaluation(report: Figures) -> None:
    files = report["files"] + [{**report, "name": "together"}] * (len(report["files"]) > 1)
    if report["words_tried"]:
        columns = {"top-1 %": "top1", "top-3 %": "top3", f"top-{report['k']} %": "topk"}
        columns["keys saved %"] = "keystroke_savings"
        rows = [
            [each["name"], f"{each['words_tried']:,}", *(_estimate(each, key) for key in columns.values())]
            for each in files
        ]
        _print_figures(("text", "words tried", *columns), rows)
    rows = [
        [
            each["name"],
            f"{each['tokens']:,}",
            _estimate(each, "perplexity"),
            _estimate(each, "perplexity_without_oov"),
            _estimate(each, "oov_rate", 100),
        ]
        for each in files
    ]
    _print_figures(("text", "tokens", "perplexity", "without unknown", "unknown %"), rows)
    output.say(f"Scored by {report['method']}; ± is half of a 95% confidence interval.")
    if report["words_tried"] < report["words"]:
        output.say(f"The words tried are an even sample of {report['words']:,}; for more, raise --words.")
    output.say("Learned text took part." if report["personal"] else "Learned text took no part.")
    if shares := report.get("shares"):
        listed = ", ".join(f"{name} {share:.3g}" for name, share in shares.items())
        output.say(output.printable(f"The stores' shares were: {listed}."))
    if report["semantic"]:
        output.say("Suggestions were re-ranked by meaning. Perplexity is that of the n-grams alone.")
    if report["perplexity"] is None:
        output.say(_no_perplexity(report["method"]))
    print_ingested(report["files"], "these figures are too good")


def print_ingested(files: Sequence[Figures], consequence: str) -> None:
    for each in files:
        if seen := each["ingested"]:
            output.say(
                output.printable(
                    f"{each['name']} is not held out: {seen['found']:,} of the {seen['tried']:,} records "
                    f"tried were ingested, in {', '.join(seen['sources'])}. So {consequence}; "
                    "ngramdb overlap lists the records."
                )
            )


def print_study(report: Figures) -> None:
    for key, fixed in (("order", "sample"), ("sample", "order")):
        output.say(f"By {key}, at {fixed} {report[fixed]:g}:")
        rows = [
            [
                f"{row[key]:g}",
                _number(row["top1"], ".2f"),
                _estimate(row, "top3"),
                _estimate(row, "top3_gain", form="+.2f"),
                _number(row["perplexity"], ",.1f"),
                f"{100 * row['oov_rate']:.2f}",
                *_costs(row),
            ]
            for row in report[f"by_{key}"]
        ]
        names = (
            key,
            "top-1 %",
            "top-3 %",
            "top-3 gain",
            "perplexity",
            "unknown %",
            "tokens",
            "size",
            "build",
        )
        _print_figures(names, rows)
    if report["by_source"]:
        output.say(f"Top-3 % on each source, at order {report['order']} and sample {report['sample']:g}:")
        rows = [
            [row["source"] or "all", *(_estimate(test, "top3") for test in row["tests"]), *_costs(row)]
            for row in (*report["by_source"], report["by_sample"][-1])
        ]
        _print_figures(("trained on", *report["sources"], "tokens", "size", "build"), rows)
    advice = report["advice"]
    output.say(
        f"Each build was tried on the same {report['by_order'][0]['words_tried']:,} held-out words. "
        "A gain is over the row above; ± is half of a 95% confidence interval.\n"
        f"The least that come within {advice['tolerance']} points of the best top-3: "
        f"--order {advice['order']} --sample {advice['sample']:g}"
    )


def _costs(row: Figures) -> list[str]:
    return [f"{row['train_tokens']:,}", output.size(row["bytes"]), f"{row['seconds']:.1f} s"]
