"""What `serve` was told, checked once and handed to each of its processes."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path

from ngramdb.config import Config
from ngramdb.errors import UsageError
from ngramdb.options import FILTER, Option

HOST = Option("host", str, "ADDRESS", "The address to listen on.", default="127.0.0.1")
PORT = Option("port", int, "PORT", "The port to listen on, or 0 for any free one.", default=8000, most=65535)
WORKERS = Option("workers", int, "N", "Processes, which share one index.", default=1, least=1, most=64)

#: Bytes in a request's body, and in its headers.
MAX_BODY = 1_000_000
MAX_QUERY_FIELDS = 100
#: How long a caller may take over a request's headers, and again over its body.
READ_SECONDS = 10
#: How long requests under way may take once the service is told to stop.
GRACE_SECONDS = 5
#: With several workers, each keeps its metrics in the folder that this variable names.
METRICS_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_NAME = r"(?:[a-z0-9_.-]+|\[[0-9a-f:.]+\])"


@dataclass(frozen=True)
class ServiceSettings:
    store: Path
    config: Config = field(default_factory=Config)
    host: str = HOST.default
    port: int = PORT.default
    workers: int = WORKERS.default
    filter: str | None = None
    semantic: bool | str = False
    token: str | None = field(default=None, repr=False)
    no_token: bool = False
    public_entries: bool = False
    origins: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        HOST.check(self.host)
        PORT.check(self.port)
        WORKERS.check(self.workers)
        if self.filter is not None:
            FILTER.check(self.filter)
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise UsageError("the token must be ASCII, without spaces; make one with: openssl rand -hex 16")
        if self.no_token and self.token:
            raise UsageError("--no-token cannot go with --token or NGRAMDB_TOKEN; leave out one of the two")
        if self.no_token and not self.is_local:
            raise UsageError(
                "--no-token would trust other machines; leave out either it, or --host and --allow-host"
            )
        for origin in self.origins:
            if not re.fullmatch(rf"[a-z][a-z0-9+.-]*://{_NAME}(?::\d+)?", origin):
                raise UsageError(
                    f"allow-origin cannot be {origin!r}; name one site, as in https://example.org"
                )
        for host in self.hosts:
            if not re.fullmatch(_NAME, host):
                raise UsageError(
                    f"allow-host cannot be {host!r}; give a name with no port, as in example.org"
                )

    @property
    def is_local(self) -> bool:
        """Whether only this machine can call. A further host name means that a proxy lets others in."""
        return is_loopback(self.host) and not self.hosts


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
