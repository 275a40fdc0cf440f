"""Runs the revisions on the connection that `ngramdb.database.schema.migrate` supplies."""

from alembic import context
from duckdb_sqlalchemy import alembic_impl  # noqa: F401 - teaches Alembic the dialect

context.configure(connection=context.config.attributes["connection"], version_table="ngramdb_version")
context.run_migrations()
