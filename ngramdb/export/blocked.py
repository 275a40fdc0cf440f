"""What the user has blocked, by `block` or by lists of their own.

Those lists stay behind, so a file for other people must leave their words out. The built-in lists apply
wherever such a file is opened, so their words can stay.
"""

import sqlalchemy as sa

from ngramdb.database.connection import quoted
from ngramdb.text.filter import WordFilter


class OwnBlocks:
    def __init__(self, word_filter: WordFilter) -> None:
        self._filter, self._built_in = word_filter, WordFilter(word_filter.level, (), {})
        self.phrases = word_filter.phrases() - self._built_in.phrases()

    def blocks(self, word: str) -> bool:
        return self._filter.is_customised and self._filter.blocks(word) and not self._built_in.blocks(word)

    def words_in(self, connection: sa.Connection) -> set[str]:
        """Of the store that is attached as `ngramdb_old`."""
        query = f"SELECT next_word FROM ngramdb_old.ngrams_1 WHERE {self._filter.is_customised}"
        return set(filter(self.blocks, connection.exec_driver_sql(query).scalars()))

    def phrase_conditions(self) -> list[str]:
        """For each phrase, the SQL condition that a row holds it."""
        row = "lower(' ' || context || ' ' || next_word || ' ')"
        return [f"contains({row}, {quoted(' '.join(('', *each, '')))})" for each in sorted(self.phrases)]
