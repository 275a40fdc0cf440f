"""Keeping text as text in a spreadsheet."""

import re

#: A cell that starts so would be a formula. Leading apostrophes count too, which keeps the guard reversible.
FORMULA = r"^'*[=+\-@\t\r]"
#: The start of a cell that was guarded. The group is that of the text.
GUARDED = f"^'({FORMULA[1:]})"

_FORMULA = re.compile(FORMULA)


def as_text_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text
