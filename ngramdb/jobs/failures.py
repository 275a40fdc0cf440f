"""What to tell the user when a job fails for want of space, memory or permission."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ngramdb.database.connection import DATABASE_ERRORS, reason
from ngramdb.errors import NgramdbError


@contextmanager
def translate_errors(target: Path) -> Iterator[None]:
    """Report the failures of a job that was to replace `target`."""
    try:
        yield
    except (OSError, MemoryError, *DATABASE_ERRORS) as error:
        cause = reason(error) or "out of memory"
        remedy = (
            "raise --memory"
            if "out of memory" in cause.lower() or "failed to pin" in cause
            else "check the free space and the permissions"
        )
        raise NgramdbError(f"{target.name} was left as it was ({cause[:300]}); {remedy}") from error
