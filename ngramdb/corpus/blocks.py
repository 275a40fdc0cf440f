"""In: the token blocks of a store's sources. Out: one vocabulary for them all, and their tokens by it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT, Array
from ngramdb.ingest import ngrams, tokenise
from ngramdb.ingest.pieces import joined_lines, split_lines
from ngramdb.ingest.vocabulary import BATCH
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.workers import Workers
from ngramdb.text.markers import BREAK
from ngramdb.text.tokenisers import Tokeniser


@dataclass(frozen=True)
class Block:
    name: str
    source: str
    #: Whether it starts with a record, and not with the rest of one.
    opens: bool


@dataclass(frozen=True)
class Tokens:
    """A block's forms, its tokens as places among them, and the start and the weight of each record."""

    forms: pa.Array
    ids: Array
    starts: Array
    weights: Array
    #: Whether no space came before each token, if the block says.
    is_tight: Array | None


@dataclass(frozen=True)
class Numbering:
    words: pa.Array  # in string order
    forms: pa.Array  # in the order of their words
    form_words: Array
    #: The number of each form, by the order in which the forms were met.
    numbers: Array

    def of(self, scratch: Scratch, block: Block) -> Array:
        """The number of each of a block's forms."""
        numbers: Array = self.numbers[np.frombuffer(scratch.read(f"{block.name}.met"), np.int32)]
        return numbers


def load(scratch: Scratch, name: str) -> Tokens | None:
    """None for a list of n-grams."""
    table = scratch.get(name)
    if ngrams.is_list(table):
        return None
    forms, ids, times = tokenise.columns(table)
    starts = np.flatnonzero(ids == 0)
    weights = times[starts] if len(times) else np.ones(len(starts), np.int64)
    is_tight = table["tight"].to_numpy() if "tight" in table.column_names else None
    return Tokens(forms, ids, starts, weights, is_tight)


def survey(
    named: Sequence[tuple[str, str]], tokeniser: Tokeniser, workers: Workers
) -> tuple[list[Block], Numbering]:
    """Of some blocks, each after its source, those that hold text, and the numbers of their forms."""
    scratch, blocks = workers.scratch, []
    met, batch = pa.array([BREAK], TEXT), dict[str, pa.Array]()
    for done, (source, name) in enumerate(named, 1):
        if tokens := load(scratch, name):
            blocks.append(Block(name, source, bool(tokens.ids[0] == 0)))
            batch[name] = tokens.forms.cast(TEXT)
        if done == len(named) or sum(map(len, batch.values())) > max(len(met), BATCH):
            met, batch = _added(scratch, met, batch), {}
        workers.progress("read the text", done, len(named))

    folded = pa.concat_arrays([pa.array([""], TEXT), *_folded(met[1:], tokeniser)])
    order = pc.sort_indices(folded).to_numpy()
    words = folded.take(order).dictionary_encode()
    numbers = np.empty(len(order), np.int32)
    numbers[order] = np.arange(len(order))
    return blocks, Numbering(words.dictionary, met.take(order), words.indices.to_numpy(), numbers)


def _added(scratch: Scratch, met: pa.Array, batch: dict[str, pa.Array]) -> pa.Array:
    """The forms met so far, with a batch's after them. Each block's places among them go to scratch space."""
    encoded = pa.concat_arrays([met, *batch.values()]).dictionary_encode()
    places, first = encoded.indices.to_numpy(), len(met)
    for name, forms in batch.items():
        scratch.write(f"{name}.met", places[first : first + len(forms)])
        first += len(forms)
    return encoded.dictionary


def _folded(forms: pa.Array, tokeniser: Tokeniser) -> Iterator[pa.Array]:
    for first in range(0, len(forms), BATCH):
        yield split_lines(tokeniser.fold(joined_lines(forms[first : first + BATCH])))
