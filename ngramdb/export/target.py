"""Where an export goes. It is written aside and renamed into place, and never over a store."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from ngramdb.config import Config
from ngramdb.database import queries
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.export import arpa, counts
from ngramdb.export.combined import word_list
from ngramdb.export.formats import SHARED, Request
from ngramdb.export.share import share
from ngramdb.export.shrink import shrink
from ngramdb.files import Files, copy_access, sync
from ngramdb.index.model_file import check_not_model
from ngramdb.ingest.reindex import rebuild
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.failures import translate_errors
from ngramdb.jobs.workspace import exclusive
from ngramdb.loader import word_filter
from ngramdb.min_count import MinCount
from ngramdb.model.predictor import Predictor
from ngramdb.permissions import Readers
from ngramdb.personal import Personal
from ngramdb.progress import Progress
from ngramdb.text.filter import WordFilter


def export(
    files: Files,
    current: Callable[[], Predictor],
    request: Request,
    config: Config,
    memory: str | int | None,
    progress: Progress,
) -> None:
    target, format, min_count = request.target, request.format, request.min_count
    if format == "duckdb" or (format == "arpa" and min_count != MinCount()):
        check_not_model(files.store)
    with translate_errors(target):
        budget = Budget.of(memory)
        _check(files, target, format)
        with _draft(target, None if format in SHARED else files.store, progress) as draft:
            if format == "duckdb":
                hidden = word_filter(config, Personal(files).rules(), request.filter)
                share(files, draft, min_count, budget, progress, hidden, keep_private=request.keep_private)
                # An earlier copy's log would corrupt this one, and its index would keep what is now pruned.
                for stale in (Files(target).wal, Files(target).index):
                    stale.unlink(missing_ok=True)
                return
            if format == "ngram":
                shrink(current(), draft, request, budget, progress)
                return
            with pa.output_stream(draft, compression="gzip" if target.suffix == ".gz" else None) as output:
                if format == "combined":
                    output.write(word_list(current(), request, Budget.of(memory)))
                elif format != "arpa":
                    write = counts.write_csv if format == "csv" else counts.write_parquet
                    write(current().index, output, min_count, progress)
                elif min_count == MinCount():
                    arpa.write(current().index, output, progress)
                else:  # What is pruned must pass its weight to the shorter contexts, in a model of its own.
                    pruned = Files(draft.with_name("pruned.duckdb"))
                    share(
                        files,
                        pruned.store,
                        min_count,
                        budget,
                        progress,
                        WordFilter("off", (), {}),
                        keep_private=True,
                    )
                    arpa.write(rebuild(pruned, memory, progress), output, progress)


def _check(files: Files, target: Path, format: str) -> None:
    if files.owns(target) or (target.exists() and target.samefile(files.store)):
        raise UsageError(f"{target} belongs to the store itself; export to another name")
    if not target.parent.is_dir():
        raise NgramdbError(f"there is no folder {target.parent}; make it first, or export to another")
    if not target.exists():
        return
    if not target.is_file():
        raise UsageError(f"{target} is not a plain file; give the name of a file to write")
    with target.open("rb") as file:
        head = file.read(12)
    if format == "duckdb" and head and not _is_shared_copy(target):
        raise NgramdbError(f"{target} exists and is not an earlier counts-only copy; export to another name")
    if format != "duckdb" and head[8:] == b"DUCK":
        raise NgramdbError(f"{target} is a DuckDB database, which would be lost; export to another name")


def _is_shared_copy(path: Path) -> bool:
    try:
        return not queries.info(Files(path))["holds_text"]
    except NgramdbError:
        return False


@contextmanager
def _draft(target: Path, as_private_as: Path | None, progress: Progress) -> Iterator[Path]:
    """A path to write, in a private folder. If we are killed, the next export to the name clears it."""
    folder = target.with_name(f".{target.name}.export")
    with exclusive(folder, progress):
        try:
            draft = folder / "draft"
            yield draft
            sync(draft)
            if target.exists():
                copy_access(target, draft)
            elif as_private_as:
                Readers.of([as_private_as], as_private_as.parent).restrict(draft)
            draft.replace(target)
        finally:
            Path(f"{folder}.lock").unlink(missing_ok=True)
