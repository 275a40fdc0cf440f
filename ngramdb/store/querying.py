"""Methods that read the tables."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ngramdb.live import check_exists
from ngramdb.store.base import Base

if TYPE_CHECKING:
    from ngramdb.database.queries import Result


class Querying(Base):
    def info(self) -> dict[str, Any]:
        """The sources, the settings, the rows of each table, and the files' sizes."""
        check_exists(self.files)
        from ngramdb.database import queries

        return queries.info(self.files)

    def sql(self, query: str, parameters: Sequence[Any] | Mapping[str, Any] | None = None) -> "Result":
        """Run read-only SQL. Bind `?` from a sequence, or `:name` from a mapping. Rows stream."""
        check_exists(self.files)
        from ngramdb.database import queries

        return queries.sql(self.files, query, parameters)
