"""Keeps a running process's model in step with the store and the learned phrases on disk."""

import os
import threading
from functools import partial

from ngramdb.config import Config
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp, stamp_of
from ngramdb.index import current
from ngramdb.index.trie import Index
from ngramdb.model.learned import Learned
from ngramdb.model.predictor import Predictor
from ngramdb.personal import Changes, Personal
from ngramdb.progress import Progress
from ngramdb.text.filter import WordFilter


def check_exists(files: Files) -> None:
    if not files.store.is_file():
        raise NgramdbError(
            f"there is no store at {files.store}; "
            "make one with: ngramdb ingest PATH, or name another with --store"
        )


class Loader:
    def __init__(self, files: Files, config: Config, progress: Progress | None) -> None:
        self._files, self._config, self._progress = files, config, progress
        self._taught = str(files.personal), str(files.blocked)
        self._lock = threading.Lock()
        self._state: tuple[Stamp, Stamp, Predictor] | None = None
        self._news = Changes()
        self._last_phrase = 0

    def predictor(self) -> Predictor:
        """Costs a few system calls when nothing has changed."""
        state = self._state
        if state and state[0] == self._files.stamp() and state[1] == self._personal_stamp():
            return state[2]
        with self._lock:
            self._state = self._refreshed()
            return self._state[2]

    def prepare(self) -> None:
        """See that a current index is on disk, for other processes to map."""
        self._index()

    def close(self) -> None:
        self._state = None

    def _personal_stamp(self) -> Stamp:
        return [each for path in self._taught if os.access(path, os.F_OK) for each in stamp_of(path)]

    def _refreshed(self) -> tuple[Stamp, Stamp, Predictor]:
        if self._state:
            stamp, _, old = self._state
            stamp, index = (stamp, old.index) if stamp == self._files.stamp() else self._changed(old.index)
            predictor = old if index is old.index else None
        else:
            (stamp, index), predictor = self._index(), None
        personal_stamp = self._personal_stamp()
        news = Personal(self._files).changes(self._news.epoch, self._last_phrase if predictor else 0)
        learned = predictor.learned if predictor and news.epoch == self._news.epoch else Learned(index)
        if not predictor or learned is not predictor.learned:
            self._last_phrase = 0
        if not predictor or learned is not predictor.learned or news.rules != self._news.rules:
            lists = [self._config.path(name) for name in self._config.settings.get("filter_lists", ())]
            predictor = Predictor(index, learned, partial(WordFilter, lists=lists, rules=news.rules))
        for number, phrase, opens in news.phrases:
            learned.add(phrase, opens)
            self._last_phrase = number
        self._news = Changes(news.epoch, rules=news.rules)
        return stamp, personal_stamp, predictor

    def _changed(self, old: Index) -> tuple[Stamp, Index]:
        """The index to use now that the store has changed, and the state of the store that it is good for."""
        return self._index()

    def _look_again(self) -> None:
        """Have the next call ask `_changed`, although the store has not. Call it with the lock held."""
        if self._state:
            self._state = [-1], *self._state[1:]

    def _index(self) -> tuple[Stamp, Index]:
        check_exists(self._files)
        for _ in range(2):  # a write may land between reading the stamp and looking for its index
            if index := current.find(self._files, self._files.stamp()):
                return index.footer["stamp"], index
        from ngramdb.ingest.reindex import rebuild

        index = rebuild(self._files, self._config.settings.get("memory"), self._progress)
        return index.footer["stamp"], index
