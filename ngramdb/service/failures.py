"""Refusals, and a log that never holds typed text."""

import logging
import traceback

log = logging.getLogger("ngramdb.service")


class Refusal(Exception):
    """A request that gets `{"detail": message}` with this status."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


def fault(error: BaseException) -> Refusal:
    """Log where a bug struck. The exception's own message is left out, since it may quote the text."""
    log.error("%s at\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)).rstrip())
    return Refusal(500, "ngramdb met a fault of its own; the service's log says where")


def needs_token(what: str) -> Refusal:
    remedy = "open the link that serve printed, or send Authorization: Bearer TOKEN"
    return Refusal(401, f"{what} needs the service's token; {remedy}")
