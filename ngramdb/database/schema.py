"""The store's tables and macros. The fixed tables come from the Alembic revisions in `migrations/`;
the count tables and the macros over them depend on the store's order, so they are made here."""

from importlib import resources
from pathlib import Path

import sqlalchemy as sa

from ngramdb.errors import NgramdbError
from ngramdb.text.tokenisers import CHAR, WORD, Tokeniser

REVISIONS = "ngramdb.migrations:."
#: The newest of them.
FORMAT = "0001"

#: Tables that a recount fills, besides the count tables.
DERIVED = ("ngramdb_forms", "ngramdb_pruned", "ngramdb_pruned_repeats", "ngramdb_pruned_weights")
#: Those, and the catalogue: all that a write fills afresh.
REFILLED = (*DERIVED, "ngramdb_settings", "ngramdb_tokens", "sources")


def count_table(n: int) -> str:
    return f"ngrams_{n}"


def check_format(connection: sa.Connection, path: Path) -> str:
    """The revision of the store in use. Refuses other databases, and formats newer than ours."""
    if not sa.inspect(connection).has_table("ngramdb_version"):
        raise NgramdbError(f"{path} is not an ngramdb store; name another file with --store")
    revision = str(connection.scalar(sa.text("SELECT version_num FROM ngramdb_version")))
    if revision > FORMAT:
        raise NgramdbError(f"{path} has format {revision}, from a newer ngramdb; upgrade ngramdb to open it")
    return revision


def migrate(connection: sa.Connection) -> None:
    """Bring the database in use, empty or older, to the newest format."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", REVISIONS)
    command.upgrade(config, "head")


def create_count_tables(connection: sa.Connection, order: int, tokeniser: Tokeniser) -> None:
    """Make the count tables that are missing, and the macros that read them."""
    for n in range(1, order + 1):
        # Long contexts seldom repeat, and zstd writes them a quarter faster than a dictionary does.
        connection.exec_driver_sql(f"""
            CREATE TABLE IF NOT EXISTS {count_table(n)} (
                context VARCHAR {"USING COMPRESSION zstd" if n > 3 else ""}, next_word VARCHAR, count BIGINT
            )""")
    typed = _WORD_TOKENS if tokeniser is WORD else _CHAR_TOKENS if tokeniser is CHAR else _SPACED_TOKENS
    rows = " UNION ALL ".join(_ROWS.format(n=n) for n in range(1, order + 1))
    script = resources.files(__package__).joinpath("macros.sql").read_text("utf-8")
    joined = _CHAR_CONTEXT if tokeniser is CHAR else "array_to_string(tokens, ' ')"
    connection.exec_driver_sql(script.format(tokens=typed, joined=joined, rows=rows, longest=order - 1))


_SPACED_TOKENS = r"regexp_extract_all(phrase, '\S+')"
_WORD_TOKENS = r"regexp_extract_all(replace(nfc_normalize(lower(phrase)), '’', ''''), '\S+')"
_CHAR_TOKENS = r"regexp_extract_all(phrase, '^<s>|(?s:.)')"
_CHAR_CONTEXT = r"""
    CASE WHEN tokens[1] = '<s>' THEN '<s>' ELSE '' END
    || regexp_replace(array_to_string(list_filter(tokens, lambda t: t <> '<s>'), ''), '\\*</?s>', '\\\0', 'g')
"""
_ROWS = """
    SELECT next_word, count FROM ngrams_{n}
    WHERE len(ngramdb_tail(phrase)) = {n} - 1 AND context = ngramdb_context(ngramdb_tail(phrase))
"""
