"""In: a source's records. Out: a file to train on, and a held-out text to test on."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import TEXT
from ngramdb.errors import NgramdbError
from ngramdb.evaluation import heldout
from ngramdb.ingest import sample
from ngramdb.ingest.read import Block
from ngramdb.jobs.scratch import Scratch

#: A longer record is cut between words, so that a text on one line can be split too.
LONGEST = 10_000
_CUT = re.compile(rf".{{1,{LONGEST}}}\S{{0,256}}", re.DOTALL)


@dataclass(frozen=True)
class Split:
    train: str  # a UTF-8 file of one record a line
    train_records: int
    test: heldout.Text


def hold_out(scratch: Scratch, share: float, seed: int, text: heldout.Text) -> Split:
    """Each record goes to one side, by the draw that sampling uses."""
    path = scratch.path(f"{text.blocks[0].name}.txt")
    blocks: list[Block] = []
    passed = 0
    with scratch.fs.open(path, "wb") as train:
        for block in text.blocks:
            records = _shortened(heldout.records(scratch, block))
            numbers = passed + np.arange(len(records))
            passed += len(records)
            # No sample asks about a stretch -1, so these draws are independent of any sample's.
            held = sample.keeps(share, seed, numbers, np.full(len(numbers), -1))
            train.write("\n".join([*records.filter(~held).to_pylist(), ""]).encode())
            if held.any():
                blocks.append(Block(f"{block.name}-test", int(held.sum()), continues=False))
                scratch.put(blocks[-1].name, pa.table({"record": records.filter(held)}))
            scratch.discard([block.name])
    kept = passed - sum(block.records for block in blocks)
    if not blocks or not kept:
        raise NgramdbError(
            f"{text.name} has too few records ({passed:,}) to hold out {share:g} of them; "
            "give more text, or change --holdout"
        )
    return Split(path, kept, heldout.Text(text.name, blocks))


def _shortened(records: pa.Array) -> pa.Array:
    if pc.max(pc.binary_length(records)).as_py() <= LONGEST:
        return records
    return pa.array(
        [part for each in records.to_pylist() for part in _CUT.findall(each) if part.strip()], TEXT
    )
