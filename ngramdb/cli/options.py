"""Options that several commands share. Values are checked by the Python API, for every door alike."""

from typing import Annotated, Any

import typer

from ngramdb.cli.output import progress
from ngramdb.config import Config
from ngramdb.store import Store


def setting(name: str, help: str, metavar: str) -> Any:
    """An option that NGRAMDB_<NAME> and `ngramdb.toml` can also give."""
    variable = f"NGRAMDB_{name.upper().replace('-', '_')}"
    return typer.Option(
        f"--{name}", help=help, metavar=metavar, envvar=variable, show_envvar=False, show_default=False
    )


StorePath = Annotated[str | None, setting("store", "The store. Default: ./ngrams.duckdb.", "PATH")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
K = Annotated[int, typer.Option("-k", "--k", help="How many words.")]
Method = Annotated[
    str, typer.Option("--method", metavar="NAME", help="kneser-ney, mle, stupid-backoff or additive.")
]
Filter = Annotated[
    str | None, setting("filter", "Words never offered: strict (the default), slurs or off.", "LEVEL")
]
Memory = Annotated[
    str | None, setting("memory", "The most to use, such as 1GB. Default: follows the machine.", "SIZE")
]
Field = Annotated[
    str | None, setting("field", "The text's column in JSON Lines, CSV, TSV or Parquet.", "NAME")
]
Encoding = Annotated[
    str | None, setting("encoding", "Such as utf-16 or windows-1252. Default: utf-8.", "NAME")
]
Exclude = Annotated[
    list[str] | None,
    typer.Option(metavar="GLOB", help="Files to leave out, such as '*.png'. Repeat for more."),
]
Unit = Annotated[
    str | None, setting("unit", "What a record is: auto (the default), line or paragraph.", "UNIT")
]


Semantic = Annotated[bool, typer.Option("--semantic", help="Also use the meaning of the whole text.")]
SemanticModel = Annotated[str | None, setting("semantic-model", "A causal model's name or folder.", "MODEL")]


def open_store(path: str | None, semantic: bool = False, model: str | None = None) -> Store:
    config = Config.load()
    return Store(path or config.store, config, progress, semantic=semantic and (model or True))
