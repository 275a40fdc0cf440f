"""Runs the service on Granian: this process supervises, and one or more others answer."""

import multiprocessing
import os
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from ngramdb.errors import NgramdbError
from ngramdb.service.settings import GRACE_SECONDS, MAX_BODY, METRICS_FOLDER, READ_SECONDS, ServiceSettings
from ngramdb.service.worker import exit_with_parent

if TYPE_CHECKING:
    from starlette.types import ASGIApp

_LOG_TO_STDERR = {
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "loggers": {"_granian": {"handlers": ["stderr"], "propagate": False}},
}


def serve(settings: ServiceSettings, announce: Callable[[str], None]) -> None:
    """Serve until SIGINT or SIGTERM. `announce` gets the service's address once it answers."""
    reports, report = multiprocessing.Pipe(duplex=False)
    failures: list[NgramdbError] = []

    def await_launch(address: str, port: int) -> None:
        for _ in range(settings.workers):
            try:
                failure = reports.recv()
            except EOFError:  # the service was stopped while it launched
                return
            if failure:
                failures.append(failure)
                os.kill(os.getpid(), signal.SIGTERM)
                return
        while not _is_listening(address, port):
            time.sleep(0.005)
        announce(
            f"http://[{settings.host}]:{port}" if ":" in settings.host else f"http://{settings.host}:{port}"
        )

    with _reserve_port(settings) as (address, port), _share_metrics(settings):
        server = Granian(
            "ngramdb",
            address,
            port,
            interface=Interfaces.ASGI,
            workers=settings.workers,
            http=HTTPModes.http1,  # in HTTP/2, one connection could hold hundreds of requests
            http1_settings=HTTP1Settings(header_read_timeout=READ_SECONDS * 1000, max_buffer_size=MAX_BODY),
            websockets=False,
            log_level=LogLevels.error,
            log_dictconfig=_LOG_TO_STDERR,
            respawn_failed_workers=True,
            workers_kill_timeout=GRACE_SECONDS + 2,
        )
        threading.Thread(target=await_launch, args=(address, port), daemon=True).start()
        server.serve(target_loader=partial(_load_app, settings, report), wrap_loader=False)
    if failures:
        raise failures[0]


def _load_app(settings: ServiceSettings, report: Connection) -> "ASGIApp":
    """Runs in each answering process. A failure goes to the supervisor, which reports it once."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # until Granian handles it, the supervisor does
    exit_with_parent()
    from ngramdb.service.app import create_app

    try:
        app = create_app(settings)
    except NgramdbError as error:
        report.send(error)
        time.sleep(GRACE_SECONDS)  # the supervisor stops this process; an exit would count as a crash
        raise SystemExit(1) from None
    report.send(None)
    return app


@contextmanager
def _reserve_port(settings: ServiceSettings) -> Iterator[tuple[str, int]]:
    """Yields the IP address and the port, which stays bound.

    Granian's processes share a port by SO_REUSEPORT. Left to that, a second service would share it too,
    and with port 0 each process would get a different one.
    """
    with socket.socket(socket.AF_INET6 if ":" in settings.host else socket.AF_INET) as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # past the last run's closed connections
        try:
            holder.bind((settings.host, settings.port))
        except (OSError, TypeError) as error:
            cause = getattr(error, "strerror", error)
            raise NgramdbError(
                f"cannot listen on {settings.host} port {settings.port} ({cause}); change --port or --host"
            ) from error
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 0)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        yield holder.getsockname()[:2]


def _is_listening(address: str, port: int) -> bool:
    try:
        socket.create_connection((address, port), 1).close()
    except ConnectionRefusedError:
        return False
    except OSError:  # a firewall hides the answer
        pass
    return True


@contextmanager
def _share_metrics(settings: ServiceSettings) -> Iterator[None]:
    if settings.workers == 1:
        yield
        return
    with tempfile.TemporaryDirectory(prefix="ngramdb-metrics-") as folder:
        os.environ[METRICS_FOLDER] = folder
        yield
