"""The command that runs the HTTP service."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated

import typer

from ngramdb.cli import output
from ngramdb.cli.options import Filter, Mix, Semantic, SemanticModel, StorePath, open_store, setting
from ngramdb.service.settings import HOST, PORT, WORKERS, ServiceSettings


def serve(
    host: Annotated[str, setting(HOST.key, HOST.description, HOST.metavar)] = HOST.default,
    port: Annotated[int, setting(PORT.key, PORT.description, PORT.metavar)] = PORT.default,
    workers: Annotated[int, setting(WORKERS.key, WORKERS.description, WORKERS.metavar)] = WORKERS.default,
    token: Annotated[
        str | None, setting("token", "A token of your own. Default: a new one at each launch.", "SECRET")
    ] = None,
    no_token: Annotated[bool, typer.Option("--no-token", help="Trust every caller. Loopback only.")] = False,
    public_entries: Annotated[
        bool, typer.Option("--public-entries", help="Let any caller complete whole entries.")
    ] = False,
    allow_origin: Annotated[
        list[str] | None, setting("allow-origin", "A site whose pages may call. Repeat for more.", "URL")
    ] = None,
    allow_host: Annotated[
        list[str] | None, setting("allow-host", "A name that the service goes by. Repeat for more.", "NAME")
    ] = None,
    filter: Filter = None,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    mix: Mix = None,
    store: StorePath = None,
) -> None:
    """Serve predictions over HTTP, with a page to type in.

    Example: ngramdb serve --port 8000
    """
    from ngramdb.service import server
    from ngramdb.service.token_file import launch_token

    with open_store(store, mix=mix) as opened:
        settings = ServiceSettings(
            opened.path,
            opened.config,
            host=host,
            port=port,
            workers=workers,
            filter=filter,
            semantic=semantic and (semantic_model or True),
            token=token,
            no_token=no_token,
            public_entries=public_entries,
            origins=tuple(origin.lower().removesuffix("/") for origin in allow_origin or ()),
            hosts=tuple(name.lower() for name in allow_host or ()),
        )
        opened.predictor()  # a missing index is rebuilt here, with a progress bar
    output.end_progress()

    def announce(address: str) -> None:
        lines = [f"Serving {opened.path.name} at {address} (Ctrl-C stops it)"]
        if makes_token:
            lines.append(f"To search and to use learned text, open {address}/#token={settings.token}")
            if token_path:
                lines.append(f"Programs can read that token from {token_path}")
        print("\n".join(map(output.printable, lines)), file=sys.stderr)

    with ExitStack() as stack:
        if makes_token := not (token or no_token):
            made, token_path = stack.enter_context(launch_token(opened.files))
            settings = replace(settings, token=made)
        server.serve(settings, announce)
