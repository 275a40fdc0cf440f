"""In: a store. Out: a copy to share, with the counts alone: no tokens, names, paths or tables of the user's.

The copy is a new file that only these rows are put into, so nothing else can linger in its free blocks.
"""

from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from ngramdb.database import catalogue, schema, snapshot
from ngramdb.database.catalogue import Settings
from ngramdb.errors import NgramdbError
from ngramdb.files import Files
from ngramdb.ingest import pipeline
from ngramdb.jobs.publish import private_workspace
from ngramdb.jobs.workers import Budget
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import TOKENISERS


def share(files: Files, target: Path, min_count: int, budget: Budget, progress: Progress | None) -> None:
    with private_workspace(target.parent, budget, progress) as workspace:
        connection = workspace.connection
        stamp = snapshot.take(connection, files, workspace.folder)
        stored, sources = catalogue.read_settings(connection), catalogue.read_sources(connection)
        settings = replace(stored, counts_only=True, min_count=max(stored.min_count, min_count))
        # A source's name is most often its file's.
        unnamed = {each: replace(each, name=f"source-{at}", path="") for at, each in enumerate(sources, 1)}
        prunes = settings.min_count > stored.min_count
        edited = settings.min_count > 1 and pipeline.is_edited(workspace, files, stamp)
        if prunes and (stored.counts_only or edited):
            raise NgramdbError(
                "--min-count recounts the stored text, and this store "
                f"{'holds none' if stored.counts_only else 'was edited in SQL since'}; export without it"
            )
        corpus = pipeline.restored(connection, sources, workspace.workers.scratch) if prunes else {}

        workspace.open_store()
        schema.migrate(connection)
        if prunes:
            pipeline.recount(
                workspace, settings, {unnamed[each]: corpus[each] for each in corpus}, workspace.workers
            )
        else:
            _copy_counts(connection, settings, workspace.workers.progress)
            _copy_side_tables(connection, settings, edited)
            catalogue.write(connection, settings, list(unnamed.values()))
        workspace.close_store()
        workspace.store.replace(target)


def _copy_counts(connection: sa.Connection, settings: Settings, progress: Progress) -> None:
    schema.create_count_tables(connection, settings.order, TOKENISERS[settings.tokens])
    for n in range(1, settings.order + 1):
        progress("copy tables", n - 1, settings.order)
        table = schema.count_table(n)
        connection.exec_driver_sql(
            f"INSERT INTO {table} SELECT context, next_word, count FROM ngramdb_old.{table} WHERE count > 0"
        )


def _copy_side_tables(connection: sa.Connection, settings: Settings, edited: bool) -> None:
    """Words and phrases that the user deleted from the counts must not leave by way of these."""
    tables = [schema.count_table(n) for n in range(1, settings.order + 1)]
    rows = " UNION ALL ".join(f"SELECT context, next_word FROM {table}" for table in tables)
    kept = {"ngramdb_forms": "word IN (SELECT next_word FROM ngrams_1)"}
    if edited:
        kept["ngramdb_pruned"] = f"context IN (SELECT context FROM ({rows}))"
        kept["ngramdb_pruned_repeats"] = f"(context, next_word) IN ({rows})"
    for table in schema.DERIVED:
        columns = ", ".join(connection.exec_driver_sql(f"FROM {table} LIMIT 0").keys())
        connection.exec_driver_sql(
            f"INSERT INTO {table} SELECT {columns} FROM ngramdb_old.{table} WHERE {kept.get(table, 'true')}"
        )
