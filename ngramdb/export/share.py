"""In: a store. Out: a copy to share, with the counts alone: no tokens, names, paths or tables of the user's.

The copy is a new file that only these rows are put into, so nothing else can linger in its free blocks.
"""

from dataclasses import replace
from pathlib import Path

from ngramdb.database import catalogue, schema, snapshot
from ngramdb.export import prune
from ngramdb.export.blocked import OwnBlocks
from ngramdb.files import Files
from ngramdb.jobs.budget import Budget
from ngramdb.jobs.workspace import private_workspace
from ngramdb.min_count import MinCount
from ngramdb.progress import Progress
from ngramdb.text.filter import WordFilter
from ngramdb.text.tokenisers import TOKENISERS


def share(
    files: Files,
    target: Path,
    min_count: MinCount,
    budget: Budget,
    progress: Progress,
    word_filter: WordFilter,
    *,
    keep_private: bool,
) -> None:
    with private_workspace(target.parent, budget, progress) as workspace:
        connection = workspace.connection
        snapshot.take(connection, files, workspace.folder)
        stored, sources = catalogue.read_settings(connection), catalogue.read_sources(connection)
        # The digest guards a recount, which a copy never has.
        settings = replace(
            stored, counts_only=True, min_count=stored.min_count.combined(min_count), digest=""
        )
        # A source's name is most often its file's.
        unnamed = [replace(each, name=f"source-{at}", path="") for at, each in enumerate(sources, 1)]
        tokeniser = TOKENISERS[settings.tokens]

        workspace.open_store()
        schema.migrate(connection)
        schema.create_count_tables(connection, settings.order, tokeniser)
        prune.copy(
            connection, settings.order, tokeniser, min_count, keep_private, OwnBlocks(word_filter), progress
        )
        catalogue.write(connection, settings, unnamed)
        workspace.close_store()
        workspace.store.replace(target)
