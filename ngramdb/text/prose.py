"""Conventions of written prose: what counts as a word, where sentences end, and capitals."""

import re
import unicodedata
from collections.abc import Container, Sequence

from ngramdb.text.markers import BREAK
from ngramdb.text.tokenisers import WORD

#: Marks that say nothing about whether a sentence has started or ended.
ENCLOSERS = frozenset("\"'()[]«»‹›_*¿¡")

#: Unicode's sentence terminals, and the full stops of Tibetan and of Hebrew verse, which it leaves out.
_ENDINGS = r"[\p{Sentence_Terminal}།༎׃]"
_TITLES = frozenset(
    ("mr", "mrs", "ms", "dr", "prof", "st", "mt", "sgt", "capt", "lt", "gov", "sen", "messrs")
)
_MONTHS = {"jan", "feb", "apr", "aug", "sep", "sept", "oct", "nov", "dec"}
_ABBREVIATIONS = (
    _TITLES | _MONTHS | {"jr", "sr", "vs", "inc", "ltd", "rep", "rev", "gen", "col", "approx", "vol"}
)
_GREEK_ACCENT = "(?<=[Α-Ω])\u0301|(?<=[ΙΥ]\u0308)\u0301"
_PRONOUN = frozenset(("i", "i'm", "i'd", "i'll", "i've"))


def is_wordlike(token: str) -> bool:
    """Whether a token is worth suggesting: a word, a number or an emoji, not a punctuation mark."""
    return token.isalnum() or any(
        char.isalnum() or (char > "\u25ff" and char < "\ufffc") or char > "\uffff"
        for char in token
        if unicodedata.category(char)[0] in "LNS"
    )


def is_ending(token: str) -> bool:
    """Whether a mark can end a sentence. An ellipsis does not."""
    if token[0].isascii() or token[0].isalnum():
        return token == "." or token[0] in "!?"
    import regex  # here, as a query in ASCII never needs it

    return bool(regex.match(_ENDINGS, token))


def is_abbreviation(form: str, known: Container[str] = ()) -> bool:
    """Whether a full stop after this form belongs to it: `Dr`, the initial `J`, `U.S`, `e.g`, or one of the
    forms that a corpus has shown to be abbreviations."""
    if form in known:
        return True
    if len(form) == 1:
        return form.isupper() and form != "I"
    return form.lower() in _ABBREVIATIONS or (form[1] == "." and form[0].isalpha() and form[-2] == ".")


def at_sentence_start(forms: Sequence[str], abbreviations: Container[str] = ()) -> bool:
    """Whether the word after these forms opens a sentence."""
    at = len(forms) - 1
    while at >= 0 and forms[at] in ENCLOSERS:
        at -= 1
    if at < 0 or forms[at] == BREAK:
        return True
    if forms[at] == "." and at > 0:
        return not is_abbreviation(forms[at - 1], abbreviations)
    return is_ending(forms[at])


def owns_its_capitals(form: str) -> bool:
    """Whether opening a sentence cannot explain this form's capitals: `NASA`, `iPhone`, `I`, `Dr`."""
    word = form.lower()
    return form[1:] != form[1:].lower() or word in _PRONOUN or word in _TITLES


def is_unspaced(char: str) -> bool:
    """Whether a character is of a script that is written without spaces."""
    return char > "\u0dff" and WORD.is_unspaced(char)


def capitalise(form: str) -> str:
    """The form as it opens a sentence: `l'Europe` becomes `L'Europe`, and `iPhone` stays as it is."""
    return form[0].title() + form[1:] if form.islower() or form.partition("'")[0].islower() else form


def upper(form: str) -> str:
    """The form all in capitals. Greek capitals take no accent."""
    capitals = form.upper()
    if capitals.isascii():
        return capitals
    return unicodedata.normalize("NFC", re.sub(_GREEK_ACCENT, "", unicodedata.normalize("NFD", capitals)))


def follow_capitals(form: str, typed: str) -> str:
    """The form with the capitals that the user has typed so far. Those are kept as typed, so `İ` stays."""
    capitals = sum(map(str.isupper, typed))
    if not capitals:
        return form
    if capitals > 1 and typed.isupper():
        written = upper(form)
    elif typed[0].isupper():
        written = capitalise(form)
        if capitals == 1 and written[0].islower():  # `Iph` is how a keyboard starts `iPhone`
            return form
    else:
        written = form
    kept = (
        own if own.isupper() and WORD.fold(own) == WORD.fold(char) else char
        for own, char in zip(typed, written, strict=False)
    )
    return "".join(kept) + written[len(typed) :]
