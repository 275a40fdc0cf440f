"""The store's tables and macros. The fixed tables come from the Alembic revisions in `migrations/`;
the count tables and the macros over them depend on the store's order, so they are made here."""

from collections.abc import Iterable
from importlib import resources
from pathlib import Path

import sqlalchemy as sa

from ngramdb.database import phrases
from ngramdb.errors import NgramdbError
from ngramdb.text.tokenisers import Tokeniser

REVISIONS = "ngramdb.migrations:."
#: The newest of them.
FORMAT = "0002"
#: For a format, the older ones that lack only tables and columns which a reader can do without.
_READ_AS_THEY_ARE = {"0002": ("0001",)}

#: Tables that a recount fills, besides the count tables.
DERIVED = (
    "ngramdb_forms",
    "ngramdb_forms_after",
    "ngramdb_abbreviations",
    "ngramdb_pruned",
    "ngramdb_pruned_repeats",
    "ngramdb_pruned_weights",
)
#: Those, and the catalogue: all that a write fills afresh.
REFILLED = (*DERIVED, "ngramdb_settings", "ngramdb_tokens", "sources")


def count_table(n: int) -> str:
    return f"ngrams_{n}"


def table_names(connection: sa.Connection) -> set[str]:
    """The tables and views of the database in use. DuckDB's names ignore case, so these are in lower case."""
    query = """
        SELECT lower(table_name) FROM information_schema.tables
        WHERE table_catalog = current_database() AND table_schema = 'main'
    """
    return set(connection.exec_driver_sql(query).scalars())


def check_names_free(connection: sa.Connection, orders: Iterable[int]) -> None:
    """Refuse to put the counts of new orders into tables of the user's."""
    if taken := table_names(connection).intersection(map(count_table, orders)):
        raise NgramdbError(
            f"a higher --order needs the name of your table {min(taken)}; rename that in a DuckDB client"
        )


def read_format(connection: sa.Connection) -> str:
    return str(connection.scalar(sa.text("SELECT version_num FROM ngramdb_version")))


def check_format(connection: sa.Connection, path: Path) -> str:
    """The revision of the store in use. Refuses other databases, and formats newer than ours."""
    if "ngramdb_version" not in table_names(connection):
        raise NgramdbError(f"{path} is not an ngramdb store; name another file with --store")
    revision = read_format(connection)
    if revision > FORMAT:
        raise NgramdbError(f"{path} has format {revision}, from a newer ngramdb; upgrade ngramdb to open it")
    return revision


def is_readable(revision: str) -> bool:
    """Whether a store of this format can be queried without migrating a copy of it."""
    return revision == FORMAT or revision in _READ_AS_THEY_ARE.get(FORMAT, ())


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
    create_macros(connection, order, tokeniser)


def create_macros(
    connection: sa.Connection, order: int, tokeniser: Tokeniser, *, temporary: bool = False
) -> None:
    """Temporary macros hide the stored ones from this connection, and need no writing to the store."""
    rows = (f"SELECT {n} AS n, context, next_word, count FROM {count_table(n)}" for n in range(1, order + 1))
    script = resources.files(__package__).joinpath("macros.sql").read_text("utf-8")
    connection.exec_driver_sql(
        script.format(
            lifetime="TEMPORARY" if temporary else "",
            tokens=phrases.tokens(tokeniser),
            joined=phrases.context(tokeniser),
            rows=" UNION ALL ".join(rows),
            longest=order - 1,
        )
    )
