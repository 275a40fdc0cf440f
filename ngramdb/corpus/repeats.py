"""In: blocks of tokens. Out: the entries, which are the short records that occur more than once."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from ngramdb.arrays import TEXT, Array, spans
from ngramdb.corpus.blocks import Tokens
from ngramdb.database.connection import memory_limit
from ngramdb.index.rows import as_strings
from ngramdb.jobs.workspace import Workspace
from ngramdb.kernel.entries import Entries
from ngramdb.kernel.vocabulary import Strings
from ngramdb.options import MAX_ENTRY
from ngramdb.text.tokenisers import Tokeniser

_RECORDS = pa.schema({"words": TEXT, "forms": TEXT, "count": pa.int64()})
# `forms` is the commonest way to write an entry: a space and then its very text, where the spacing is known,
# and otherwise its forms between spaces. It is '' where the entry's words will do as they are.
_ENTRIES = """
    SELECT words, first(forms ORDER BY count DESC, forms) AS forms, sum(count)::BIGINT AS count
    FROM (
        SELECT words, forms, sum(count) AS count FROM records
        SEMI JOIN (SELECT hash(words) AS code FROM records GROUP BY code HAVING sum(count) > 1)
        ON hash(words) = code
        GROUP BY ALL
    )
    GROUP BY words HAVING sum(count) > 1 ORDER BY words
"""


def write_records(
    path: str, tokens: Tokens, words: pa.Array, tokeniser: Tokeniser, *, is_last_whole: bool
) -> None:
    """A block's short records, spelt by `words`, which has the word of each of its forms."""
    edges = np.append(tokens.starts, len(tokens.ids))
    lengths = np.diff(edges) - 1
    kept = lengths <= (MAX_ENTRY * tokeniser.tokens_per_word)
    kept[-1:] &= is_last_whole
    places = spans(tokens.starts[kept] + 1, lengths[kept])
    ids, offsets = tokens.ids[places], np.append(0, lengths[kept].cumsum())

    def joined(pieces: pa.Array, joiner: str) -> pa.Array:
        return pc.binary_join(pa.LargeListArray.from_arrays(offsets, pieces), pa.scalar(joiner, TEXT))

    keys, forms = joined(words.cast(TEXT).take(ids), tokeniser.joiner), tokens.forms.cast(TEXT)
    if tokens.is_tight is None:
        forms = joined(forms.take(ids), tokeniser.joiner)
        is_plain = pc.equal(keys, forms)
    else:
        both = pa.concat_arrays([pc.binary_replace_slice(forms, 0, 0, " "), forms])
        forms = joined(both.take(ids + len(forms) * tokens.is_tight[places]), "")
        is_letters = pc.ascii_is_alpha(pc.replace_substring(keys, " ", ""))
        is_plain = pc.and_(is_letters, pc.equal(keys, pc.ascii_ltrim(forms, " ")))
    forms = pc.if_else(is_plain, pa.scalar("", TEXT), forms)
    table = pa.table([keys, forms, tokens.weights[kept]], schema=_RECORDS)
    pq.write_table(table, path, compression="none", use_dictionary=False, write_statistics=False)


def columns(workspace: Workspace, paths: list[str]) -> dict[str, Array]:
    """What `Corpus` reads its entries from."""
    table = _RECORDS.empty_table()
    if paths:
        driver: Any = workspace.connection.connection.driver_connection
        with memory_limit(workspace.connection, workspace.workers.budget.duckdb_memory // 2):
            driver.register("records", ds.dataset(paths, _RECORDS, format="parquet"))
            table = driver.execute(_ENTRIES).to_arrow_table()
    sums = np.append(0, table["count"].to_numpy().cumsum())
    found = {"entry_sums": sums, "entry_tree": np.zeros(len(table), np.int32)}
    for name, column in (("entry", "words"), ("entry_form", "forms")):
        found[f"{name}_offsets"], found[f"{name}_data"] = as_strings(table[column].combine_chunks())
    keys = Strings(found["entry_offsets"].data, found["entry_data"].data)
    Entries(keys, sums.data, found["entry_tree"].data).fill_tree(found["entry_tree"].data)
    return found
