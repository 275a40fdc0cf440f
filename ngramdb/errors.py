"""Every expected failure. A message is one line that names the cause and the remedy."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager


class NgramdbError(Exception):
    """The job could not be done. The command line exits with 1."""


class UsageError(NgramdbError):
    """An option or argument is wrong. The command line exits with 2."""


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise UsageError(f"{name} cannot be {value!r}; choose one of {', '.join(choices)}")


def check_range(name: str, value: object, least: int, most: int) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not least <= value.__index__() <= most:
        raise UsageError(f"{name} cannot be {value!r}; give a whole number from {least} to {most:,}")


def check_str(name: str, value: object) -> None:
    if not isinstance(value, str):
        raise UsageError(f"{name} must be a str, not {type(value).__name__}")


def check_unicode(name: str, value: str) -> None:
    """For text that is to be stored or sent on, which bytes of another encoding would break."""
    check_str(name, value)
    try:
        value.encode()
    except UnicodeError:
        raise UsageError(f"{name} is not valid Unicode; give it as UTF-8") from None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise NgramdbError(
            f"this needs the '{extra}' extra ({error.name} is not installed); "
            f'in the ngramdb checkout, run: pip install ".[{extra}]"'
        ) from error
