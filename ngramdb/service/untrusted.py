"""What a caller without the token does not get."""

from itertools import groupby
from typing import Any

from ngramdb.options import FILTERS
from ngramdb.service.failures import needs_token
from ngramdb.service.schema import PublicInfo
from ngramdb.text import private
from ngramdb.text.tokenisers import WORD

#: Enough groups of two digits to make a long number.
_MAX_GROUPS = 4


def restrict(options: dict[str, Any], level: str) -> None:
    """Leave learned text out of a request, and refuse a filter that is weaker than the service's `level`."""
    if "personal" in options:
        options["personal"] = False
    asked = options.get("filter")
    if asked and FILTERS.index(asked) > FILTERS.index(level):  # the strictest is first
        raise needs_token(f"a filter weaker than {level}")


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
