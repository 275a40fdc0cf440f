"""The writes to a store. Adding, replacing and removing a source are all one recount of stored tokens."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import sqlalchemy as sa

from ngramdb.config import Config
from ngramdb.database import catalogue, schema, user_objects
from ngramdb.database.catalogue import Settings, Source
from ngramdb.database.connection import memory_limit
from ngramdb.database.queries import info
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp, sync
from ngramdb.index import current
from ngramdb.index.index import Index
from ngramdb.index.rows import unpack
from ngramdb.ingest import reindex, sources, stages
from ngramdb.ingest.assemble import assemble
from ngramdb.ingest.inputs import overlaps
from ngramdb.ingest.stages import Corpus
from ngramdb.ingest.write import keep_tokens, load
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.cluster import connect
from ngramdb.jobs.publish import publish, rewriting
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.workers import Workers
from ngramdb.jobs.workspace import Workspace
from ngramdb.permissions import Readers
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import TOKENISERS


def create(files: Files) -> None:
    """Make an empty store, unless another process has just made one."""
    with rewriting(files, Budget.of(None), None) as (workspace, stamp):
        if not stamp:
            index = _draft(workspace, files, stamp, Settings(), {}, workspace.workers)
            publish(workspace, index, files, stamp, Readers())


def ingest(
    files: Files, paths: Sequence[str], options: Mapping[str, Any], config: Config, progress: Progress | None
) -> dict[str, Any]:
    began = time.perf_counter()
    chosen = {**config.settings, **options}
    with rewriting(files, Budget.of(chosen.get("memory")), progress) as (workspace, stamp):
        before = catalogue.read_settings(workspace.connection) if stamp else Settings()
        stored = catalogue.read_sources(workspace.connection) if stamp else []
        settings = stages.settled(before, chosen)
        requests = sources.requests(paths, options.get("source"), options, config, files, stored)
        gone = {request.name for request in requests} | overlaps.renamed(requests, stored, config.sources)
        kept = [source for source in stored if source.name not in gone]
        if kept and settings.tokens != before.tokens:
            raise NgramdbError(
                f"this store holds {before.tokens} tokens, which cannot become {settings.tokens} tokens; "
                "ingest all of its sources again in one command, or name a new store with --store"
            )
        # Only a new source narrows the store's permissions, so that a later chmod by the user lasts.
        known = {(source.name, source.path) for source in stored}
        new = [each for each in requests if (each.name, each.place) not in known]
        new_readers = sources.readers(new, files, files.store.parent)
        readers = new_readers & _store_readers(files)
        inputs = [path for each in requests for path in each.paths]
        with connect.workers_for(workspace, files, options, config, readers, inputs) as workers:
            if stamp:
                _check_recountable(workspace, files, stamp, discard_edits=options["discard_edits"])
            if "source" not in options:
                overlaps.check(requests, kept, config.sources, files)
            added = stages.tokenised(requests, settings, files, workers)
            corpus = restored(workspace.connection, kept, workers.scratch) | added
            index = _draft(workspace, files, stamp, settings, corpus, workers)
        stages.check_not_all_pruned(int(unpack(index, 1, 0, index.vocabulary.size)[1].max()), settings)
        publish(workspace, index, files, stamp, new_readers)
    replaced = {source.name for source in stored}
    ingested = [asdict(source) | {"replaced": source.name in replaced} for source in added]
    return {"ingested": ingested, **info(files), "seconds": time.perf_counter() - began}


def remove(
    files: Files, name: str, options: Mapping[str, Any], config: Config, progress: Progress | None
) -> dict[str, Any]:
    budget = Budget.of(options.get("memory") or config.settings.get("memory"))
    with rewriting(files, budget, progress) as (workspace, stamp):
        stored = catalogue.read_sources(workspace.connection)
        kept = [source for source in stored if source.name != name]
        if kept == stored:
            names = ", ".join(source.name for source in stored) or "none"
            raise NgramdbError(f"there is no source '{name}'; this store's sources: {names}")
        settings = catalogue.read_settings(workspace.connection)
        with connect.workers_for(workspace, files, options, config, _store_readers(files)) as workers:
            _check_recountable(workspace, files, stamp, discard_edits=options["discard_edits"])
            index = _draft(
                workspace,
                files,
                stamp,
                settings,
                restored(workspace.connection, kept, workers.scratch),
                workers,
            )
        publish(workspace, index, files, stamp, Readers())
    return {"removed": name, **info(files)}


def _store_readers(files: Files) -> Readers:
    return Readers.of([files.store], files.store.parent)


def restored(connection: sa.Connection, kept: Sequence[Source], scratch: Scratch) -> Corpus:
    """Put stored sources' token blocks back into scratch space."""
    corpus: Corpus = {}
    for number, source in enumerate(kept):
        names = corpus[source] = []
        for data in catalogue.read_blocks(connection, source.name):
            names.append(f"stored-{number}-{len(names)}")
            scratch.write(names[-1], data)
        if not names:
            raise NgramdbError(
                f"the tokens of the source '{source.name}' are gone from the store; "
                "ingest it again, or remove it"
            )
    return corpus


