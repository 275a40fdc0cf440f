"""Writing stored tokens out. The cache keeps no white space, so a `word` store's follows convention."""

from functools import lru_cache

from ngramdb.generation.traits import (
    AFTER_APOSTROPHE,
    BEFORE_APOSTROPHE,
    LEANS_LEFT,
    LEANS_RIGHT,
    LETTER,
    MARK,
    NUMBER,
    of_word,
)
from ngramdb.text.tokenisers import Tokeniser

_traits = lru_cache(1 << 15)(of_word)
#: The marks whose spacing depends on what is around them.
_AMBIGUOUS = frozenset("\"'_+#")


def spaced(forms: list[str], tokeniser: Tokeniser, *, is_quoted: bool = False) -> list[str]:
    """Each form, after the space that is due before it. `is_quoted` says that a `"` is open."""
    if not tokeniser.is_prose:
        return [tokeniser.joiner + form for form in forms]
    pieces, before = [], LEANS_RIGHT
    unclosed = {'"'} if is_quoted else set()
    for at, form in enumerate(forms):
        traits = _traits(form)
        if form in _AMBIGUOUS:
            traits |= _leaning(forms, at, before, unclosed)
        pieces.append(form if before & LEANS_RIGHT or traits & LEANS_LEFT else " " + form)
        before = traits
    return pieces


def _leaning(forms: list[str], at: int, before: int, unclosed: set[str]) -> int:
    form = forms[at]
    if form in "+#":  # C++, C#
        is_name = at and (forms[at - 1] == "+" or (len(forms[at - 1]) == 1 and before & LETTER))
        return LEANS_LEFT if is_name and not before & NUMBER else 0
    if form in unclosed:
        unclosed.remove(form)
        return LEANS_LEFT
    after = _traits(forms[at + 1]) if at + 1 < len(forms) else MARK | LEANS_LEFT
    if form != '"' and ((after & MARK and after & LEANS_LEFT) or before & (BEFORE_APOSTROPHE | NUMBER)):
        return LEANS_LEFT
    if form != "'" or not after & AFTER_APOSTROPHE:
        unclosed.add(form)
    return LEANS_RIGHT


def written(pieces: list[str], tokeniser: Tokeniser) -> str:
    return "".join(pieces).removeprefix(tokeniser.joiner)
