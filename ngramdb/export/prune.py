"""In: a store's tables. Out: those tables without their rare and private rows, in the store in use.

What a dropped row gave to the model goes into the side tables, as when ingestion prunes. So C(s) stays true,
and the model is that of a store ingested with the same minimum. The source's text is not needed.
"""

from dataclasses import dataclass
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ngramdb.database.schema import count_table
from ngramdb.export import private
from ngramdb.export.blocked import OwnBlocks
from ngramdb.ingest.smooth import adjusted_counts
from ngramdb.min_count import MinCount
from ngramdb.progress import Progress
from ngramdb.text.markers import START
from ngramdb.text.tokenisers import CHAR, Tokeniser

_COLUMNS = "context, next_word, count"


@dataclass(frozen=True)
class _Spelling:
    """SQL over a row's `context` and `next_word`."""

    #: The whole n-gram, as the context of a longer one.
    as_context: str
    #: The context without its first token.
    shorter_context: str


def _escaped(text: str) -> str:
    return rf"regexp_replace({text}, '\\*</?s>', '\\\0', 'g')"


def _unescaped(text: str) -> str:
    return rf"regexp_replace({text}, '\\(\\*</?s>)', '\1', 'g')"


_WORDS = _Spelling(
    as_context="if(context = '', next_word, context || ' ' || next_word)",
    shorter_context="if(contains(context, ' '), context[instr(context, ' ') + 1:], '')",
)
_OPENS, _AFTER_START = f"starts_with(context, '{START}')", f"context[{len(START) + 1}:]"
_CHARACTERS = _Spelling(
    as_context=f"""if({_OPENS}, '{START}' || {_escaped(_unescaped(_AFTER_START) + " || next_word")},
                      {_escaped(_unescaped("context") + " || next_word")})""",
    shorter_context=f"if({_OPENS}, {_AFTER_START}, {_escaped(_unescaped('context') + '[2:]')})",
)


def copy(
    connection: sa.Connection,
    order: int,
    tokeniser: Tokeniser,
    min_count: MinCount,
    keep_private: bool,
    own: OwnBlocks,
    progress: Progress,
) -> None:
    """Fill the empty count tables and side tables from `ngramdb_old`."""
    progress("copy tables", 0, 2 * order)
    spelling = _CHARACTERS if tokeniser is CHAR else _WORDS
    # A number's pairs can be kept although its longer n-grams are not, so the lowest threshold serves.
    lowest = min_count.at(1)
    has_private = tokeniser.is_spaced and private.find(
        connection, order, lowest, own.words_in(connection), keep_private=keep_private
    )
    phrases = own.phrase_conditions() if tokeniser.is_spaced else []
    _define_adjusted_count(connection)
    for n in range(1, order + 1):
        conditions = [private.condition(n), *phrases] if has_private else phrases
        _copy_counts(connection, n, min_count.at(n), " OR ".join(conditions))
        progress("copy tables", n, 2 * order)
    for n in range(1, order + 1):
        _weigh_dropped(connection, n, order, spelling)
        _sum_by_context(connection, n, spelling)
        _sum_repeats(connection, n, order, spelling)
        progress("copy tables", order + n, 2 * order)
    _copy_forms(connection, order)


def _copy_forms(connection: sa.Connection, order: int) -> None:
    """Only those of the words, and the pairs of words, that the copy holds."""
    for table in ("ngramdb_forms", "ngramdb_abbreviations"):
        connection.exec_driver_sql(f"""
            INSERT INTO {table} SELECT word, form FROM ngramdb_old.{table}
            WHERE word IN (SELECT next_word FROM ngrams_1) ORDER BY ALL
        """)
    if order > 1:
        connection.exec_driver_sql("""
            INSERT INTO ngramdb_forms_after SELECT context, next_word, context_form, form
            FROM ngramdb_old.ngramdb_forms_after SEMI JOIN ngrams_2 USING (context, next_word) ORDER BY ALL
        """)


def _copy_counts(connection: sa.Connection, n: int, min_count: int, is_private: str) -> None:
    """Copy the rows that stay, and make `dropped_n` a view of the others."""
    old = f"ngramdb_old.{count_table(n)}"
    common = f"SELECT {_COLUMNS} FROM {old} WHERE count >= {min_count}"
    kept, dropped = common, f"SELECT {_COLUMNS} FROM {old} WHERE count > 0 AND count < {min_count}"
    if is_private:
        connection.exec_driver_sql(f"""
            CREATE TEMP TABLE private_{n} AS
            SELECT rowid AS place, {_COLUMNS} FROM {old} WHERE count >= {min_count} AND ({is_private})
        """)
        kept += f" AND rowid NOT IN (SELECT place FROM private_{n}) ORDER BY rowid"
        dropped += f" UNION ALL SELECT {_COLUMNS} FROM private_{n}"
    connection.exec_driver_sql(f"INSERT INTO {count_table(n)} {kept}")
    connection.exec_driver_sql(f"CREATE TEMP VIEW dropped_{n} AS {dropped}")


