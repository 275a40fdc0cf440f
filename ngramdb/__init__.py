"""Raw text to DuckDB n-gram tables, and next-word prediction from them."""

# Nothing is imported until it is used, not even `typing`: the command line runs this file before it can
# catch Ctrl-C.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ngramdb.errors import NgramdbError, UsageError
    from ngramdb.model.suggestion import Suggestion
    from ngramdb.store import Store, open
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'ngramdb' has no attribute {name!r}")
        from ngramdb import errors, store

        globals()[name] = getattr(errors if name.endswith("Error") else store, name)
        return globals()[name]

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = ["NgramdbError", "Store", "Suggestion", "UsageError", "open"]
