"""Prints docs/cli.md from the commands themselves. `make docs` runs it."""

import inspect

import typer

from ngramdb import options
from ngramdb.cli.commands import application

HEAD = """\
# Command reference

Generated from the commands by `make docs`. Options follow the command. A setting comes from its flag,
else its variable, else `ngramdb.toml`, else the store, else its default. Results go to stdout, and
progress and errors to stderr. The exit status is 0 when done, 1 on failure, 2 for wrong usage, and 130
after Ctrl-C. [Python reads the same settings](python.md#settings).
"""


def reference():
    lines = [HEAD]
    for name, command in typer.main.get_command(application()).commands.items():
        text, _, example = inspect.cleandoc(command.help).partition("Example:")
        lines += [f"## {name}\n", text.strip() + "\n"]
        if example:
            lines.append(f"```console\n{example.strip()}\n```\n")
        if command.params:
            lines += ["| Argument or option | Meaning | Variable |", "|---|---|---|"]
            lines += [*(_row(name, each) for each in command.params), ""]
    return "\n".join(lines)


def _row(command, parameter):
    if parameter.param_type_name == "argument":
        usage = parameter.metavar or parameter.name.upper()
    else:
        usage = ", ".join([parameter.opts[0], *parameter.secondary_opts]) + (
            "" if parameter.is_flag else f" {parameter.metavar or parameter.name.upper()}"
        )
    meaning = parameter.help or ""
    if parameter.default not in (None, "") and parameter.default is not False and "Default" not in meaning:
        meaning += f" Default: {parameter.default}."
    declared = options.find(command, parameter.name)
    variable = parameter.envvar or (declared and declared.variable)
    variable = f"`{variable}`" if variable else ""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in (f"`{usage}`", meaning, variable)) + " |"


if __name__ == "__main__":
    print(reference(), end="")