def is_edited(workspace: Workspace, files: Files, stamp: Stamp) -> bool:
    """Whether the counts of the copy in use differ from those that ingestion left."""
    try:
        index = current.find(files, stamp) or reindex.from_tables(workspace, workspace.folder / "old.index")
    except reindex.BadTables:
        return True
    return bool(index.footer["digest"] != catalogue.read_settings(workspace.connection).digest)


def _check_recountable(workspace: Workspace, files: Files, stamp: Stamp, *, discard_edits: bool) -> None:
    if catalogue.read_settings(workspace.connection).counts_only:
        raise NgramdbError(
            f"{files.store.name} is a counts-only copy, which cannot be recounted; "
            "change the store that it came from, and export that again"
        )
    if not discard_edits and (
        catalogue.has_added_values(workspace.connection) or is_edited(workspace, files, stamp)
    ):
        raise NgramdbError(
            f"the rows of {files.store.name} were edited in SQL, and a recount would undo that; "
            "copy the rows that you need into a table of your own, then add --discard-edits"
        )


def recount(workspace: Workspace, settings: Settings, corpus: Corpus, workers: Workers) -> Index:
    """Fill the workspace's open store, and write its index."""
    trie = stages.counted(corpus, settings, workers)
    index = assemble(workspace.index, trie, TOKENISERS[settings.tokens], workspace.workers)
    flushed = workspace.workers.executor.submit(sync, workspace.index)
    load(workspace.connection, index, trie, workers.progress)
    catalogue.write(workspace.connection, replace(settings, digest=index.footer["digest"]), list(corpus))
    flushed.result()
    return index


def _draft(
    workspace: Workspace, files: Files, stamp: Stamp, settings: Settings, corpus: Corpus, workers: Workers
) -> Index:
    """Fill the workspace's store with a corpus's counts, and with all else that the old store holds."""
    connection = workspace.connection
    order_before = catalogue.read_settings(connection).order if stamp else 0
    schema.check_names_free(connection, range(order_before + 1, settings.order + 1))
    workspace.open_store()
    if stamp:
        tables = [schema.count_table(n) for n in range(1, order_before + 1)]
        refilled = [*tables, *schema.REFILLED]
        # The user's tables can need far more memory than ours: a key's index is built in it.
        with memory_limit(connection, workspace.workers.budget.duckdb_memory):
            user_objects.carry_over(connection, files, refilled)
            workspace.detach_store()
        workspace.open_store()
        for table in tables[settings.order :]:
            connection.exec_driver_sql(f"DROP TABLE IF EXISTS {table}")
    else:
        schema.migrate(connection)
    corpus = dict(sorted(corpus.items(), key=lambda item: item[0].name))
    keep_tokens(connection, corpus, workers.scratch)
    workspace.detach_store()  # or DuckDB would hold the tokens in memory while they are counted
    workspace.open_store()
    return recount(workspace, settings, corpus, workers)
