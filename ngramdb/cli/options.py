"""Turns the declared options into flags."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from ngramdb import options
from ngramdb.cli.output import progress
from ngramdb.config import Config
from ngramdb.errors import UsageError
from ngramdb.options import Option
from ngramdb.store import Store

Command = Callable[..., None]


def flag(option: Option) -> Any:
    names = [f"--{option.key}"]
    if option.type is bool:
        negation = f"/--no-{option.key}" if option.default or option.setting else ""
        return typer.Option(names[0] + negation, help=option.description, show_default=False)
    if len(option.key) == 1:
        names.insert(0, f"-{option.key}")
    parser = option.parse if option.type in (int, float) else None
    return typer.Option(*names, help=option.description, metavar=option.metavar, parser=parser)


def options_of(method: Callable[..., Any]) -> Callable[[Command], Command]:
    """Give a command a flag for each option of its twin method. Those that are used reach its `**given`."""

    def add_flags(command: Command) -> Command:
        @wraps(command)
        def run(**arguments: Any) -> None:
            command(**{name: value for name, value in arguments.items() if value is not None})

        own = inspect.signature(command).parameters
        before = [each for each in own.values() if each.kind is each.POSITIONAL_OR_KEYWORD]
        flags = [_parameter(option) for option in options.of(method) if option.name not in own]
        after = [each for each in own.values() if each.kind is each.KEYWORD_ONLY]
        vars(run)["__signature__"] = inspect.Signature([*before, *flags, *after])
        return run

    return add_flags


def _parameter(option: Option) -> inspect.Parameter:
    repeats = option.many and option.type not in (int, float)
    kind = bool if option.type is bool else list[str] if repeats else str
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, flag(option)]
    )


def setting(name: str, help: str, metavar: str) -> Any:
    """An option of a command that has no twin method. NGRAMDB_<NAME> can give it too."""
    variable = f"NGRAMDB_{name.upper().replace('-', '_')}"
    return typer.Option(
        f"--{name}", help=help, metavar=metavar, envvar=variable, show_envvar=False, show_default=False
    )


Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Csv = Annotated[bool, typer.Option("--csv", help="Print CSV.")]
StorePath = Annotated[str | None, flag(options.STORE)]
Mix = Annotated[list[str] | None, flag(options.MIX)]
Filter = Annotated[str | None, flag(options.FILTER)]
Semantic = Annotated[bool, flag(options.SEMANTIC)]
SemanticModel = Annotated[str | None, flag(options.SEMANTIC_MODEL)]


def check_one_format(csv: bool, json: bool) -> None:
    if csv and json:
        raise UsageError("choose one of --csv and --json")


def open_store(
    path: str | None, semantic: bool = False, model: str | None = None, mix: list[str] | None = None
) -> Store:
    """As `ngramdb.open`, but the store need not exist yet."""
    config = Config.load(path, mix=mix)
    return Store(config.get(options.STORE), config, progress, semantic=semantic and (model or True))
