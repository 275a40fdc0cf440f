"""The DuckDB file, through SQLAlchemy: connections, the schema, the catalogue and users' SQL."""
