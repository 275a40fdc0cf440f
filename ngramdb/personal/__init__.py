"""What the user has taught: phrases, and changes to the word filter. No ingest touches them."""

from ngramdb.personal.teaching import MAX_LEARNED, MAX_LEARNED_IN_ALL, Personal

__all__ = ["MAX_LEARNED", "MAX_LEARNED_IN_ALL", "Personal"]
