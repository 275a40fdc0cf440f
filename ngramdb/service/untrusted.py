"""What a caller without the token does not get."""

import re
from collections.abc import Callable
from itertools import groupby
from typing import Any

from ngramdb.options import FILTERS, MAX_ORDER
from ngramdb.service.failures import needs_token
from ngramdb.service.schema import PublicInfo
from ngramdb.text import private
from ngramdb.text.tokenisers import WORD

#: Enough groups of two digits to make a long number.
_MAX_GROUPS = 4
#: Every private string has one of these, if it is in ASCII.
_PRIVATE_SIGN = re.compile(r"[\d@/]|\.\w")
#: Stands for the text that is left out. It is a noncharacter, so no corpus has a context with it.
_UNKNOWN = "\U0010ffff"


def restrict(options: dict[str, Any], level: str) -> None:
    """Leave learned text out of a request, and refuse a filter that is weaker than the service's `level`."""
    if options.get("profile") is not None:
        raise needs_token("a profile")
    if "personal" in options:
        options["personal"] = False
    asked = options.get("filter")
    if asked and FILTERS.index(asked) > FILTERS.index(level):  # the strictest is first
        raise needs_token(f"a filter weaker than {level}")


def public_context(text: str, unfinished: Callable[[str], str]) -> str:
    """The text without all that leads up to its last private string, and without that string.

    As context, a guess would be confirmed by its counts. So would a long number, a few groups at a time, and
    therefore any two groups in a row count as private. `unfinished` gives the end of a text that must stay.
    """
    if text.isascii() and not _PRIVATE_SIGN.search(text):
        return text
    end, group_end = len(text), 0  # `group_end` is set while the last token looked at is a group of digits
    for piece in reversed(text.rsplit(None, MAX_ORDER + 1)[-MAX_ORDER - 1 :]):  # no context reaches further
        end = text.rindex(piece, 0, end) + len(piece)
        forms = [piece] if piece.isalpha() else WORD.split(piece)
        cut = (
            end if _holds_private([piece]) or any(private.is_private(form, count=0) for form in forms) else 0
        )
        for form in reversed(forms):
            if private.is_group(form):
                cut, group_end = max(cut, group_end), end
            elif not private.joins_groups(form):
                group_end = 0
        if cut:
            return f"{_UNKNOWN} {text[min(cut, len(text) - len(unfinished(text))) :]}"
        end -= len(piece)
    return text


def check_public(text: str, level: str) -> None:
    """Refuse to look up a private string, since the answer would tell whether the corpus holds it."""
    if level != "off" and (_holds_private(text.split()) or _holds_private(WORD.split(text))):
        raise needs_token("a text with an address, a handle, a key or a long number")


def _holds_private(forms: list[str]) -> bool:
    """Judges by shape alone. Each part of a run of numbers is judged too, so that padding hides none."""
    if any(private.is_private(form, count=0) for form in forms):
        return True
    unjoined = (form for form in forms if not private.joins_groups(form))
    runs = [list(run) for is_number, run in groupby(unjoined, private.is_group) if is_number]
    return any(
        private.is_long_number(run[start : start + size])
        for run in runs
        for size in {*range(2, _MAX_GROUPS + 1), len(run)}
        for start in range(len(run) - size + 1)
    )


def public_info(facts: dict[str, Any]) -> dict[str, Any]:
    """Only the fields that are listed as public, so that one added to `info` is private until it is."""
    return PublicInfo.model_validate(facts).model_dump()
