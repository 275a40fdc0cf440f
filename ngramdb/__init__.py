"""Raw text to DuckDB n-gram tables, and next-word prediction from them."""

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.model.suggestion import Suggestion
from ngramdb.store import Store, open

__all__ = ["NgramdbError", "Store", "Suggestion", "UsageError", "open"]
