"""Who may ask, and who is trusted with learned text."""

import re
import socket
from collections.abc import Mapping
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address

from ngramdb.service.failures import Refusal
from ngramdb.service.settings import ServiceSettings, is_loopback

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::\d{1,5})?")


class Access:
    def __init__(self, settings: ServiceSettings) -> None:
        self._is_local, self._trusts_all = settings.is_local, settings.no_token
        self._token = settings.token.encode() if settings.token else None
        self._origins = {origin.encode() for origin in settings.origins}
        self._names = {settings.host.lower(), *(host.strip("[]") for host in settings.hosts)}
        if not self._is_local:
            self._names.add(socket.gethostname().lower())
        self._is_ours = lru_cache(64)(self._names_this_service)

    def check(self, path: str, headers: Mapping[bytes, bytes]) -> bool:
        """Whether the caller is trusted. Raises a Refusal when it may not ask at all."""
        host = headers.get(b"host", b"")
        if not self._is_ours(host):
            raise Refusal(403, "this service does not go by that Host; name it with: serve --allow-host NAME")
        # The page's own files hold no data, and other sites load the suggestion bar from among them.
        if self._is_foreign(host, headers) and path != "/" and not path.startswith("/static/"):
            raise Refusal(
                403, "other sites may not call this service; name one with: serve --allow-origin URL"
            )
        return self._is_trusted(headers.get(b"authorization", b""))

    def _names_this_service(self, host: bytes) -> bool:
        """Another site can point its own name at this machine (DNS rebinding), but not an address."""
        match = _HOST.fullmatch(host.decode("latin-1").lower())
        if not match:
            return False
        name = match[1] or match[2]
        try:
            return name in self._names or is_loopback(name) or bool(not self._is_local and ip_address(name))
        except ValueError:
            return False

    def _is_foreign(self, host: bytes, headers: Mapping[bytes, bytes]) -> bool:
        origin = headers.get(b"origin")
        if origin is None:  # as for an image or a script, which still says where it was asked from
            return headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
        return origin not in self._origins and origin not in (b"http://" + host, b"https://" + host)

    def _is_trusted(self, authorization: bytes) -> bool:
        if self._token is None:
            return self._trusts_all
        scheme, _, given = authorization.partition(b" ")
        if scheme.lower() != b"bearer":
            return False
        if not compare_digest(given.strip(), self._token):
            raise Refusal(401, "that is not this service's token; use the one from serve's latest launch")
        return True
