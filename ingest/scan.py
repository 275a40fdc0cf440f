"""In: a range of a stored table's rows. Out: the same rows with word ids, in columns w1 to wn."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array, narrow
from ngramdb.database.schema import count_table
from ngramdb.errors import NgramdbError
from ngramdb.options import MAX_COUNT
from ngramdb.text.markers import BREAK, ESCAPED, START
from ngramdb.text.tokenisers import CHAR, Tokeniser

Rows = dict[str, Array]

_RANGE = 4 * 122_880  # whole row groups


class BadTables(NgramdbError):
    def __init__(self, cause: str) -> None:
        super().__init__(f"{cause}; mend that in SQL, or recount with: ngramdb ingest --discard-edits")


class UnknownWords(Exception):
    """An edit put words into a table that `ngrams_1` lacks."""

    def __init__(self, words: list[str]) -> None:
        self.words = words


@dataclass(frozen=True)
class Scan:
    table: str
    n: int  # the order of the table that the rows are about
    columns: str
    condition: str


def scans(driver: Any, order: int) -> list[Scan]:
    found = []
    for n in range(1, order + 1):
        for table, columns, condition in (
            (count_table(n), "next_word, count AS counts", "true"),
            ("ngramdb_pruned", "lost_count, lost_weight", f"n = {n}"),
            ("ngramdb_pruned_repeats", "next_word, lost_repeats AS repeats", f"n = {n}"),
        ):
            query = f"SELECT DISTINCT rowid // {_RANGE} * {_RANGE} FROM ngramdb_old.{table} WHERE {condition}"
            for (first,) in driver.execute(query).fetchall():
                within = f"{condition} AND rowid >= {first} AND rowid < {first + _RANGE}"
                found.append(Scan(table, n, columns, within))
    return found


def read(driver: Any, tokeniser: Tokeniser, words: pa.Array, scan: Scan) -> Rows:
    with driver.duplicate() as cursor:  # a connection of this thread's own
        query = f"SELECT context, {scan.columns} FROM ngramdb_old.{scan.table} WHERE {scan.condition}"
        table = cursor.execute(query).to_arrow_table()
    table = (
        table.filter(pc.not_equal(table["counts"], 0).fill_null(True))
        if "counts" in table.schema.names
        else table
    )
    columns = {name: table[name].combine_chunks() for name in table.column_names}

    def check(good: pa.Array) -> None:
        if (at := pc.index(good.fill_null(False), False).as_py()) >= 0:
            raise BadTables(
                f"{scan.table} has the row {tuple(table.slice(at, 1).to_pylist()[0].values())}, but needs "
                f"{scan.n - 1} tokens of context, one next word, and a count from 0 to {MAX_COUNT:,}"
            )

    # Rows of one context are neighbours, so each run of them is split once.
    runs = pc.run_end_encode(columns.pop("context").cast(TEXT))
    contexts = np.repeat(np.arange(len(runs.values)), np.diff(runs.run_ends.to_numpy(), prepend=0))
    lengths, tokens = split_contexts(runs.values, tokeniser, scan.n - 1)
    check(pc.equal(lengths, scan.n - 1).take(contexts))
    last = [columns.pop("next_word").cast(TEXT)] if "next_word" in columns else []
    for column in last:
        check(pc.and_(pc.not_equal(column, ""), pc.not_equal(column, START)))
    for column in columns.values():
        check(pc.and_(pc.greater_equal(column, 0), pc.less_equal(column, MAX_COUNT)))
    if "counts" in columns and columns["counts"].to_numpy().sum(dtype=float) > MAX_COUNT:
        raise BadTables(f"the counts of {scan.table} sum to over {MAX_COUNT:,}")

    spelt = pa.chunked_array([tokens, *last], TEXT)
    found = pc.index_in(spelt, words)
    if found.null_count:
        raise UnknownWords(spelt.filter(found.is_null()).unique().to_pylist())
    ids = found.to_numpy().astype(np.uint32)
    grid = ids[: len(tokens)].reshape(len(runs.values), scan.n - 1)
    grams = [*(column[contexts] for column in grid.T), *[ids[len(tokens) :]] * len(last)]
    rows = {f"w{at}": column for at, column in enumerate(grams, 1)}
    return rows | {name: narrow(column.to_numpy().astype(np.int64)) for name, column in columns.items()}


def split_contexts(contexts: pa.Array, tokeniser: Tokeniser, length: int) -> tuple[pa.Array, pa.Array]:
    """How many tokens each context has, and all the tokens, end to end."""
    if not length:
        return pc.binary_length(contexts), pa.array([], TEXT)
    if tokeniser is not CHAR:
        lists = pc.split_pattern(contexts, " ")
        return pc.if_else(pc.equal(contexts, ""), 0, pc.list_value_length(lists)), lists.flatten()
    marked = pc.replace_substring_regex(contexts, f"^{START}", BREAK)
    chars = pc.replace_substring_regex(marked, ESCAPED.pattern, r"\1")
    by_place = pa.concat_arrays([pc.utf8_slice_codeunits(chars, at, at + 1) for at in range(length)])
    tokens = by_place.take(np.arange(len(by_place)).reshape(length, -1).T.ravel())
    return pc.utf8_length(chars), pc.replace_substring(tokens, BREAK, START)
