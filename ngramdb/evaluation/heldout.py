"""In: paths or `texts`. Out: named texts in scratch space, read and tokenised as ingestion would."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ngramdb.arrays import Array
from ngramdb.config import Config
from ngramdb.errors import NgramdbError
from ngramdb.files import Files
from ngramdb.ingest import read, sources, tokenise
from ngramdb.ingest.read import Block
from ngramdb.ingest.sources import File, Request
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.workers import Workers, threads
from ngramdb.progress import Progress
from ngramdb.text.prose import is_wordlike
from ngramdb.text.tokenisers import WORD, Tokeniser

#: A lone folder or glob of up to this many files is taken file by file.
FEW_FILES = 12


@dataclass(frozen=True)
class Text:
    name: str
    blocks: list[Block]


@contextmanager
def workspace(progress: Progress | None) -> Iterator[Workers]:
    """Threads and a temporary folder, far from the store."""
    try:
        with (
            tempfile.TemporaryDirectory(prefix="ngramdb-", ignore_cleanup_errors=True) as folder,
            threads(Path(folder), Budget.of(None), progress) as workers,
        ):
            yield workers
    except OSError as error:
        raise NgramdbError(
            f"cannot go on ({error}); check the path, and the free space in {tempfile.gettempdir()}"
        ) from error


def texts(
    paths: Sequence[str], options: Mapping[str, Any], config: Config, store: Files, workers: Workers
) -> list[Text]:
    """A text for each PATH. With none, one for the `texts` option, or else for each configured source."""

    def requests(*paths: str) -> list[Request]:
        return sources.requests(paths, None, options, config, store, [])

    # One at a time, since two PATHs with one stem are no clash here.
    asked = {each.place: each for path in paths for each in requests(path)}.values() or requests()
    found: list[tuple[str, str, Request, list[File]]] = [
        (each.name, sources.described(each), each, sources.list_files(each, store, workers.scratch))
        for each in asked
    ]
    _, _, request, files = found[0]
    if len(found) == 1 and 1 < len(files) <= FEW_FILES and any(file.size for file in files):
        found = [(requests(file.label)[0].name, file.label, request, [file]) for file in files if file.size]

    tasks = [
        [
            read.Reading(f"text-{number}-{at}", request, spans)
            for at, spans in enumerate(read.batches(read.Span(file, request.unit) for file in files))
        ]
        for number, (_, _, request, files) in enumerate(found)
    ]
    outcomes = iter(read.read_all(workers, list(chain(*tasks))))
    names = [name for name, *_ in found]
    texts = []
    for (name, label, _, _), own in zip(found, tasks, strict=True):
        blocks = [block for written, _ in islice(outcomes, len(own)) for block in written]
        if not blocks:
            raise NgramdbError(f"{label} is empty; give a file that holds text")
        if any(block.has_ngrams for block in blocks):
            raise NgramdbError(f"{label} holds n-grams with their counts; give a file that holds text")
        texts.append(Text(name if names.count(name) == 1 else label, blocks))
    return texts


def records(scratch: Scratch, block: Block) -> pa.Array:
    return scratch.get(block.name)["record"].combine_chunks()


def split(texts: Sequence[Text], tokeniser: Tokeniser, workers: Workers, *, count_targets: bool) -> None:
    """Leave each block's `tokens` in scratch space, and its `target_counts` if they are wanted."""
    work = partial(_split, workers.scratch, tokeniser, count_targets)
    list(workers.map("tokenise", work, (block for text in texts for block in text.blocks)))


def _split(scratch: Scratch, tokeniser: Tokeniser, count_targets: bool, block: Block) -> None:
    forms, ids, lengths = tokenise.split(records(scratch, block), tokeniser)
    scratch.put(f"{block.name}.tokens", tokenise.as_table(forms, ids, tokenise.openings(block, lengths)))
    if count_targets:
        wanted = np.array([is_target(tokeniser, form) for form in forms.to_pylist()])
        counts = np.diff(np.append(0, wanted[ids].cumsum())[np.append(0, lengths.cumsum())])
        scratch.put(f"{block.name}.targets", pa.table({"count": counts}))


def is_target(tokeniser: Tokeniser, form: str) -> bool:
    """Whether a token is one to be predicted. A `word` store never suggests punctuation."""
    return tokeniser is not WORD or is_wordlike(form)


def tokens(scratch: Scratch, block: Block) -> tuple[pa.Array, Array]:
    """A block's forms, and its tokens as ids into them. Id 0 comes before each record."""
    return tokenise.load(scratch, f"{block.name}.tokens")


def target_counts(scratch: Scratch, block: Block) -> Array:
    """How many targets each of a block's records holds."""
    counts: Array = scratch.get(f"{block.name}.targets")["count"].to_numpy()
    return counts
