"""Keeps a running process's model in step with the store, its index and the learned phrases on disk."""

import threading
from dataclasses import dataclass, replace
from functools import partial

from ngramdb.config import Config
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp
from ngramdb.index import current
from ngramdb.index.index import Index
from ngramdb.index.model_file import is_model, open_model
from ngramdb.kernel.watch import Watch
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.learned import Learned
from ngramdb.model.predictor import Predictor, Shared
from ngramdb.model.profiles import Profiles
from ngramdb.options import PROFILE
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
    shared: Shared
    profiles: Profiles
    stamp: Stamp  # of the store
    rules: dict[str, bool]


class Loader:
    def __init__(self, files: Files, config: Config, progress: Progress | None) -> None:
        self._files, self._config, self._progress = files, config, progress
        self._lock = threading.Lock()
        self._loaded: Loaded | None = None
        #: The model with the config's profile, which is good until the watch sees a change.
        self._ready: tuple[Watch, Predictor, Profiles] | None = None

    def predictor(self, profile: str | None = None) -> Predictor:
        """Costs a few system calls when nothing has changed."""
        ready = self._ready
        if not ready or ready[0].changed():
            with self._lock:
                ready = self._ready = self._reload()
        if profile is None:
            return ready[1]
        if type(profile) is not str:
            PROFILE.check(profile)
        return Predictor(ready[1].shared, ready[2].learned(profile))

    def prepare(self) -> None:
        """See that a current index is on disk, for other processes to map."""
        self._index()

    def close(self) -> None:
        if loaded := self._loaded:
            loaded.profiles.close()
        self._ready = self._loaded = None

    def _reload(self) -> tuple[Watch, Predictor, Profiles]:
        """The watch starts before the files are read, so that it misses no change."""
        files, old, profile = self._files, self._loaded, self._config.get(PROFILE)
        taught = {files.personal, Personal(files, profile).path, files.blocked}
        watch = Watch(files.store.parent, [files.store, files.wal, *taught])
        if not old or not old.shared.index.file.is_intact():
            stamp, index = self._index()
        elif old.stamp != files.stamp():
            stamp, index = self._changed(old.shared.index)
        else:
            stamp, index = old.stamp, old.shared.index
        watch.add(index.file.descriptor, index.file.status)
        if old and old.shared.index is not index:
            old.profiles.close()
            old = None
        rules = Personal(files).rules()
        profiles = old.profiles if old else Profiles(files, index, self._learn, profile)
        if old and old.rules == rules:
            shared = old.shared
        else:
            shared = Shared(index, partial(_allowed, self._config, index, rules))
        self._loaded = Loaded(shared, profiles, stamp, rules)
        return watch, Predictor(shared, profiles.learned(profile)), profiles

    def _learn(self, learned: Learned, phrases: list[tuple[str, bool]]) -> None:
        for phrase, opens in phrases:
            learned.add(phrase, opens)
        phrases.clear()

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
        if is_model(self._files.store):  # it cannot be rebuilt, so opening it says what is wrong
            return self._files.stamp(), open_model(self._files.store)
        from ngramdb.ingest.reindex import rebuild

        index = rebuild(self._files, self._config.settings.get("memory"), self._progress)
        return index.footer["stamp"], index


def _allowed(config: Config, index: Index, rules: dict[str, bool], level: str) -> AllowedForms:
    lists, dictionaries = (
        [config.path(name) for name in config.settings.get(key, ())] for key in ("filter_lists", "dictionary")
    )
    dictionary = read_dictionary(dictionaries) if dictionaries else None
    return AllowedForms(index, WordFilter(level, lists, rules), dictionary)
