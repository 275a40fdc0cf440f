"""Recognises private strings by their shape: addresses, handles, long numbers and keys.

The patterns are compiled on first use, as a query of plain words needs none of them.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

#: A local phone number has this many digits. Anything shorter is taken for an ordinary number.
LONG_NUMBER = 7
#: A mix of letters and digits that the corpus has this often is a name or a term, and no key.
COMMON = 10

_DASHES = "-\u2010\u2011\u2012\u2013\u2212"
_JOINING_MARKS = frozenset(f"+()/{_DASHES}\uff0b\uff08\uff09\uff0d")

_compiled = cache(re.compile)

_ADDRESS = r"""(?x)
    [\w+-] @ [\w-]+ \. [^\W\d] | \w\w @ [a-z]{3}                # jo@x.org, jo@gmail
  | (?<!\w) @ \w                                                # @jo_b
  | :// . | \b www \. .                                         # https://x.org, www.x.org
  | \w \. [a-z]{2,} (?::\d+)? (?: / [\w~?\#] | \? \w+ = )       # x.org/reset, x.org?id=1
  | \b \d{3} [-.] \d{3} [-.] [a-z]{4} \b                        # 314-555-help
"""
# Commas and colons end a number, which leaves amounts and times as short pieces.
_NUMBER = rf"\+?\d+(?:[{_DASHES}./_()]{{1,2}}\d+)*"
_GROUP = rf"[^\w$£€#@]*(\d+(?:[{_DASHES}./()]{{1,2}}\d+)*)[^\w%]*"
_LETTER_MEETS_DIGIT = r"[a-z](?=\d)|\d(?=[a-z])"
# A hashtag, a timestamp, or measures such as 4x6x12in and 10am-2pm.
_NO_KEY = r"#\w+|[\d-]+t[\d:.]+z|(?:\d+(?:[.:]\d+)?(?:x|by|to|[ap]m|ft|in|[cm]m|[hms])-?)+\d*[a-z]{0,2}"


def is_private(form: str, count: int) -> bool:
    """Whether a token, which the corpus has `count` times, is or holds a private string."""
    if form.isalpha():
        return False
    text = _plain(form)
    digits = _digits(text)
    if (digits >= 6 or "@" in text or "." in text or "/" in text) and _compiled(_ADDRESS).search(text):
        return True
    if digits >= LONG_NUMBER and any(map(_is_private_number, _compiled(_NUMBER).findall(text))):
        return True
    return digits > 0 and count < COMMON and _is_key(text)


def is_group(form: str) -> bool:
    """Whether a token can be part of a long number that is written in groups: `7946`, `(503)`, `555-1212`."""
    if form.isdecimal():
        return True
    text = "" if form.isalpha() else _plain(form)
    match = _compiled(_GROUP).fullmatch(text) if _digits(text) else None
    if not match:
        return False
    number = match[1]
    if _digits(number) >= LONG_NUMBER:
        return _is_private_number(number)
    return "." not in number and "/" not in number  # a decimal, a fraction or a date


def joins_groups(form: str) -> bool:
    """Whether a token is a mark that can stand before or between the groups of a long number."""
    return form in _JOINING_MARKS


def is_part_of_number(form: str) -> bool:
    return joins_groups(form) or is_group(form)


def most_digits(form: str) -> int:
    """What a part adds to a number's length. Parts that add up to under `LONG_NUMBER` make no long number."""
    return LONG_NUMBER if is_private(form, COMMON) else _digits(_plain(form))


def is_long_number(forms: Sequence[str]) -> bool:
    """Whether a run of groups and joining marks is a private number, such as `+ 44 20 7946 0958`."""
    if not all(map(is_part_of_number, forms)):
        return False
    return any(is_private(form, COMMON) for form in forms) or _is_private_number(_plain(" ".join(forms)))


def _plain(text: str) -> str:
    """Text in lower case, with ASCII for full-width characters and for the digits of any script."""
    if not text.isascii():
        text = "".join(str(unicodedata.decimal(each, each)) for each in unicodedata.normalize("NFKC", text))
    return text.lower()


def _digits(text: str) -> int:
    digits = 0
    for char in text:
        digits += char.isdecimal()
    return digits


def _is_private_number(number: str) -> bool:
    """Whether digits, with any separators, are many and read as nothing ordinary."""
    if _digits(number) < LONG_NUMBER or _is_amount(number.lstrip("+( ").rstrip(").,;:!? ")):
        return False
    groups = _compiled(r"\d+").findall(number)
    if "+" in number.partition(groups[0])[0] or max(map(len, groups)) >= LONG_NUMBER:
        return True
    return not (_is_date(groups) or _is_range(number, groups) or _is_series(groups))


def _is_amount(number: str) -> bool:
    if _compiled(r"\d{3}\.(?:\d{4}|\d{7})").fullmatch(number):  # a phone number, more often than a decimal
        return False
    amount = r"""(?x)
        [1-9] \d{0,2} 0{4,}                         # 25000000
      | \d{1,7} \. \d+                              # 3.1415926
      | [1-9] \d? (?:[. ]\d{3}){2}                  # 1 234 567, where 612 345 678 is a phone number
      | \d{1,3} (?:[. ]\d{3})+ [. ]000              # 250.000.000
    """
    return bool(_compiled(amount).fullmatch(number))


def _is_date(groups: list[str]) -> bool:
    """Years, with at most a day and a month or one small number beside them."""
    others = [group for group in groups if not _compiled(r"(?:1[5-9]|20)\d\d").fullmatch(group)]
    if len(groups) == 2 and _compiled(r"[2-9]\d\d").fullmatch(groups[0]):  # 555-2012
        return False
    return sum(map(len, others)) <= 4 and all(len(group) <= 3 for group in others)


def _is_range(number: str, groups: list[str]) -> bool:
    """From one year, round number, price or date to another: `1066-1087`, `1500-3000`, `12/17-12/25`."""
    if len(groups) == 2:
        low, high = map(int, groups)
        is_round = low >= 1000 and low % 50 == high % 50 == 0 and high <= 10 * low  # 300-2100 is a phone
        return groups[0][0] != "0" and low < high and (is_round or 1000 <= low < high <= 2100)
    ends = _compiled(f"[{_DASHES}]").split(number)
    return len(ends) == 2 and all(
        _compiled("[./]").search(end) and not _is_private_number(end) for end in ends
    )


def _is_series(groups: list[str]) -> bool:
    """Counting or scores: `10 20 30 40`, `6-4 6-3 7-5 6-2`."""
    steps = {abs(int(after) - int(before)) for before, after in pairwise(groups)}
    is_counting = len(groups) > 2 and len(steps) == 1 and steps <= {1, 2, 5, 10, 100}
    return is_counting or sum(len(group) == 1 for group in groups) > len(groups) / 2


def _is_key(text: str) -> bool:
    """Whether letters and digits mix more than in a name such as `rtx4090ti`."""
    pieces = _compiled(r"[a-z\d]+").findall(text)
    mixed = [piece for piece in pieces if not piece.isalpha() and not piece.isdecimal()]
    if sum(map(len, pieces)) < 8 or _compiled(_NO_KEY).fullmatch(text):
        return False
    return len(_compiled(_LETTER_MEETS_DIGIT).findall(text)) >= 3 or any(
        len(piece) >= 16 or (len(piece) >= 8 and _compiled(r"[a-z]\d{5}").search(piece)) for piece in mixed
    )
