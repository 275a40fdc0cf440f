"""The first format. docs/sql.md describes each table."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _create(
        "ngramdb_settings",
        order=sa.Integer(),
        tokens=sa.String(),
        min_count=sa.BigInteger(),
        counts_only=sa.Boolean(),
        digest=sa.String(),
    )
    _create(
        "sources",
        name=sa.String(),
        path=sa.String(),
        files=sa.BigInteger(),
        records=sa.BigInteger(),
        tokens=sa.BigInteger(),
        unit=sa.String(),
        sample=sa.Double(),
        seed=sa.BigInteger(),
        ingested_at=sa.DateTime(),
    )
    op.execute("""
        CREATE TABLE ngramdb_tokens (
            source VARCHAR NOT NULL, block BIGINT NOT NULL, piece BIGINT NOT NULL,
            data BLOB NOT NULL USING COMPRESSION uncompressed
        )""")
    _create("ngramdb_forms", word=sa.String(), form=sa.String())
    _create(
        "ngramdb_pruned",
        n=sa.Integer(),
        context=sa.String(),
        lost_count=sa.BigInteger(),
        lost_weight=sa.BigInteger(),
    )
    _create(
        "ngramdb_pruned_repeats",
        n=sa.Integer(),
        context=sa.String(),
        next_word=sa.String(),
        lost_repeats=sa.BigInteger(),
    )
    _create("ngramdb_pruned_weights", n=sa.Integer(), weight=sa.Integer(), grams=sa.BigInteger())


def _create(table: str, **columns: sa.types.TypeEngine[Any]) -> None:
    op.create_table(table, *(sa.Column(name, kind, nullable=False) for name, kind in columns.items()))
