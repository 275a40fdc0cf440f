"""In: an index and a size. Out: the best model file that fits."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from ngramdb.arrays import Array
from ngramdb.errors import UsageError
from ngramdb.export import candidates, gains
from ngramdb.export.formats import Request
from ngramdb.export.kept import Cutter
from ngramdb.export.withheld import withheld
from ngramdb.index import model_file
from ngramdb.ingest.assemble import Columns, write_body
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.workers import threads
from ngramdb.model.predictor import Predictor
from ngramdb.progress import Progress

#: About how many bytes an n-gram takes in the file.
_STORED = 5
#: There are at least so many candidates for each n-gram that fits, if the store and the memory allow.
_CHOICE = 5
#: The search ends at a file that fills this share of the size.
_FULL = 0.98


def shrink(predictor: Predictor, path: Path, request: Request, budget: Budget, progress: Progress) -> None:
    index = predictor.index
    progress("choose n-grams", 0, 1)
    levels = candidates.load(index, request.min_count.at(1), budget, _CHOICE * request.size // _STORED)
    left_out = withheld(predictor, levels, request)
    worths = gains.worths(index, levels, left_out)
    capitals = gains.worths_of_capitals(levels, worths[1], left_out)
    ranked = np.concatenate([each[(each > 0) & (each < np.inf)] for each in worths])
    if not len(ranked):
        raise request.nothing_to_keep()
    ranked.sort()
    progress("choose n-grams", 1, 1)

    with (
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
        threads(Path(folder), budget, None) as workers,
    ):
        cutter, trial = Cutter(index, levels, workers.scratch), Path(folder, "trial")

        def write(count: int) -> int:
            """Try the best `count` n-grams, and keep the file if it fits."""
            least = ranked[len(ranked) - count]
            kept = [each >= least for each in worths]
            trie = cutter.trie(kept, capitals >= least)
            footer = write_body(trial, model_file.HEADER, trie, index.tokeniser, workers, _compressed)
            rows = [
                int(np.count_nonzero(level.counts[flags])) for level, flags in zip(levels, kept, strict=True)
            ]
            facts = {
                "discounts": index.footer["discounts"],
                "min_count": request.min_count.plain(index.order),
                "rows": rows[1:],
            }
            model_file.seal_model(trial, footer | facts)
            size = trial.stat().st_size
            if size <= request.size:
                trial.replace(path)
            return size

        progress("fit the size", 0, 1)
        _fit(write, len(ranked), request.size)
        progress("fit the size", 1, 1)


def _compressed(columns: Columns, _: Array) -> Columns:
    return {
        name: np.frombuffer(model_file.compressed(name, values.data), np.uint8)
        for name, values in columns.items()
    }


def _fit(write: Callable[[int], int], most: int, size: int) -> None:
    """Search for the number of n-grams that fills a size. A file grows almost in step with that number."""
    fits, fits_size, too_many, too_many_size = 0, 0, most + 1, 0
    target, count, tries = size * (1 + _FULL) / 2, size / _STORED, 0
    while fits + 1 < too_many and fits_size < _FULL * size:
        tried = min(max(round(count), fits + 1), too_many - 1)
        if (found := write(tried)) <= size:
            fits, fits_size = tried, found
        else:
            too_many, too_many_size = tried, found
        tries += 1
        if not too_many_size:
            count = fits * target / fits_size
        elif tries < 5:
            count = fits + (too_many - fits) * (target - fits_size) / (too_many_size - fits_size)
        else:  # it does not: the header is most of it, or all word ids have grown by a bit
            count = (fits + too_many) / 2
    if not fits:
        raise UsageError(f"no model fits in {size:,} bytes; give a --size of {too_many_size:,} or more")