def _define_adjusted_count(connection: sa.Connection) -> None:
    def adjusted_count(counts: pa.Array, repeats: pa.Array, extensions: pa.Array) -> pa.Array:
        return pa.array(adjusted_counts(counts.to_numpy(), repeats.to_numpy(), extensions.to_numpy()))

    driver: Any = connection.connection.driver_connection
    driver.create_function("ngramdb_adjusted_count", adjusted_count, ["BIGINT"] * 3, "BIGINT", type="arrow")


def _weigh_dropped(connection: sa.Connection, n: int, order: int, spelling: _Spelling) -> None:
    """Make `weighed_n`: the dropped rows with their Kneser-Ney weights, as a rebuild of the index finds them.

    Most dropped rows were seen once, and need no join to weigh 1.
    """
    weighed = f"SELECT context, count, count AS weight FROM dropped_{n}"
    if n < order:
        connection.exec_driver_sql(f"""
            CREATE TEMP TABLE repeated_{n} AS
            WITH repeated AS MATERIALIZED (FROM dropped_{n} WHERE count > 1), longer AS (
                SELECT {spelling.shorter_context} AS context, next_word, count - 1 AS repeats, 1 AS extensions
                FROM ngramdb_old.{count_table(n + 1)} WHERE count > 0
                UNION ALL
                SELECT context, next_word, lost_repeats, 0
                FROM ngramdb_old.ngramdb_pruned_repeats WHERE n = {n}
            ), sums AS (
                SELECT context, next_word, sum(repeats) AS repeats, sum(extensions) AS extensions
                FROM longer SEMI JOIN repeated USING (context, next_word) GROUP BY ALL
            )
            SELECT context, count, ngramdb_adjusted_count(
                count::BIGINT, coalesce(repeats, 0)::BIGINT, coalesce(extensions, 0)::BIGINT
            ) AS weight
            FROM repeated LEFT JOIN sums USING (context, next_word)
        """)
        weighed += f" WHERE count = 1 UNION ALL FROM repeated_{n}"
    connection.exec_driver_sql(f"CREATE TEMP VIEW weighed_{n} AS {weighed}")
    connection.exec_driver_sql(f"""
        INSERT INTO ngramdb_pruned_weights SELECT {n}, weight, sum(grams) FROM (
            SELECT weight, 1 AS grams FROM weighed_{n} WHERE weight <= 4
            UNION ALL SELECT weight, grams FROM ngramdb_old.ngramdb_pruned_weights WHERE n = {n}
        ) GROUP BY weight ORDER BY weight
    """)


def _sum_by_context(connection: sa.Connection, n: int, spelling: _Spelling) -> None:
    """Only contexts that the copy holds are named, so nothing dropped or deleted leaves by this table.
    Nor are those seen once that have no next word left, as in ingestion."""
    contexts = f"SELECT '{START if n == 2 else ''}' UNION ALL SELECT context FROM {count_table(n)}"
    if n > 1:
        contexts += f" UNION ALL SELECT {spelling.as_context} FROM {count_table(n - 1)} WHERE count > 1"
    connection.exec_driver_sql(f"""
        INSERT INTO ngramdb_pruned SELECT {n}, context, sum(count), sum(weight) FROM (
            FROM weighed_{n}
            UNION ALL SELECT context, lost_count, lost_weight FROM ngramdb_old.ngramdb_pruned WHERE n = {n}
        ) WHERE context IN ({contexts}) GROUP BY context ORDER BY context
    """)


def _sum_repeats(connection: sa.Connection, n: int, order: int, spelling: _Spelling) -> None:
    """Keep the weights of the rows that stay as they were, although longer rows are gone."""
    if n < order:
        connection.exec_driver_sql(f"""
            INSERT INTO ngramdb_pruned_repeats SELECT {n}, context, next_word, sum(repeats) FROM (
                SELECT {spelling.shorter_context} AS context, next_word, count - 1 AS repeats
                FROM dropped_{n + 1} WHERE count > 1
                UNION ALL
                SELECT context, next_word, lost_repeats FROM ngramdb_old.ngramdb_pruned_repeats WHERE n = {n}
            ) SEMI JOIN {count_table(n)} USING (context, next_word) GROUP BY ALL ORDER BY ALL
        """)
