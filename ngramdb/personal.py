"""What the user has taught: phrases, and changes to the word filter.

They live in a SQLite file beside the store, which several processes can write and no ingest touches.
"""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ngramdb.errors import NgramdbError, UsageError, check_unicode
from ngramdb.files import Files
from ngramdb.text import filter as word_filter
from ngramdb.text import private
from ngramdb.text.tokenisers import WORD

if TYPE_CHECKING:
    import sqlite3

MAX_LEARNED = 1_000_000  # characters in one call

_FORMAT = 1
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    -- `opens` is false for what is left of a phrase after a forgotten word.
    CREATE TABLE IF NOT EXISTS phrases (id INTEGER PRIMARY KEY, text TEXT NOT NULL, opens INTEGER NOT NULL);
    CREATE TABLE IF NOT EXISTS rules (word TEXT PRIMARY KEY, blocked INTEGER NOT NULL);
    -- Changes when anything is forgotten. Until then, a reader need only fetch the new phrases.
    CREATE TABLE IF NOT EXISTS epoch AS SELECT random() AS epoch;
    PRAGMA user_version = {_FORMAT};
    COMMIT;
"""


@dataclass(frozen=True)
class Changes:
    """The file's state, with the phrases after a given one, or all of them in a new epoch."""

    epoch: int = 0
    phrases: list[tuple[int, str, bool]] = field(default_factory=list)
    rules: dict[str, bool] = field(default_factory=dict)


class Personal:
    def __init__(self, files: Files) -> None:
        self.path = files.personal

    @contextmanager
    def _open(self, *, write: bool) -> Iterator["sqlite3.Connection"]:
        import sqlite3

        try:
            if write:
                with suppress(FileExistsError):
                    self.path.touch(0o600, exist_ok=False)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as connection:
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > _FORMAT:
                    raise NgramdbError(f"{self.path} is from a newer ngramdb; upgrade ngramdb to open it")
                if version < _FORMAT:
                    connection.executescript(_SCHEMA)
                connection.execute("PRAGMA secure_delete = ON")
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
                connection.commit()
            if write:  # The kernel's own clock for files is too coarse for readers to see each write by.
                os.utime(self.path, ns=(time.time_ns(),) * 2)
        except (OSError, sqlite3.Error) as error:
            raise NgramdbError(
                f"cannot use {self.path} ({error}); check its folder's permissions and free space, "
                "or move it away to start with nothing learned"
            ) from error

    def changes(self, epoch: int = 0, after: int = 0) -> Changes:
        if not os.access(self.path, os.R_OK):  # missing, or another user's
            return Changes()
        with self._open(write=False) as connection:
            (now,) = connection.execute("SELECT epoch FROM epoch").fetchone()
            query = "SELECT id, text, opens FROM phrases WHERE id > ? ORDER BY id"
            phrases = connection.execute(query, (after if now == epoch else 0,)).fetchall()
            rules = {
                word: bool(blocked) for word, blocked in connection.execute("SELECT word, blocked FROM rules")
            }
        return Changes(now, phrases, rules)

    def learn(self, text: str) -> int:
        check_unicode("the text", text)
        if len(text) > MAX_LEARNED:
            raise UsageError(f"learn takes up to {MAX_LEARNED:,} characters at a time; ingest a larger text")
        lines = [line.strip() for line in text.splitlines() if WORD.split(line)]
        if not lines:
            raise UsageError("there is nothing to learn in that text; give some words")
        with self._open(write=True) as connection:
            connection.executemany("INSERT INTO phrases (text, opens) VALUES (?, 1)", zip(lines))
        return len(lines)

    def forget(self, text: str | None) -> int:
        """Cut words out of every phrase, or with None drop all. Returns the phrases changed."""
        check_unicode("the text", text or "")
        words = [WORD.fold(form) for form in WORD.split(" ".join((text or "").split()))]
        if text is not None and not words:
            raise UsageError("give the word or phrase to forget, or --all for everything")
        if not self.path.exists():
            return 0
        with self._open(write=True) as connection:
            phrases = connection.execute("SELECT text, opens FROM phrases ORDER BY id").fetchall()
            left = [_without(phrase, opens, words) if words else [] for phrase, opens in phrases]
            changed = sum(after != [before] for before, after in zip(phrases, left, strict=True))
            if changed:
                connection.execute("DELETE FROM phrases")
                rows = (row for rows in left for row in rows)
                connection.executemany("INSERT INTO phrases (text, opens) VALUES (?, ?)", rows)
                connection.execute("UPDATE epoch SET epoch = random()")
        return changed

    def rule(self, word: str, *, blocked: bool) -> None:
        check_unicode("the word", word)
        pieces = [word_filter.key(piece) for piece in word.split()]
        key = " ".join(pieces)
        if not key or (len(pieces) > 1 and (blocked or not private.is_long_number(pieces))):
            raise UsageError(f"the filter takes one word at a time, not {word!r}")
        with self._open(write=True) as connection:
            connection.execute("INSERT OR REPLACE INTO rules VALUES (?, ?)", (key, blocked))


def _without(phrase: str, opens: int, words: list[str]) -> list[tuple[str, int]]:
    """What is left of a phrase on either side of each occurrence of some words."""
    pieces = phrase.split()
    tokens = [(at, WORD.fold(form)) for at, piece in enumerate(pieces) for form in WORD.split(piece)]
    cut: set[int] = set()
    for first, (_, word) in enumerate(tokens):
        if words[0] in word:
            run = tokens[first : first + len(words)]
            if len(run) == len(words) and all(
                a in word_filter.parts(b) for a, (_, b) in zip(words, run, strict=True)
            ):
                cut.update(range(run[0][0], run[-1][0] + 1))
    if not cut:
        return [(phrase, opens)]
    fragments = " ".join("\n" if at in cut else piece for at, piece in enumerate(pieces)).split("\n")
    return [(each.strip(), opens and at == 0) for at, each in enumerate(fragments) if each.strip()]
