"""Learning, forgetting, blocking and allowing.

Phrases and allowed words are in a SQLite file that only its owner can read, and that several processes can
write. Each further profile has another such file. Blocked words bind everyone, so they have a file of
their own.
"""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING

from ngramdb.errors import NgramdbError, UsageError, check_unicode
from ngramdb.files import Files
from ngramdb.options import PROFILE
from ngramdb.personal import blocked as blocked_words
from ngramdb.text import filter as word_filter
from ngramdb.text.tokenisers import WORD

if TYPE_CHECKING:
    import sqlite3

MAX_LEARNED = 1_000_000  # characters in one call
MAX_LEARNED_IN_ALL = 5_000_000

_FORMAT = 1
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    -- `opens` is false for what is left of a phrase after a forgotten word.
    CREATE TABLE IF NOT EXISTS phrases (id INTEGER PRIMARY KEY, text TEXT NOT NULL, opens INTEGER NOT NULL);
    -- Only a file from 0.1.0 has `blocked` rows. Its owner's next read adds them to the shared list.
    CREATE TABLE IF NOT EXISTS rules (word TEXT PRIMARY KEY, blocked INTEGER NOT NULL);
    -- Changes when anything is forgotten. Until then, a reader need only fetch the new phrases.
    CREATE TABLE IF NOT EXISTS epoch AS SELECT random() AS epoch;
    PRAGMA user_version = {_FORMAT};
    COMMIT;
"""


class Personal:
    """One profile's phrases. The filter's rules are the store's, so they are the default profile's alone."""

    def __init__(self, files: Files, profile: str = PROFILE.default) -> None:
        self._files = files
        self.path = files.personal if profile == PROFILE.default else files.profiles / _file_name(profile)

    @contextmanager
    def _open(self, *, write: bool) -> Iterator["sqlite3.Connection"]:
        import sqlite3

        try:
            if write:
                if self.path.parent == self._files.profiles:
                    self.path.parent.mkdir(0o700, exist_ok=True)
                with suppress(FileExistsError):
                    self.path.touch(0o600, exist_ok=False)
            with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as connection:
                version = _format_of(connection)
                if version > _FORMAT:
                    raise NgramdbError(f"{self.path} is from a newer ngramdb; upgrade ngramdb to open it")
                if write and version < _FORMAT:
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

    def phrases(self, epoch: int = 0, after: int = 0) -> tuple[int, list[tuple[int, str, bool]]]:
        """The file's epoch, and its phrases after a given one, or all of them in a new epoch.

        An account that cannot read the file gets none.
        """
        if os.access(self.path, os.R_OK):
            with self._open(write=False) as connection:
                if _format_of(connection):
                    (now,) = connection.execute("SELECT epoch FROM epoch").fetchone()
                    query = "SELECT id, text, opens FROM phrases WHERE id > ? ORDER BY id"
                    return now, connection.execute(query, (after if now == epoch else 0,)).fetchall()
        return 0, []

    def rules(self) -> dict[str, bool]:
        """Whether each word is blocked. An account that cannot read the owner's file gets no allowed ones."""
        rules = {}
        if os.access(self.path, os.R_OK):
            with self._open(write=False) as connection:
                if _format_of(connection):
                    rules = {
                        word: bool(blocked) for word, blocked in connection.execute("SELECT * FROM rules")
                    }
                # Inside the transaction, so that a word which is being allowed is not blocked again.
                blocked_words.share(self._files, {word for word in rules if rules[word]})
        else:
            blocked_words.share(self._files, set())
        return rules | dict.fromkeys(blocked_words.read(self._files), True)

    def learn(self, text: str) -> int:
        check_unicode("the text", text)
        if len(text) > MAX_LEARNED:
            raise UsageError(f"learn takes up to {MAX_LEARNED:,} characters at a time; ingest a larger text")
        # SQLite would stop counting a phrase's characters at a NUL.
        lines = [line.strip() for line in text.replace("\0", " ").splitlines() if WORD.split(line)]
        if not lines:
            raise UsageError("there is nothing to learn in that text; give some words")
        with self._open(write=True) as connection:
            (held,) = connection.execute("SELECT coalesce(sum(length(text)), 0) FROM phrases").fetchone()
            if held + sum(map(len, lines)) > MAX_LEARNED_IN_ALL:
                raise UsageError(
                    f"a profile learns up to {MAX_LEARNED_IN_ALL:,} characters in all, and this one has "
                    f"{held:,}, so nothing was added; forget some, or ingest the text instead"
                )
            connection.executemany("INSERT INTO phrases (text, opens) VALUES (?, 1)", zip(lines))
        return len(lines)

    def forget(self, text: str | None) -> int:
        """Cut a text out of every phrase, or with None drop all. Returns the phrases changed."""
        check_unicode("the text", text or "")
        if text is not None and not WORD.split(" ".join(text.split())):
            raise UsageError("give the word or phrase to forget, or --all for everything")
        try:
            self.path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return 0
        except OSError:  # it may be there, and opening it says what is wrong
            pass
        from ngramdb.personal.erasing import Eraser

        eraser = None if text is None else Eraser(text)
        with self._open(write=True) as connection:
            phrases = connection.execute("SELECT text, opens FROM phrases ORDER BY id").fetchall()
            left = [eraser.without(phrase, opens) if eraser else [] for phrase, opens in phrases]
            changed = sum(after != [before] for before, after in zip(phrases, left, strict=True))
            if changed:
                connection.execute("DELETE FROM phrases")
                rows = (row for rows in left for row in rows)
                connection.executemany("INSERT INTO phrases (text, opens) VALUES (?, ?)", rows)
                connection.execute("UPDATE epoch SET epoch = random()")
        return changed

    def rule(self, word: str, *, blocked: bool) -> None:
        """Block a word, pattern or phrase for every reader, or unblock it and allow it for this one."""
        check_unicode("the word", word)
        key = word_filter.entry_key(word)
        if not key.strip() or key.count(" ") >= word_filter.LONGEST_PHRASE or (" " in key and "*" in key):
            raise UsageError(
                f"the filter cannot take {word!r}; give a word, a pattern with *, "
                f"or a phrase of up to {word_filter.LONGEST_PHRASE} words"
            )
        was_blocked = self.rules().get(key, False)
        is_shared = key in blocked_words.read(self._files)
        if blocked or is_shared:
            blocked_words.check_may_change(self._files)
        if blocked:
            blocked_words.change(self._files, add=[key])
            return
        with self._open(write=True) as connection:
            if was_blocked and word_filter.is_pattern(key):  # undoing `*@*` must not allow every address
                connection.execute("DELETE FROM rules WHERE word = ?", (key,))
            else:
                connection.execute("INSERT OR REPLACE INTO rules VALUES (?, 0)", (key,))
        if key in blocked_words.read(self._files):
            blocked_words.change(self._files, remove=[key])


def _format_of(connection: "sqlite3.Connection") -> int:
    """0 for a file with no tables yet, as a first write that failed leaves it."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def _file_name(profile: str) -> str:
    """A digest, so that no name is taken for a path, and no file system takes two names for one."""
    from hashlib import sha256

    return sha256(PROFILE.check(profile).encode()).hexdigest()
