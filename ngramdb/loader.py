"""Keeps a running process's model in step with the store, its index and the learned phrases on disk."""

import threading
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ngramdb.config import Config
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp
from ngramdb.index import current
from ngramdb.index.index import Index
from ngramdb.index.mixture import Mixture, Model
from ngramdb.index.model_file import is_model, open_model
from ngramdb.kernel.watch import Watch
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.learned import Learned
from ngramdb.model.predictor import Predictor, Shared
from ngramdb.model.profiles import Profiles
from ngramdb.model.shares import Recipe, Weights
from ngramdb.options import MIX, PROFILE, WEIGHTS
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
    #: The store's own, and then those that are mixed in.
    indexes: list[Index]
    shared: Shared
    profiles: Profiles
    rules: dict[str, bool]


class Loader:
    def __init__(self, files: Files, config: Config, progress: Progress | None) -> None:
        self._files, self._config, self._progress = files, config, progress
        self.recipe = Recipe.of(files, config)
        #: For each store that is mixed in, a loader that only follows its index.
        self._others = [self._for_mixed(each) for each in list(self.recipe.stores.values())[1:]]
        self._alone = Loader(files, config.without(MIX), progress) if self._others else None
        self._lock = threading.Lock()
        #: The index, and the state of the store that it is good for.
        self._followed: tuple[Stamp, Index] | None = None
        self._loaded: Loaded | None = None
        #: The model with the config's profile and shares, which is good until the watch sees a change.
        self._ready: tuple[Watch, Predictor, Profiles] | None = None

    def predictor(self, profile: str | None = None, weights: Weights | None = None) -> Predictor:
        """Costs a few system calls when nothing has changed."""
        ready = self._ready
        if not ready or ready[0].changed():
            with self._lock:
                ready = self._ready = self._reload()
        if profile is None and weights is None:
            return ready[1]
        usual = ready[1]
        if profile is not None and type(profile) is not str:
            PROFILE.check(profile)
        learned = usual.learned if profile is None else ready[2].learned(profile)
        shares = (
            usual.shares if weights is None else self.recipe.weighed(usual.shares, WEIGHTS.check(weights))
        )
        return Predictor(usual.shared, learned, shares)

    def unmixed(self) -> Predictor:
        """The store by itself, for a job that mixing has no part in."""
        return (self._alone or self).predictor()

    def prepare(self) -> None:
        """See that a current index is on disk, for other processes to map."""
        self._index()

    def close(self) -> None:
        if loaded := self._loaded:
            loaded.profiles.close()
        for other in filter(None, (self._alone, *self._others)):
            other.close()
        self._ready = self._loaded = self._followed = None

    def _for_mixed(self, files: Files) -> "Loader":
        return Loader(files, self._config.without(MIX), self._progress)

    def _reload(self) -> tuple[Watch, Predictor, Profiles]:
        """The watch starts before the files are read, so that it misses no change."""
        files, old, profile = self._files, self._loaded, self._config.get(PROFILE)
        taught = {files.personal, Personal(files, profile).path}
        watch, index = self._follow(taught | {files.shares} if self._others else taught)
        indexes, rules = [index], dict[str, bool]()
        for other in self._others:
            if not other._files.store.is_file():
                raise NgramdbError(
                    f"there is no store to mix in at {other._files.store}; check --mix, and the config's mix"
                )
            try:
                with other._lock:
                    its_watch, index = other._follow(set())
            except NgramdbError as error:
                raise NgramdbError(str(error).replace("--store", "--mix")) from error
            its_watch.also, watch = watch, its_watch
            indexes.append(index)
            rules |= {word: True for word, blocked in Personal(other._files).rules().items() if blocked}
        rules |= Personal(files).rules()
        shares = self.recipe.shares()
        if old and old.indexes == indexes:
            model, profiles = old.shared.model, old.profiles
        else:
            model = Mixture(dict(zip(self.recipe.stores, indexes, strict=True))) if self._others else index
            profiles = Profiles(files, model, self._learn, profile)
            if old:
                old.profiles.close()
        is_same = old and old.shared.model is model and old.rules == rules
        shared = old.shared if old and is_same else Shared(model, partial(_allowed, self._config, rules))
        self._loaded = Loaded(indexes, shared, profiles, rules)
        return watch, Predictor(shared, profiles.learned(profile), shares), profiles

    def _follow(self, taught: set[Path]) -> tuple[Watch, Index]:
        """The store's index, and a watch on it, on the store, and on some further files."""
        files, old = self._files, self._followed
        watch = Watch(files.store.parent, [files.store, files.wal, files.blocked, *taught])
        if not old or not old[1].file.is_intact():
            old = self._index()
        elif old[0] != files.stamp():
            old = self._changed(old[1])
        self._followed, index = old, old[1]
        watch.add(index.file.descriptor, index.file.status)
        return watch, index

    def _learn(self, learned: Learned, phrases: list[tuple[str, bool]]) -> None:
        for phrase, opens in phrases:
            learned.add(phrase, opens)
        phrases.clear()

    def _changed(self, old: Index) -> tuple[Stamp, Index]:
        """The index to use now that the store has changed, and the state of the store that it is good for."""
        return self._index()

    def _look_again(self) -> None:
        """Have the next call ask `_changed`, although the store has not. Call it with the lock held."""
        if self._followed:
            self._followed, self._ready = ([-1], self._followed[1]), None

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


def word_filter(config: Config, rules: dict[str, bool], level: str) -> WordFilter:
    return WordFilter(level, map(config.path, config.settings.get("filter_lists", ())), rules)


def _allowed(config: Config, rules: dict[str, bool], model: Model, level: str) -> AllowedForms:
    dictionaries = [config.path(name) for name in config.settings.get("dictionary", ())]
    dictionary = read_dictionary(dictionaries) if dictionaries else None
    return AllowedForms(model, word_filter(config, rules, level), dictionary)
