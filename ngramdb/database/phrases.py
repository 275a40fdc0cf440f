"""The tokenisers in SQL, for the macros that turn a phrase into a context.

They follow `text/tokenisers.py`, and a test holds them to it. DuckDB's regular expressions compile Unicode
classes slowly and have no lookaround. So words are found in a phrase's *shape*: a text of the same length,
with one stand-in for each class of characters, and another for each mark that joins two runs of a word.
"""

from ngramdb.database.connection import quoted
from ngramdb.text.tokenisers import (
    CHAR,
    HEBREW,
    LETTER_MARKS,
    MID_LETTER,
    UNSPACED,
    WHITESPACE,
    WORD,
    Tokeniser,
)

#: In this order. No class holds the stand-in of one before it.
_STAND_INS = (
    (r"\pZ|\p{Cc}|[^\P{Cf}\x{200c}\x{200d}\x{e0020}-\x{e007f}]", " "),
    (r"[\pM\x{e33}\x{eb3}]", "\u0301"),
    (f"[{UNSPACED}]", "山"),
    (r"[\p{Katakana}ー]", "カ"),
    (r"[^\PLa-zA-Z山カ]", "x"),
    (r"\p{Nd}", "0"),
    (r"[\p{Nl}\p{No}]", "²"),
)
_RUN = rf"[a-zA-Z0²][a-zA-Z0²\x{{301}}{LETTER_MARKS}]*"
_W = r"\w山カ\x{301}\x{200c}\x{200d}"
_EXTEND = r"\x{301}\x{200c}\x{1f3fb}-\x{1f3ff}\x{e0020}-\x{e007f}"
_PICTURE = r"[\x{2190}-\x{2bff}\x{1f300}-\x{1faff}]"

#: Whether the mark after \x01 joins what is on its two sides.
_JOINS = "|".join(
    (
        r"0\x01.0",
        rf"(?:^|[^{_W}])[a-zA-Z]\x01\.[a-zA-Z](?:$|[^{_W}])",
        rf"[^.]\x01\.(?:com|org|net|edu|gov|io)(?:$|[^{_W}])",
        rf"[^.]\x01\.[{_W}-][{_W}.-]*@[{_W}]",
        rf"[{_W}]@[{_W}.-]*[{_W}-]\x01\.[^.]",
    )
)
#: Three characters, of which the second is a mark inside a word: in a shape, and in the text itself.
_MID_LETTER = rf"[a-zA-Z\x{{301}}][{MID_LETTER}][a-zA-Z]"
_ACRONYM = f'[{HEBREW}]"[{HEBREW}]'
#: A token or a gap, in a shape whose joining marks are \x01, or \x02 for a quote, which ends a URL.
_PIECE = "|".join(
    (
        "<s>",
        rf'(?:[Hh]ttps?://|[Ww]ww[.\x01])[^ <>"\x02\x{{200c}}\x{{200d}}]*[{_W}/]',
        rf"[@#]?{_RUN}(?:['\-_&@\x{{200c}}\x{{200d}}\x01\x02]{_RUN})*",
        r"カ+|\.+|\x01|-+|!+|\?+|\*+|_+|[ \x{200c}\x{200d}]+",
        rf"(?:{_PICTURE}(?:[{_EXTEND}]*\x{{200d}}{_PICTURE})*|[\x{{1f1e6}}-\x{{1f1ff}}]{{2}}|.)"
        rf"[{_EXTEND}\x{{200d}}]*",
    )
)
#: DuckDB's `lower` knows no final sigma. Only Latin, Greek and Cyrillic count as letters around it.
_LETTER = r"a-zA-Z\x{c0}-\x{24f}\x{386}-\x{52f}\x{1e00}-\x{1fff}"
_SKIPPED = rf"\x{{300}}-\x{{36f}}\x{{e31}}\x{{200d}}\x{{fe0f}}{_EXTEND}{MID_LETTER}ー'.:"
_FINAL_SIGMA = rf"([{_LETTER}][{_SKIPPED}]*)Σ([{_SKIPPED}]*(?:$|[^{_LETTER}{_SKIPPED}]))"

