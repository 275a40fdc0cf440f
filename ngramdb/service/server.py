"""Runs the service on uvicorn, in one process or several."""

import os
import signal
import socket
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from ngramdb.errors import NgramdbError
from ngramdb.service.app import create_app
from ngramdb.service.engine import Engine
from ngramdb.service.metrics import SHARED_FOLDER
from ngramdb.service.protocol import Protocol
from ngramdb.service.settings import Settings

#: How long requests under way may take once the service is told to stop.
GRACE_SECONDS = 5

_UVICORN: dict[str, Any] = {
    "access_log": False,  # a query string holds typed text
    "log_level": "warning",
    "proxy_headers": False,
    "server_header": False,
    "http": Protocol,
    "ws": "none",
    "lifespan": "on",
    "timeout_graceful_shutdown": GRACE_SECONDS,
}


def serve(settings: Settings, announce: Callable[[str], None]) -> None:
    """Serve until SIGINT or SIGTERM. `announce` gets the service's address once it is ready."""
    # uvicorn passes the signal on after its shutdown. This makes either of them an ordinary return.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with _listen(settings) as listener, suppress(KeyboardInterrupt):
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        address = f"http://{host}:{listener.getsockname()[1]}"
        if settings.workers == 1:
            config = uvicorn.Config(create_app(settings), **_UVICORN)
            announce(address)
            uvicorn.Server(config).run([listener])
            return
        trial = Engine(settings)  # so that a wrong setting is reported once, and not by each worker
        trial.start()
        trial.close()
        with tempfile.TemporaryDirectory(prefix="ngramdb-metrics-") as folder:
            os.environ[SHARED_FOLDER] = folder
            factory = partial(create_app, settings)
            config = uvicorn.Config(factory, factory=True, workers=settings.workers, **_UVICORN)
            supervisor = Multiprocess(config, sockets=[listener])
            announce(address)
            supervisor.run()


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise NgramdbError(
            f"cannot listen on {settings.host} port {settings.port} ({cause}); change --port or --host"
        ) from error
