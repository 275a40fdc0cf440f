"""Tables, JSON and progress. Results go to stdout; progress goes to stderr."""

import csv
import json
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any

from ngramdb.text.csv_escape import as_text_cell

if TYPE_CHECKING:
    from rich.progress import Progress

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, default=str)
_bars: list["Progress"] = []


def printable(text: str) -> str:
    """Text from a corpus or a file name, with nothing left in it that a terminal would obey."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def as_json(value: Any) -> str:
    encoded = _ENCODER.encode(value)
    return encoded if encoded.isascii() else encoded.encode(errors="backslashreplace").decode()


def say(text: str) -> None:
    end_progress()
    print(text)


def print_json(value: Any) -> None:
    say(as_json(value))


def print_json_lines(values: Iterable[Any], *, flush: bool) -> None:
    """With `flush`, a program at the other end of a pipe gets each line as it is ready."""
    end_progress()
    for value in values:
        sys.stdout.write(as_json(value) + "\n")
        if flush:
            sys.stdout.flush()


def print_csv(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    end_progress()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(map(as_text_cell, names))
    writer.writerows([as_text_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)


def print_table(names: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[str] = ()) -> None:
    """Aligned columns, as plain text: nothing is wrapped, cut or read as markup."""
    cells = [[printable(cell) for cell in row] for row in (names, *rows)]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for at, row in enumerate(cells):
        padded = (
            " " * (width - _width(cell)) + cell if name in right else cell + " " * (width - _width(cell))
            for name, cell, width in zip(names, row, widths, strict=True)
        )
        line = "  ".join(padded).rstrip()
        say(f"\x1b[1m{line}\x1b[0m" if at == 0 and sys.stdout.isatty() else line)


def _width(text: str) -> int:
    if text.isascii() or not text.strip("█▏▎▍▌▋▊▉") or max(text) < "\u0300":
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def bar(share: float, width: int = 20) -> str:
    whole, eighths = divmod(max(1, round(share * width * 8)), 8)
    return "█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip()


def size(count: float) -> str:
    for unit in ("bytes", "kB", "MB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.2f} GB"


def progress(stage: str, done: int, total: int) -> None:
    """One bar, for the stage under way. Without a terminal, only a wait that could puzzle is mentioned."""
    if not sys.stderr.isatty():
        if done == 0 and stage.startswith(("wait", "rebuild", "build the")):
            print(f"{stage}...", file=sys.stderr)
        return
    if not _bars:
        from rich.console import Console
        from rich.progress import Progress

        console = Console(file=sys.stderr)  # the terminal, even once Ctrl-C has replaced sys.stderr
        _bars.append(Progress(console=console, transient=True, redirect_stdout=False, redirect_stderr=False))
        _bars[0].add_task(stage)
        _bars[0].start()
    _bars[0].update(_bars[0].task_ids[0], description=stage, completed=done, total=max(total, 1))


def end_progress() -> None:
    while _bars:
        _bars.pop().stop()
