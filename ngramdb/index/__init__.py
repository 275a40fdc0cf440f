"""The prediction index: a memory-mapped cache of the count tables, laid out as a trie.

Reading it needs the standard library alone, so that a prediction does not pay for importing NumPy.
"""
