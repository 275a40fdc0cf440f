"""The markers around a record, and the escape that keeps input text from producing one."""

import re

START = "<s>"
END = "</s>"

#: Stands between records in a stream of tokens. No tokeniser puts it inside a token.
BREAK = "\n"

_LITERAL = re.compile(r"\\*</?s>")
ESCAPED = re.compile(r"\\(\\*</?s>)")


def escape(text: str) -> str:
    """Put one more backslash before each literal marker, so that `unescape` is its exact inverse."""
    return _LITERAL.sub(r"\\\g<0>", text) if "s>" in text else text


def unescape(text: str) -> str:
    return ESCAPED.sub(r"\1", text) if "s>" in text else text
