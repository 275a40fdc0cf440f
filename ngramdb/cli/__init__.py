"""The command line. Commands only parse, call the Python API, and format."""

import sys


def main() -> None:
    try:  # even the imports are inside, so that Ctrl-C is quiet from the start
        from ngramdb.cli.process import run

        run()
    except KeyboardInterrupt:
        sys.exit(130)
