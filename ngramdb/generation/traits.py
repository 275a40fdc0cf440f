"""What generation needs to know of a token, as bits, and the rules of spelling that they come from."""

import unicodedata
from collections.abc import Container
from functools import lru_cache

from ngramdb.text import prose
from ngramdb.text.tokenisers import WORD

(
    KNOWN,  # the other bits are worked out
    BLOCKED,
    GROUP,  # digits that can be part of a private number
    ENDS_PHRASE,  # the last word of a blocked phrase
    BOUNDARY,  # a marker
    SPACE,
    LETTER,  # a word or a letter, in a script that has spaces
    MARK,  # punctuation
    ENDING,  # it can end a sentence
    STOP,  # a lone full stop, which an abbreviation can claim
    ABBREVIATION,
    PASSES_CAPITAL,  # a sentence's capital goes to the word after it
    ENCLOSES,  # it has a quote or a bracket
    LEANS_LEFT,  # no space comes before it
    LEANS_RIGHT,
    BEFORE_APOSTROPHE,  # dogs', goin', o'
    AFTER_APOSTROPHE,  # 'em, '90s
    ENDS_EMOTICON,
    SAYS,  # a quotation can follow it
    SPEAKER,  # it can follow a quotation: he, said, a name
    COMMA,
    SLASH,
    NUMBER,
    DOTS,
    EXCLAMATIONS,
    QUESTIONS,
    # These belong to a token's place in a text.
    OPENED,  # it opened a quote or a bracket
    RESPELT,
) = (1 << bit for bit in range(28))

#: Two marks of one of these kinds would be read as one token if nothing parted them.
RUNS = DOTS | EXCLAMATIONS | QUESTIONS

#: The emoticons that the word tokeniser takes apart, by their words end to end.
EMOTICONS = {
    face.lower(): face
    for face in (
        *(eyes + mouth for eyes in (":", ";", "=", ":-", ";-", ":'") for mouth in ")(][DP/\\|*O"),
        *("(:", "(;", "(=", "<3", "</3", "^^", "^_^", "^.^", "-_-", "-.-", ">_<", ">.<", "*_*", "\\o/"),
    )
}

_WORDS = {
    BEFORE_APOSTROPHE: ("o", "ol", "n", "lil", "yo", "ya", "th", "po"),
    AFTER_APOSTROPHE: ("em", "n", "til", "till", "tis", "twas", "cause", "cuz", "bout", "round"),
    SAYS: ("said", "says", "say", "saying", "asked", "replied", "wrote", "added"),
    SPEAKER: ("he", "she", "said", "says", "asked", "replied", "wrote", "added", "according"),
    COMMA: (",", ":"),
    ENDS_EMOTICON: tuple(face[-1] for face in EMOTICONS),
}
_BY_WORD = {
    word: sum(trait for trait in _WORDS if word in _WORDS[trait])
    for words in _WORDS.values()
    for word in words
}
#: These end like a plural or like `goin'`, but come before quotes.
_NEVER_ELIDED = frozenset(("as", "is", "was", "has", "his", "this", "its", "it's", "says", "in", "again"))

_BY_FIRST_CHARACTER = {
    **dict.fromkeys(",;:%°", LEANS_LEFT),
    **dict.fromkeys("$£¥¿¡", LEANS_RIGHT),
    **dict.fromkeys("—–", LEANS_LEFT | LEANS_RIGHT),
    ".": LEANS_LEFT | DOTS,
    "!": LEANS_LEFT | EXCLAMATIONS,
    "?": LEANS_LEFT | QUESTIONS,
    "/": LEANS_LEFT | LEANS_RIGHT | SLASH,
    "'": ENCLOSES,
}
_BY_CATEGORY = {"Ps": LEANS_RIGHT, "Pi": LEANS_RIGHT, "Pe": LEANS_LEFT, "Pf": LEANS_LEFT}
#: The closing marks that do not follow their opening marks in Unicode's order.
_CLOSERS = {'"': '"', "[": "]", "{": "}", "«": "»", "„": "“", "［": "］", "｛": "｝"}


