"""How a picked suggestion goes into a text, for the suggestion bar and the terminal prompt alike.

A pick replaces the word at the caret and nothing else. The text then reads as if that word had been typed,
and a space is due after it. The next key settles that: a mark that closes a word does without it.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Protocol, TypeVar

from ngramdb.text import prose
from ngramdb.text.tokenisers import MAX_TOKEN, Tokeniser

_QUOTES = "\"'“”„‘’«»‹›"
#: These follow a word with no space between. So does `"`, while a quotation is open.
_CLOSERS = " \t\n.,;:!?…)]}'’”»›%-‐–—/،؛؟।。、，；：！？）」』"
#: A word follows these with no space between. So it does any opening bracket, dash or currency sign.
_OPENERS = "/\\¿¡@#"
#: The further parts of a compound or a contraction: `-owned`, `'s`.
_JOINED_PARTS = re.compile(r"(?:['’-]\w+)+")


class Offer(Protocol):
    word: str
    replaces: str


Offered = TypeVar("Offered", bound=Offer)


@dataclass(frozen=True, slots=True)
class Caret:
    """A place in a text, and how the user came to it."""

    before: str
    after: str = ""
    #: How many of the characters before it were typed since the caret was put there.
    typed: int = 0
    #: Whether a pick came last, so that the word before the caret is finished.
    picked: bool = False


@dataclass(frozen=True, slots=True)
class Edit:
    #: What goes, on each side of the caret.
    before: str
    after: str
    #: What takes its place.
    insert: str
    #: What follows that until the next key: a space, or nothing.
    space: str
    #: The keys that follow the word directly. Any other gets a space first. None if no space is ever due.
    closers: str | None

    def space_before(self, key: str) -> str:
        """What stands between the picked word and the key that is typed next."""
        return "" if self.closers is None or key in self.closers else " "


def edits(
    caret: Caret, complete: Callable[[str], Sequence[Offered]], k: int, tokeniser: Tokeniser
) -> list[tuple[Offered, Edit]]:
    """The suggestions at a caret, each with its edit. `complete` gives the best `k` at the end of a text."""
    is_finished = caret.picked and not caret.before[-1:].isspace()
    rest = "" if is_finished else _rest_of_word(caret, tokeniser)
    found = [
        (each, _edit(caret, each.word, each.replaces.removesuffix(rest), rest, tokeniser))
        for each in complete(caret.before + (tokeniser.joiner if is_finished else rest))
    ]
    if rest and len(found) < k:  # the part before the caret may be all that is right
        words = {each.word for each, _ in found}
        others = [each for each in complete(caret.before) if each.word not in words][: k - len(found)]
        found += [(each, _edit(caret, each.word, each.replaces, rest, tokeniser)) for each in others]
    return found


def _rest_of_word(caret: Caret, tokeniser: Tokeniser) -> str:
    """The part of the caret's word that lies after it. A word that the user types in front of is not that."""

    def continues(char: str) -> bool:
        if not tokeniser.is_prose:
            return not char.isspace()
        return unicodedata.category(char)[0] in "LNM" and not prose.is_unspaced(char)

    def is_one_token(before: str) -> bool:
        return tokeniser.split(before[-MAX_TOKEN:] + rest)[-1:] != tokeniser.split(rest)[-1:]

    rest = "".join(takewhile(continues, caret.after[:MAX_TOKEN]))
    typed_from = max(0, len(caret.before) - caret.typed)
    return rest if rest and is_one_token(caret.before) and is_one_token(caret.before[:typed_from]) else ""


def _edit(caret: Caret, word: str, start: str, rest: str, tokeniser: Tokeniser) -> Edit:
    """Put `word` in the place of the one that has `start` before the caret and `rest` after it."""
    if not tokeniser.is_spaced:
        return Edit(start, rest, word, "", None)
    before, after = caret.before.removesuffix(start), caret.after.removeprefix(rest)
    joined = match[0] if start and (match := _JOINED_PARTS.match(after)) else ""
    written = caret.before + rest + joined
    if tokeniser.is_prose and written.rfind("’") > written.rfind("'"):
        word = word.replace("'", "’")
    if word.lower().endswith(joined.lower()):  # `don|'t` must not become `don't't`
        rest, after = rest + joined, after.removeprefix(joined)
    if not start and _ends_word(before) and not prose.is_unspaced(word[0]):
        word = " " + word
    if prose.is_unspaced(word[-1]):
        return Edit(start, rest, word, "", None)
    # In mid-text, the space waits for the next key, unless two words would touch.
    space = " " if not after or _starts_word(after, is_new=not start) else ""
    return Edit(start, rest, word, space, _CLOSERS + '"' if _is_in_quotation(before) else _CLOSERS)


def _ends_word(text: str) -> bool:
    """Whether a word after this text needs a space first. A quote mark leaves that to what precedes it."""
    last = text.rstrip(_QUOTES)[-1:]
    if not last or last.isspace() or last in _OPENERS or prose.is_unspaced(last):
        return False
    category = unicodedata.category(last)
    is_wide_mark = category[0] == "P" and unicodedata.east_asian_width(last) in ("F", "W")
    return category not in ("Ps", "Pd", "Sc") and not is_wide_mark


def _starts_word(text: str, is_new: bool) -> bool:
    """Whether a word before this text needs a space after it. Only a new one is kept off opening marks."""
    first = (text.lstrip('"“„‘«‹([{$£€¿¡') if is_new else text)[:1]
    return first.isalnum() and not prose.is_unspaced(first)


def _is_in_quotation(text: str) -> bool:
    before, quote, _ = text.rpartition('"')
    return bool(quote) and (not _ends_word(before) or text.count('"') % 2 == 1)
