"""In: a text whose lines are words or n-grams with their counts. Out: its rows."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, groupby, islice

import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.errors import NgramdbError
from ngramdb.ingest.inputs.formats import counts
from ngramdb.ingest.inputs.formats.counts import Counted
from ngramdb.options import MAX_ORDER
from ngramdb.text.markers import END, START

#: Lines, and characters, at the head of a file that decide how it is laid out.
_SAMPLE = 200
_HEAD = 1 << 16
_NUMBER = r"[-+]?\d[\d,.]*(?:[eE][-+]?\d+)?"
#: Google Books: a year, its count and one or two other figures; or many of `year,count,books`.
_BY_YEAR = re.compile(r"(?P<text>[^\t]+)\t\d{4}\t(?P<count>\d+)(?:\t\d+){1,2}")
_ALL_YEARS = re.compile(r"(?P<text>[^\t]+)(?P<count>(?:\t\d{4},\d+,\d+)+)")
_COUNT_LAST = re.compile(rf"(?P<text>.*\S)\s+(?P<count>{_NUMBER})")
_COUNT_FIRST = re.compile(rf"(?P<count>{_NUMBER})\s+(?P<text>.+)")
_AFTER_COMMA = re.compile(r"(?P<text>[^,;]+)[,;](?P<count>\d+)")
_GOOGLE = (_BY_YEAR, _ALL_YEARS)
_LAYOUTS = (*_GOOGLE, _COUNT_LAST, _COUNT_FIRST, _AFTER_COMMA)
_WORD_AND_COUNT = re.compile(r"[^\s,;]+[\t,;](\d{1,20})")
#: Google counts each n-gram again with its parts of speech.
_TAGGED = re.compile(r"_(NOUN|VERB|ADJ|ADV|PRON|DET|ADP|NUM|CONJ|PRT|X|ROOT|\.)_?( |$)|=>")
_ARPA = re.compile(r"^\\data\\\s+ngram 1\s*=", re.MULTILINE)
#: Numbers at both ends, such as a rank and a count, with no telling which is which.
_COLUMNS = re.compile(rf"{_NUMBER}\t.*\t{_NUMBER}|.*\t{_NUMBER}\t{_NUMBER}")


def check_not_arpa(head: str, label: str) -> None:
    if _ARPA.search(head, 0, 2000):
        raise NgramdbError(
            f"{label} is an ARPA model, which holds probabilities, not text or counts; "
            "ingest the text or the counts that it was made from"
        )


def check_not_list(head: str, label: str) -> None:
    if looks_like_list(head):
        raise ambiguous(label, "--unit line to read it as prose")


def ambiguous(label: str, as_text: str) -> NgramdbError:
    return NgramdbError(
        f"{label} looks like a list with counts; add --counts if its lines are words or n-grams, "
        f"--count-field 2 if each is a whole text that occurs so often, or {as_text}"
    )


def looks_like_list(head: str) -> bool:
    """Every line has a count, and those are set off by tabs, follow single words, or fall as in a ranking."""
    if not all(line[0].isdigit() or line[-1].isdigit() for line in _first_lines(head, 3)[1:]):
        return False  # most prose, at little cost
    if len(rows := _first_rows(head)) < 2:
        return False
    layout = rows[0].re
    if layout in _GOOGLE:
        return True
    spelt = [row["count"].replace(",", "") for row in rows]
    if not all(map(str.isdecimal, spelt)) or not any(char.isalpha() for row in rows for char in row["text"]):
        return False
    numbers = [int(each[:20]) for each in spelt]
    if numbers == list(range(numbers[0], numbers[0] + len(numbers))):  # numbered lines
        return False
    is_word_list = len({row["text"] for row in rows if " " not in row["text"]}) == len(rows) > 2
    has_tabs = all(row.string.count("\t") == 1 for row in rows)
    return _is_ranking(numbers) or (layout is not _COUNT_FIRST and (has_tabs or is_word_list))


def has_counts(head: str) -> bool:
    return bool(_first_rows(head))


def _first_rows(head: str) -> list[re.Match[str]]:
    """The first lines, if each is a text and a count, but for a header."""
    lines = _first_lines(head)
    found = list(map(_layout(lines).fullmatch, lines))
    if found and not found[0] and _is_header(lines[0]):
        del found[0]
    return list(filter(None, found)) if all(found) and not has_columns(head) else []


def _is_ranking(numbers: list[int]) -> bool:
    return len(numbers) > 2 and numbers == sorted(numbers, reverse=True) and numbers[0] > numbers[-1]


def is_by_year(head: str) -> bool:
    return _layout(_first_lines(head)) in _GOOGLE


def is_ranked_table(head: str) -> bool:
    """Whether a table with no header is of words and falling numbers. Others may be labels or ids."""
    lines = _first_lines(head)
    rows = [_WORD_AND_COUNT.fullmatch(line) for line in lines]
    return all(rows) and _is_ranking([int(row[1]) for row in rows if row])


def has_columns(head: str) -> bool:
    """Whether the lines have further numbers, so that they must be read as a table."""
    lines = _first_lines(head)
    return 2 * sum(bool(_COLUMNS.fullmatch(line)) for line in lines) > len(lines) and not is_by_year(head)


def rows(lines: Iterator[str], label: str) -> Iterator[Counted]:
    """A list's rows. Neighbours with the same text, such as an n-gram's years, become one."""
    for text, same in groupby(_rows(lines, label), lambda row: row[0]):
        yield Counted(text, counts.checked(sum(count for _, count in same), text, label))


def _rows(lines: Iterator[str], label: str) -> Iterator[tuple[str, int]]:
    """The first lines show where the counts stand, and every line must follow them."""
    head = list(islice(lines, _SAMPLE))
    layout = _layout(_first_lines("".join(head)))
    for number, line in enumerate(map(str.strip, chain(head, lines)), 1):
        if not (row := layout.fullmatch(line)):
            if not line or (number == 1 and _is_header(line)):
                continue
            raise NgramdbError(
                f"line {number} of {label} is not some text with its count, laid out as the others are; "
                "mend it, or name a table's columns with --field and --count-field"
            )
        text, count = row["text"], row["count"]
        if layout is _ALL_YEARS:
            count = sum(int(year.split(",")[1][:20]) for year in count.split())
        if layout in _GOOGLE and ("_" in text or "=>" in text):
            if _TAGGED.search(text):
                continue
            text = text.replace("_START_", START).replace("_END_", END)
        yield text, counts.parse(count, "line", number, label)


def checked(page: pa.Table, label: str) -> pa.Table:
    """A page of rows that are to be n-grams."""
    too_long = pc.greater(pc.count_substring_regex(page["ngram"], r"\S+"), MAX_ORDER)
    if pc.any(too_long).as_py():
        raise NgramdbError(
            f"{label} has a row of over {MAX_ORDER} words, which is no n-gram "
            f"({page['ngram'].filter(too_long)[0].as_py()[:40]!r}); "
            "for whole texts with their counts, give --count-field in place of --counts"
        )
    return page


def _first_lines(head: str, count: int = _SAMPLE) -> list[str]:
    """The whole lines among them that are not blank."""
    lines = head[:_HEAD].split("\n", count)
    return list(filter(None, map(str.strip, lines[:-1] if len(head) > _HEAD else lines[:count])))


def _layout(lines: Collection[str]) -> re.Pattern[str]:
    """The layout that most lines have."""
    fits = {layout: sum(bool(layout.fullmatch(line)) for line in lines) for layout in _LAYOUTS}
    return max(fits, key=fits.__getitem__) if any(fits.values()) else _COUNT_LAST


def _is_header(line: str) -> bool:
    names = re.split(r"[\s,;]+", line)
    return len(names) == 2 and any(map(counts.is_usual_name, names))
