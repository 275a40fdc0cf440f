"""The Python API. Each command has a twin here, which checks its options and hands the work on.

The heavy libraries are imported by the methods that need them, so that predicting starts quickly.
"""

from ngramdb.config import Config
from ngramdb.files import Files
from ngramdb.loader import check_exists
from ngramdb.progress import Progress
from ngramdb.store.base import PathLike
from ngramdb.store.building import Building
from ngramdb.store.exporting import Exporting
from ngramdb.store.generating import Generating
from ngramdb.store.measuring import Measuring
from ngramdb.store.querying import Querying
from ngramdb.store.suggesting import Suggesting
from ngramdb.store.teaching import Teaching


class Store(Measuring, Exporting, Generating, Building, Querying, Suggesting, Teaching):
    """A store on disk. It follows the file: another process's ingest or learning shows at the next call."""


def open(
    path: PathLike | None = None,
    *,
    create: bool = False,
    semantic: bool | str = False,
    progress: Progress | None = None,
) -> Store:
    """Open a store: by default NGRAMDB_STORE, the one that `ngramdb.toml` names, or ./ngrams.duckdb.

    `ngramdb.toml` in the current folder applies when it is about this store.
    """
    config = Config.load()
    path = path or config.store
    store = Store(
        path, config if Files(path).store == config.store.resolve() else None, progress, semantic=semantic
    )
    if create and not store.path.exists():
        from ngramdb.ingest import pipeline

        pipeline.create(store.files)
    check_exists(store.files)
    return store
