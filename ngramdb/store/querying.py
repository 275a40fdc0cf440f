"""Methods that read the tables."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ngramdb.errors import check_unicode
from ngramdb.files import Files
from ngramdb.loader import check_exists
from ngramdb.store.base import Base, PathLike, as_paths

if TYPE_CHECKING:
    from ngramdb.database.queries import Result


class Querying(Base):
    def info(self) -> dict[str, Any]:
        """The sources, the settings, the rows of each table, and the files' sizes."""
        check_exists(self.files)
        from ngramdb.database import queries

        return queries.info(self.files)

    def sql(
        self,
        query: str,
        parameters: Sequence[Any] | Mapping[str, Any] | None = None,
        *,
        attach: PathLike | Iterable[PathLike] = (),
    ) -> "Result":
        """Run read-only SQL, and stream its rows. Bind `?` from a sequence, or `:name` from a mapping.

        Each store in `attach` can be read too, under its file's stem.
        """
        check_unicode("the query", query)
        others = list(map(Path, as_paths(attach)))
        for files in (self.files, *map(Files, others)):
            check_exists(files)
        from ngramdb.database import queries

        return queries.sql(self.files, query, parameters, others)
