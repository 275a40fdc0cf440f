"""What `serve` was told, checked once and handed to each of its processes."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from pathlib import Path

from ngramdb.config import FILTERS, Config
from ngramdb.errors import UsageError, check_choice, check_range

MAX_WORKERS = 64

_NAME = r"(?:[a-z0-9_.-]+|\[[0-9a-f:.]+\])"


@dataclass(frozen=True)
class Settings:
    store: Path
    config: Config = field(default_factory=Config)
    host: str = "127.0.0.1"
    port: int = 8000
    workers: int = 1
    filter: str | None = None
    semantic: bool | str = False
    token: str | None = field(default=None, repr=False)
    origins: tuple[str, ...] = ()
    hosts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_range("port", self.port, 0, 65535)
        check_range("workers", self.workers, 1, MAX_WORKERS)
        if self.filter is not None:
            check_choice("filter", self.filter, FILTERS)
        if self.token is not None and not re.fullmatch(r"[!-~]+", self.token):
            raise UsageError("the token must be ASCII, without spaces; make one with: openssl rand -hex 16")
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
    def private(self) -> bool:
        """Whether only this machine can call. A further host name means that a proxy lets others in."""
        return is_loopback(self.host) and not self.hosts


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