def of_word(form: str, abbreviations: Container[str] = ()) -> int:
    """The traits of a token of the word tokeniser."""
    word = form.lower()
    traits = _BY_WORD.get(word, 0) | KNOWN | ABBREVIATION * prose.is_abbreviation(form, abbreviations)
    if not form.isalpha():
        if not prose.is_wordlike(form):
            return traits | _of_mark(form)
        is_year = len(word) > 1 and word[:2].isdigit() and word[2:] in ("", "s")
        traits |= AFTER_APOSTROPHE * is_year | NUMBER * form[-1].isdigit()
    if word.endswith(("s", "in")) and word not in _NEVER_ELIDED:
        traits |= BEFORE_APOSTROPHE
    if form[0].isupper() and word.partition("'")[0] != "i":
        traits |= SPEAKER
    if not form.isascii() and is_unspaced(form[0]):
        return traits | LEANS_LEFT | LEANS_RIGHT
    return traits | LETTER


def _of_mark(form: str) -> int:
    first = form[0]
    traits = MARK | ENDING * prose.is_ending(form) | STOP * (form == ".") | _BY_FIRST_CHARACTER.get(first, 0)
    traits |= ENCLOSES * encloses(first) | PASSES_CAPITAL * (encloses(first) or form in prose.ENCLOSERS)
    category = unicodedata.category(first)
    if category[0] == "P" and not first.isascii():
        import regex

        if unicodedata.east_asian_width(first) in ("W", "F", "H"):
            return traits | LEANS_LEFT | LEANS_RIGHT
        traits |= LEANS_LEFT * bool(traits & ENDING or regex.match(r"\p{Terminal_Punctuation}", first))
    return traits | _BY_CATEGORY.get(category, 0)


def of_piece(form: str) -> int:
    """The traits of a token of the whitespace tokeniser."""
    if form.isalnum():
        return KNOWN
    traits = KNOWN | MARK * (not prose.is_wordlike(form)) | ENDING * piece_ends_sentence(form)
    return traits | ENCLOSES * any(map(encloses, without_emoticon(form)))


def of_character(char: str) -> int:
    """A mark of ASCII ends a sentence only before a space, but no space need follow a `。`."""
    if char.isspace():
        return KNOWN | MARK | SPACE
    kept = KNOWN | LETTER | NUMBER | MARK | ENDS_EMOTICON | ENDING * (not char.isascii())
    return of_word(char) & kept | ENCLOSES * encloses(char)


def piece_ends_sentence(piece: str) -> bool:
    """Whether the text between two spaces does: `left.` and `left."` do, and `Dr.` does not."""
    forms = [form for form in WORD.split(piece) if not encloses(form[0])]
    return not prose.ENCLOSERS.issuperset(forms) and prose.at_sentence_start(forms)


@lru_cache(1 << 14)
def is_unspaced(char: str) -> bool:
    """Whether a letter's script is written without spaces, so that the tokeniser parts its letters."""
    return char.isalpha() and len(WORD.split(char * 2)) == 2


def count_words(text: str) -> int:
    """Words stand between spaces, and a mark alone is none. Where a script has no spaces, a letter is one."""
    return sum(
        (not piece.isascii() and sum(map(is_unspaced, piece))) or any(map(str.isalnum, piece))
        for piece in text.split()
    )


def without_emoticon(piece: str) -> str:
    for size in (3, 2):
        if piece[-size:].lower() in EMOTICONS:
            return piece[:-size]
    return piece


def encloses(char: str) -> bool:
    """Whether a character is a bracket or a quote. Single quotes are left out, as apostrophes look alike."""
    return char == '"' or (unicodedata.category(char) in _BY_CATEGORY and char not in "‘’‚‛")


@lru_cache(1 << 12)
def balanced(text: str, unclosed: str, before: str) -> tuple[str, str]:
    """Some text without the marks that close nothing, and the marks that are then due, innermost last.

    `unclosed` has those that are due already. `before` is the character before, or '' if spacing is unknown.
    """
    written = ""
    for char in text:
        # A straight quote closes a curly one too.
        at = max(map(unclosed.rfind, '"”“')) if char == '"' else unclosed.rfind(char)
        if not encloses(char):
            written += char
        elif at >= 0:
            if not (char == '"' and before.isspace()):
                written, unclosed = written + unclosed[at:][::-1], unclosed[:at]
        elif _opens(char, before):
            written, unclosed = written + char, unclosed + _CLOSERS.get(char, chr(ord(char) + 1))
        before = char
    return written, unclosed


def _opens(char: str, before: str) -> bool:
    if char == '"':
        return not (before.isdigit() or before.lower() != before.upper() or before in (*".,!?)",))
    return _BY_CATEGORY[unicodedata.category(char)] == LEANS_RIGHT
