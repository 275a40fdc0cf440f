"""Capitals in context, abbreviations, sources with counts, and a minimum count for each order.

docs/sql.md describes each table. This only adds tables and a column, which stay empty until the next recount.
So a store of format 0001 can be read as it is.
From this format on, a block of `ngramdb_tokens` may hold counts, which older code would lose or fail on.
"""

import sqlalchemy as sa
from alembic import op

from ngramdb.database import catalogue

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _create_of_text("ngramdb_forms_after", "context", "next_word", "context_form", "form")
    _create_of_text("ngramdb_abbreviations", "word", "form")
    op.execute("ALTER TABLE ngramdb_settings ADD COLUMN min_counts BIGINT[]")
    catalogue.refresh_macros(op.get_bind())


def _create_of_text(table: str, *columns: str) -> None:
    op.create_table(table, *(sa.Column(name, sa.String(), nullable=False) for name in columns))
