"""Keeps a running process's model in step with the store, its index and the learned phrases on disk."""

import threading
from dataclasses import dataclass, replace
from functools import partial

from ngramdb.config import Config
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp
from ngramdb.index import current
from ngramdb.index.index import Index
from ngramdb.kernel.watch import Watch
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.learned import Learned
from ngramdb.model.predictor import Predictor
from ngramdb.personal import Personal
from ngramdb.progress import Progress
from ngramdb.text.filter import WordFilter, read_dictionary


def check_exists(files: Files) -> None:
    if not files.store.is_file():
        raise NgramdbError(
            f"there is no store at {files.store}; "
            "make one with: ngramdb ingest PATH, or name another with --store"
        )


@dataclass(frozen=True)
class Loaded:
    predictor: Predictor
    stamp: Stamp  # of the store
    epoch: int  # of the learned phrases
    last_phrase: int
    rules: dict[str, bool]


class Loader:
    def __init__(self, files: Files, config: Config, progress: Progress | None) -> None:
        self._files, self._config, self._progress = files, config, progress
        self._lock = threading.Lock()
        self._loaded: Loaded | None = None
        #: The model, which is good until the watch sees a change.
        self._ready: tuple[Watch, Predictor] | None = None

    def predictor(self) -> Predictor:
        """Costs a few system calls when nothing has changed."""
        ready = self._ready
        if ready and not ready[0].changed():
            return ready[1]
        with self._lock:
            return self._reload()

    def prepare(self) -> None:
        """See that a current index is on disk, for other processes to map."""
        self._index()

    def close(self) -> None:
        self._ready = self._loaded = None

    def _reload(self) -> Predictor:
        """The watch starts before the files are read, so that it misses no change."""
        files, old = self._files, self._loaded
        watch = Watch(files.store.parent, [files.store, files.wal, files.personal, files.blocked])
        if not old or not old.predictor.index.file.is_intact():
            stamp, index = self._index()
        elif old.stamp != files.stamp():
            stamp, index = self._changed(old.predictor.index)
        else:
            stamp, index = old.stamp, old.predictor.index
        watch.add(index.file.descriptor, index.file.status)
        self._loaded = self._taught(index, stamp, old if old and old.predictor.index is index else None)
        self._ready = watch, self._loaded.predictor
        return self._loaded.predictor

    def _taught(self, index: Index, stamp: Stamp, old: Loaded | None) -> Loaded:
        """The model with what has been taught by now. What the old one has learned is kept, if it holds."""
        changes = Personal(self._files).changes(*((old.epoch, old.last_phrase) if old else ()))
        old = old if old and old.epoch == changes.epoch else None
        learned, last = (old.predictor.learned, old.last_phrase) if old else (Learned(index), 0)
        self._learn(learned, [(phrase, opens) for _, phrase, opens in changes.phrases])
        last = changes.phrases[-1][0] if changes.phrases else last
        if old and old.rules == changes.rules:
            predictor = old.predictor
        else:
            predictor = Predictor(
                index, learned, partial(_allowed, self._config, index, learned, changes.rules)
            )
        return Loaded(predictor, stamp, changes.epoch, last, changes.rules)

    def _learn(self, learned: Learned, phrases: list[tuple[str, bool]]) -> None:
        for phrase, opens in phrases:
            learned.add(phrase, opens)

    def _changed(self, old: Index) -> tuple[Stamp, Index]:
        """The index to use now that the store has changed, and the state of the store that it is good for."""
        return self._index()

    def _look_again(self) -> None:
        """Have the next call ask `_changed`, although the store has not. Call it with the lock held."""
        if self._loaded:
            self._loaded, self._ready = replace(self._loaded, stamp=[-1]), None

    def _index(self) -> tuple[Stamp, Index]:
        check_exists(self._files)
        for _ in range(2):  # a write may land between reading the stamp and looking for its index
            if index := current.find(self._files, self._files.stamp()):
                return index.footer["stamp"], index
        from ngramdb.ingest.reindex import rebuild

        index = rebuild(self._files, self._config.settings.get("memory"), self._progress)
        return index.footer["stamp"], index


def _allowed(
    config: Config, index: Index, learned: Learned, rules: dict[str, bool], level: str
) -> AllowedForms:
    lists, dictionaries = (
        [config.path(name) for name in config.settings.get(key, ())] for key in ("filter_lists", "dictionary")
    )
    dictionary = read_dictionary(dictionaries) if dictionaries else None
    return AllowedForms(index, learned, WordFilter(level, lists, rules), dictionary)
