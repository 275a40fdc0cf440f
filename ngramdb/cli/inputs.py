"""Text that a command reads from a file or from stdin."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from ngramdb.errors import NgramdbError, UsageError

STDIN = "-"

Batch = Annotated[
    str | None, typer.Option(metavar="FILE", help="A text on each line (- for stdin); prints JSON Lines.")
]


def lines(name: str) -> Iterator[str]:
    """Each line as it arrives, without its line break."""
    shown = "stdin" if name == STDIN else name
    try:
        for line in _piped() if name == STDIN else _saved(name):
            yield line.removesuffix("\n")
    except OSError as error:
        raise NgramdbError(f"cannot read {shown} ({error.strerror}); check the path") from error
    except UnicodeError as error:
        raise NgramdbError(f"{shown} is not UTF-8 text; save it as UTF-8") from error


def _piped() -> Iterator[str]:
    """A program may be waiting for its answer, so nothing is read ahead."""
    with open(0, encoding="utf-8-sig", closefd=False) as file:
        yield from file


def _saved(name: str) -> Iterator[str]:
    from ngramdb.ingest.inputs import decoding

    with Path(name).open("rb") as file:
        yield from decoding.lines(decoding.chunks(file, "utf-8"), name)


def text(argument: str) -> str:
    """The argument itself or, for -, all of stdin but its last line break."""
    return "\n".join(lines(STDIN)) if argument == STDIN else argument


def text_or_refusal(argument: str | None, batch: str | None) -> str:
    """The text of a command that takes either that or --batch."""
    if argument is None or batch is not None:
        raise UsageError('give either some text, in quotes, as in "i want to", or --batch FILE')
    return text(argument)
