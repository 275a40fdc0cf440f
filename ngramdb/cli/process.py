"""Runs a command as a process: Ctrl-C, closed pipes, error messages and the exit status."""

import atexit
import gc
import io
import os
import signal
import sys

from ngramdb.cli import output
from ngramdb.errors import NgramdbError, UsageError

_discarded = io.StringIO()


def run() -> None:
    # Imports make many objects and no garbage, so collecting during them, or at exit, only costs time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    interruptible = signal.getsignal(signal.SIGINT) is not signal.SIG_IGN  # a background job ignores it
    if interruptible:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        _run_command()
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        if sys.stderr is _discarded:  # a library turned the interrupt into its own error, as DuckDB does
            raise KeyboardInterrupt from None
        if isinstance(error, ModuleNotFoundError):  # as in an install for model files alone
            error = NgramdbError(
                f"{error.name} is not installed; in the ngramdb checkout, run: pip install ."
            )
        if not isinstance(error, NgramdbError | OSError):
            raise
        print(f"error: {output.printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        if interruptible:
            signal.signal(signal.SIGINT, signal.SIG_DFL)


def _interrupt(*_: object) -> None:
    """The first Ctrl-C unwinds, so that working files are deleted. A second ends the process at once."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.stderr = _discarded  # threads, finalisers and loggers would each report being cut short
    raise KeyboardInterrupt


def _run_command() -> None:
    from ngramdb.cli.commands import application

    try:
        application(sys.argv[1] if len(sys.argv) > 1 else None)()
    finally:
        output.end_progress()
        sys.stdout.flush()