#: A line break starts a new record.
_LAST_LINE = r"regexp_replace(right(phrase, 4096), '(?s)^.*\n', '<s> ')"
_SPACED_TOKENS = rf"regexp_extract_all({_LAST_LINE}, '[^\pZ\x00-\x1f\x85]+')"
_CHAR_TOKENS = r"regexp_extract_all(regexp_replace(phrase, '(?s)^.*\n', '<s>'), '^<s>|(?s:.)')"
_CHAR_CONTEXT = r"""
    CASE WHEN tokens[1] = '<s>' THEN '<s>' ELSE '' END
    || regexp_replace(array_to_string(list_filter(tokens, lambda t: t <> '<s>'), ''), '\\*</?s>', '\\\0', 'g')
"""


def tokens(tokeniser: Tokeniser) -> str:
    """An expression for the list of the tokens of `phrase`."""
    return {WORD: _word_tokens(), CHAR: _CHAR_TOKENS, WHITESPACE: _SPACED_TOKENS}[tokeniser]


def context(tokeniser: Tokeniser) -> str:
    """An expression for the `context` column of the list `tokens`."""
    return _CHAR_CONTEXT if tokeniser is CHAR else "array_to_string(tokens, ' ')"


def _word_tokens() -> str:
    # translate drops the characters that it has no replacement for.
    curly, straight = "’‘ʼ´“”„\u2010\u2011\ufeff\xad\u2060\u200e\u200f", "''''" + '"""--'
    line = f"nfc_normalize(replace(translate({_LAST_LINE}, '{curly}', {quoted(straight)}), '…', '...'))"
    shape = "line"
    for characters, stand_in in _STAND_INS:
        shape = _replaced(shape, characters, stand_in)
    joins = f"regexp_matches(shape[:i - 1] || chr(1) || shape[i:], {quoted(_JOINS)})"
    mid_letter = f"regexp_matches(shape[i - 1:i + 1], {quoted(_MID_LETTER)})"
    acronym = f"regexp_matches(line[i - 1:i + 1], {quoted(_ACRONYM)})"
    joined = f"""list_transform(
        string_split(shape, ''),
        lambda c, i: CASE WHEN c IN ('.', ',', ':', '/') AND {joins} THEN chr(1)
            WHEN contains('{MID_LETTER}', c) AND {mid_letter} THEN chr(1)
            WHEN c = '"' AND {acronym} THEN chr(2) ELSE c END
    )"""
    pieces = f"regexp_extract_all(list_aggregate({joined}, 'string_agg', ''), {quoted(_PIECE)})"
    forms = """list_transform(pieces, lambda piece, i: CASE WHEN piece[1] NOT IN (' ', chr(8204), chr(8205))
        THEN line[len(list_aggregate(pieces[:i], 'string_agg', '')) - len(piece) + 1:][:len(piece)] END
    )"""
    forms = _let("line", line, _let("pieces", _let("shape", shape, pieces), forms))
    word = "replace(lower({}), 'i\u0307', 'i')".format(_replaced("form", _FINAL_SIGMA, r"\1ς\2"))
    # The first branch is a short cut for plain words, which the second would split alike.
    return f"""CASE WHEN regexp_full_match(phrase, '[a-zA-Z ]*')
        THEN regexp_extract_all(lower(phrase), '[a-z]+')
        ELSE list_transform(list_filter({forms}, lambda form: form IS NOT NULL), lambda form: {word}) END"""


def _replaced(text: str, pattern: str, replacement: str) -> str:
    return f"regexp_replace({text}, {quoted(pattern)}, {quoted(replacement)}, 'g')"


def _let(name: str, value: str, body: str) -> str:
    """`body`, with `name` standing for `value`. A subquery would keep a table scan from skipping rows."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"
