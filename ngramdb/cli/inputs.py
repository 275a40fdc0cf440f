"""Text that a command reads from a file or from stdin."""

from collections.abc import Iterator

from ngramdb.errors import NgramdbError

STDIN = "-"


def lines(name: str) -> Iterator[str]:
    """Each line as it arrives, without its line break."""
    shown = "stdin" if name == STDIN else name
    try:
        with open(0 if name == STDIN else name, encoding="utf-8-sig", closefd=name != STDIN) as file:
            for line in file:
                yield line.removesuffix("\n")
    except OSError as error:
        raise NgramdbError(f"cannot read {shown} ({error.strerror}); check the path") from error
    except UnicodeError as error:
        raise NgramdbError(f"{shown} is not UTF-8 text; save it as UTF-8") from error


def text(argument: str) -> str:
    """The argument itself or, for -, all of stdin but its last line break."""
    return "\n".join(lines(STDIN)) if argument == STDIN else argument
