"""The command that runs the HTTP service."""

import sys
from typing import Annotated

from ngramdb.cli import output
from ngramdb.cli.options import Filter, Semantic, SemanticModel, StorePath, open_store, setting


def serve(
    host: Annotated[str, setting("host", "The address to listen on. Default: 127.0.0.1.", "ADDRESS")] = (
        "127.0.0.1"
    ),
    port: Annotated[int, setting("port", "Default: 8000. With 0, any free port.", "PORT")] = 8000,
    workers: Annotated[int, setting("workers", "Processes, which share one index. Default: 1.", "N")] = 1,
    token: Annotated[
        str | None, setting("token", "What callers send to teach, erase and see learned text.", "SECRET")
    ] = None,
    allow_origin: Annotated[
        list[str] | None, setting("allow-origin", "A site whose pages may call. Repeat for more.", "URL")
    ] = None,
    allow_host: Annotated[
        list[str] | None, setting("allow-host", "A name that the service goes by. Repeat for more.", "NAME")
    ] = None,
    filter: Filter = None,
    semantic: Semantic = False,
    semantic_model: SemanticModel = None,
    store: StorePath = None,
) -> None:
    """Serve predictions over HTTP, with a page to type in.

    Example: ngramdb serve --port 8000
    """
    from ngramdb.service import server
    from ngramdb.service.settings import Settings

    with open_store(store) as opened:
        settings = Settings(
            opened.path,
            opened.config,
            host=host,
            port=port,
            workers=workers,
            filter=filter,
            semantic=semantic and (semantic_model or True),
            token=token,
            origins=tuple(origin.lower().removesuffix("/") for origin in allow_origin or ()),
            hosts=tuple(name.lower() for name in allow_host or ()),
        )
        opened.predictor()  # a missing index is rebuilt here, with a progress bar
    output.end_progress()

    def announce(address: str) -> None:
        print(f"Serving {output.printable(opened.path.name)} at {address} (Ctrl-C stops it)", file=sys.stderr)
        if not settings.private and not token:
            print("Others can reach it, so learning is off. To allow it, set NGRAMDB_TOKEN.", file=sys.stderr)

    server.serve(settings, announce)
