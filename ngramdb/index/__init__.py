"""The prediction index: a memory-mapped cache of the count tables. The kernel reads its columns.

Opening it needs neither NumPy nor DuckDB, so that a prediction does not pay for importing them.
"""
