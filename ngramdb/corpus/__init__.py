"""The text that a store keeps, and asking things of it: `search`, `top`, `overlap` and whole entries.

A suffix array over the tokens is cached beside the store. Once it is there, looking up a phrase or an entry
needs neither NumPy nor DuckDB.
"""
