"""A study's report as a picture."""

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ngramdb.errors import NgramdbError, UsageError, needs_extra
from ngramdb.files import Files

with needs_extra("plot"):
    import matplotlib
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")

Rows = Sequence[Mapping[str, Any]]


def check(path: Path, store: Files) -> None:
    """Fail before the builds, not after them."""
    if path.suffix.lower() not in FORMATS or store.owns(path.resolve()):
        raise UsageError(f"the chart cannot be {path}; name a file that ends in {', '.join(FORMATS)}")
    if (
        path.is_dir()
        or not path.parent.is_dir()
        or not os.access(path if path.exists() else path.parent, os.W_OK)
    ):
        raise NgramdbError(f"cannot write {path}; name a file in a folder that exists and can be written")


def draw(report: Mapping[str, Any], path: Path) -> None:
    # A source's name is plain text, even with dollar signs in it.
    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "font.size": 9}):
        figure = Figure((13 if report["by_source"] else 9, 6.5), dpi=100, layout="constrained")
        grid = figure.add_gridspec(2, 2 + bool(report["by_source"]), height_ratios=(3, 2))
        panels = (
            ("order", "Order", f"By order, at sample {report['sample']:g}"),
            ("sample", "Sampling rate", f"By sampling rate, at order {report['order']}"),
        )
        for column, (key, label, title) in enumerate(panels):
            rows = report[f"by_{key}"]
            above = figure.add_subplot(grid[0, column], title=title, ylabel="Top-3 accuracy, %")
            _accuracy(above, rows, key, report["sources"], legend=not column)
            _cost(figure.add_subplot(grid[1, column], sharex=above, xlabel=label), rows, key)
        if report["by_source"]:
            _sources(figure.add_subplot(grid[:, 2]), report)
        image = io.BytesIO()
        figure.savefig(image, format=path.suffix[1:].lower())
    path.write_bytes(image.getvalue())


def _accuracy(axes: Any, rows: Rows, key: str, names: Sequence[str], *, legend: bool) -> None:
    places = [row[key] for row in rows]
    for at in range(len(names) if len(names) > 1 else 0):
        axes.plot(places, [row["tests"][at]["top3"] for row in rows], ".-", linewidth=0.9)
    axes.plot(places, [row["top3"] for row in rows], "o-", color="black")
    ends = zip(*(row["top3_interval"] or [row["top3"]] * 2 for row in rows), strict=True)
    axes.fill_between(places, *ends, color="black", alpha=0.12, linewidth=0)
    if key == "order":
        axes.set_xticks(places)
    axes.grid(alpha=0.25)
    if legend:
        labels = [*map(_label, names if len(names) > 1 else ()), "together, with its 95% interval"]
        axes.legend(axes.lines, labels, title="Tested on", frameon=False, loc="lower right")


def _cost(axes: Any, rows: Rows, key: str) -> None:
    places = [row[key] for row in rows]
    for side, label, values, colour, style in (
        (axes, "Store and index, MB", [row["bytes"] / 1e6 for row in rows], "darkslateblue", "s-"),
        (axes.twinx(), "Build time, s", [row["seconds"] for row in rows], "sienna", "^--"),
    ):
        side.plot(places, values, style, color=colour)
        side.set_ylabel(label, color=colour)
        side.set_ylim(0, 1.08 * max(values))
    axes.grid(alpha=0.25)


def _sources(axes: Any, report: Mapping[str, Any]) -> None:
    rows = [*report["by_source"], report["by_sample"][-1]]
    cells = [
        [float("nan") if test["top3"] is None else test["top3"] for test in row["tests"]] for row in rows
    ]
    image = axes.imshow(cells, cmap="Blues", aspect="auto")
    for y, row in enumerate(cells):
        for x, cell in enumerate(row):
            colour = "white" if image.norm(cell) > 0.6 else "black"
            axes.text(x, y, f"{cell:.1f}", ha="center", va="center", color=colour)
    labels = list(map(_label, report["sources"]))
    axes.set_xticks(range(len(labels)), labels, rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), [*labels, "all"])
    axes.set(
        title=f"Top-3 accuracy by source, at order {report['order']}", xlabel="Tested on", ylabel="Trained on"
    )


def _label(name: str) -> str:
    return "".join(filter(str.isprintable, name))[-24:]
