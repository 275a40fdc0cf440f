"""Alembic revisions of the store's format."""
