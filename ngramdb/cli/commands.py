"""The list of commands."""

from collections.abc import Callable
from importlib import import_module

import typer

#: A panel of the help, a module, and its commands. `type` is the function `type_`.
_COMMANDS = (
    ("Build", "building", ("demo", "init", "ingest", "remove")),
    ("Suggest", "suggesting", ("predict", "complete", "type")),
    ("Suggest", "generating", ("generate",)),
    ("Suggest", "serving", ("serve",)),
    ("Teach", "teaching", ("learn", "learned", "forget", "block", "allow")),
    ("Teach", "refitting", ("refit",)),
    ("Study", "querying", ("info", "sql")),
    ("Study", "searching", ("search", "top", "overlap")),
    ("Study", "measuring", ("score", "evaluate", "study")),
    ("Study", "exporting", ("export",)),
)


def application(only: str | None = None) -> typer.Typer:
    """All the commands, or `only` one, which starts sooner."""
    app = typer.Typer(
        name="ngramdb",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        callback=_options,
    )
    wanted = only if any(only in names for _, _, names in _COMMANDS) else None
    for panel, module, names in _COMMANDS:
        for name in names:
            if wanted in (None, name):
                functions = vars(import_module(f"ngramdb.cli.{module}"))
                command: Callable[..., None] = functions.get(f"{name}_") or functions[name]
                app.command(name, rich_help_panel=panel)(command)
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"ngramdb {version('ngramdb')}")
        raise typer.Exit


def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Count raw text into DuckDB n-gram tables, and predict the next word from them."""
