"""In: a store. Out: a copy to share, with the counts alone: no tokens, paths or tables of the user's."""

from dataclasses import replace
from pathlib import Path

from ngramdb.database import catalogue, queries, schema, snapshot
from ngramdb.errors import NgramdbError
from ngramdb.files import Files
from ngramdb.ingest import pipeline
from ngramdb.ingest.publish import explained, workshop
from ngramdb.ingest.workers import Budget
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import TOKENISERS


def share(
    files: Files, target: Path, min_count: int | None, budget: Budget, progress: Progress | None
) -> None:
    if target.exists() and not _is_shared_copy(target):
        raise NgramdbError(f"{target} exists and is not an earlier counts-only copy; choose another name")
    with explained(target), workshop(target.parent, budget, progress) as shop:
        connection = shop.connection
        stamp = snapshot.take(connection, files, shop.folder)
        stored, sources = catalogue.read_settings(connection), catalogue.read_sources(connection)
        settings = replace(stored, counts_only=True, min_count=max(stored.min_count, min_count or 1))
        prunes = settings.min_count > stored.min_count
        if prunes and (stored.counts_only or pipeline.is_edited(shop, files, stamp)):
            raise NgramdbError(
                "pruning recounts the stored text, which a counts-only or edited store does not match; "
                "export without --min-count"
            )
        corpus = pipeline.restored(connection, sources, shop.workers.scratch) if prunes else {}

        shop.open_store()
        schema.migrate(connection)
        if prunes:
            pipeline.recount(
                shop, settings, {replace(key, path=""): corpus[key] for key in corpus}, shop.workers
            )
        else:
            schema.create_count_tables(connection, settings.order, TOKENISERS[settings.tokens])
            for table in (*map(schema.count_table, range(1, settings.order + 1)), *schema.DERIVED):
                columns = "context, next_word, count" if table not in schema.DERIVED else "*"
                connection.exec_driver_sql(f"INSERT INTO {table} SELECT {columns} FROM ngramdb_old.{table}")
            catalogue.write(connection, settings, [replace(source, path="") for source in sources])
        shop.close_store()
        Files(target).wal.unlink(missing_ok=True)
        shop.store.replace(target)


def _is_shared_copy(path: Path) -> bool:
    try:
        return not queries.info(Files(path))["holds_text"]
    except NgramdbError:
        return False
