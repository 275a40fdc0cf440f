"""In: a store's count tables. Out: the SQL condition that a row holds a private string.

A number in groups is longer than an n-gram, and overlapping rows can be chained back into it. So each pair
of neighbouring tokens in such a number is private too, and so is a group that occurs nowhere else.
"""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ngramdb.database.schema import count_table
from ngramdb.text.private import is_group, is_long_number, is_part_of_number, is_private

Gram = tuple[str, ...]

#: The most tokens in a number: its groups, with a mark between each two.
_LONGEST_NUMBER = 16


def find(
    connection: sa.Connection, order: int, min_count: int, blocked: set[str], *, keep_private: bool
) -> bool:
    """Whether any row seen `min_count` times is private, or has a `blocked` word. Makes the tables that
    `condition` reads."""
    words, pairs = set[str](), set[tuple[str, str]]()
    if not keep_private:
        counts = _unusual_words(connection, order, min_count)
        _make_set(connection, "number_parts", filter(is_part_of_number, counts))
        words, pairs = words_and_pairs(counts, _numeric_grams(connection, order, min_count), order)
    _make_set(connection, "private_words", words | blocked)
    _make_set(connection, "private_pairs", map(" ".join, pairs))
    return bool(words or blocked or pairs)


def words_and_pairs(
    counts: dict[str, int], grams: dict[Gram, int], order: int
) -> tuple[set[str], set[tuple[str, str]]]:
    """What is private, given the words with more than letters, and the n-grams of numbers' parts alone."""
    words = {word for word, count in counts.items() if is_private(word, count)}
    pairs = {pair for number in _long_numbers(grams, order) for pair in pairwise(number)}
    for side in (0, 1):
        within: Counter[str] = Counter()
        for pair in pairs:
            within[pair[side]] += grams.get(pair, 0)
        words |= {word for word, count in within.items() if is_group(word) and count >= counts[word]}
    return words, pairs


def condition(n: int) -> str:
    tokens = _tokens(n)
    words = [f"{token} IN (FROM private_words)" for token in tokens]
    pairs = [f"{first} || ' ' || {second} IN (FROM private_pairs)" for first, second in pairwise(tokens)]
    return " OR ".join(words + pairs)


def _tokens(n: int) -> list[str]:
    return [*(f"split_part(context, ' ', {at})" for at in range(1, n)), "next_word"]


def _make_set(connection: sa.Connection, table: str, values: Iterable[str]) -> None:
    driver: Any = connection.connection.driver_connection
    driver.from_arrow(pa.table({"value": pa.array(values, pa.string())})).query(
        f"{table}_rows", f"CREATE TEMP TABLE {table} AS FROM {table}_rows"
    )


def _unusual_words(connection: sa.Connection, order: int, min_count: int) -> dict[str, int]:
    """The count of each word that has more than letters. An edit can put one in a longer table alone."""
    words = " UNION ALL ".join(
        f"SELECT unnest([{', '.join(_tokens(n))}]) AS word, {'count' if n == 1 else 0} AS seen "
        f"FROM ngramdb_old.{count_table(n)} WHERE count >= {min_count}"
        for n in range(1, order + 1)
    )
    query = rf"SELECT word, sum(seen) AS seen FROM ({words}) WHERE regexp_matches(word, '\PL') GROUP BY word"
    return {row.word: row.seen for row in connection.exec_driver_sql(query)}


def _numeric_grams(connection: sa.Connection, order: int, min_count: int) -> dict[Gram, int]:
    """The n-grams that are all groups and joining marks, with their counts."""
    grams = {}
    for n in range(2, order + 1):
        is_numeric = " AND ".join(f"{token} IN (FROM number_parts)" for token in _tokens(n))
        for context, word, count in connection.exec_driver_sql(f"""
            SELECT context, next_word, count FROM ngramdb_old.{count_table(n)}
            WHERE count >= {min_count} AND {is_numeric}
        """).all():
            grams[*context.split(" "), word] = count
    return grams


def _long_numbers(grams: dict[Gram, int], order: int) -> Iterable[Gram]:
    """Each n-gram, carried on by its commonest next tokens, as far as that is a private number."""
    ranked = sorted((count, gram) for gram, count in grams.items() if len(gram) == order)
    following = {gram[:-1]: gram[-1] for _, gram in ranked}
    for gram in grams:
        run = gram
        while len(run) < _LONGEST_NUMBER and (word := following.get(run[1 - order :])):
            run += (word,)
        for size in range(len(run), len(gram) - 1, -1):
            if is_long_number(run[:size]):
                yield run[:size]
                break
