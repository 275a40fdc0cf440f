"""Raw text to count tables and their index, with a module for each stage:

    sources -> read -> sample -> tokenise -> vocabulary -> partition -> count -> assemble -> write

`pipeline` runs them in that order. `reindex` makes the same index from the tables alone, and `dataset`
writes the counts as Parquet instead. `assemble` uses `smooth` and `pack`.
"""
