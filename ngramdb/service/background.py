"""A loader that does not make callers wait. The old index answers while a new one is built, and a large
amount of learned text comes in between predictions."""

import threading
import time
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from functools import partial

from ngramdb.config import Config
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp
from ngramdb.index import current
from ngramdb.index.index import Index
from ngramdb.loader import Loader
from ngramdb.model.learned import Learned
from ngramdb.options import MIX
from ngramdb.service.failures import Refusal, log
from ngramdb.service.worker import Worker

#: So many characters of the newest phrases are learned before the next prediction, in milliseconds.
_AT_ONCE = 25_000


class BackgroundLoader(Loader):
    def __init__(self, files: Files, config: Config, mixer: "BackgroundLoader | None" = None) -> None:
        """`mixer` is the loader of the store that this one is mixed into."""
        #: This loader, and those of the stores that are mixed in.
        self._family, self._mixer = [self], mixer
        super().__init__(files, config, None)
        self._status = "current"
        self._rebuilder: Worker | None = None
        self._learning = threading.Lock()

    @property
    def status(self) -> str:
        """`current`, `rebuilding`, or `stale` when a store as it stands cannot be indexed."""
        return max((each._status for each in self._family), key=("current", "rebuilding", "stale").index)

    def _for_mixed(self, files: Files) -> Loader:
        self._family.append(BackgroundLoader(files, self._config.without(MIX), self))
        return self._family[-1]

    def close(self) -> None:
        with self._lock:
            rebuilder, self._rebuilder = self._rebuilder, None
        if rebuilder:
            rebuilder.close()
        super().close()

    def _learn(self, learned: Learned, phrases: list[tuple[str, bool]]) -> None:
        room = _AT_ONCE
        with self._learning:
            while phrases and (room := room - len(phrases[-1][0])) >= 0:
                learned.add(*phrases.pop())
        if phrases:
            threading.Thread(target=self._learn_the_rest, args=(learned, phrases), daemon=True).start()

    def _learn_the_rest(self, learned: Learned, phrases: list[tuple[str, bool]]) -> None:
        with suppress(IndexError):  # the list is emptied when the model is no longer wanted
            while True:
                with self._learning:
                    learned.add(*phrases.pop())
                time.sleep(0)  # hands the interpreter to the event loop, if that is waiting

    def _changed(self, old: Index) -> tuple[Stamp, Index]:
        stamp = self._files.stamp()
        if index := current.find(self._files, stamp):
            self._status = "current"
            return stamp, index
        self._status = "rebuilding"
        if not self._rebuilder:
            self._rebuilder = Worker(partial(Loader, self._files, self._config, None))
            threading.Thread(target=self._rebuild, args=(self._rebuilder, stamp), daemon=True).start()
        return stamp, old

    def _rebuild(self, rebuilder: Worker, stamp: Stamp) -> None:
        failure = None
        try:
            rebuilder.submit("prepare").result()
        except (NgramdbError, Refusal, BrokenProcessPool) as error:
            failure = error.message if isinstance(error, Refusal) else str(error)
        rebuilder.close()
        with self._lock:
            if not self._rebuilder:  # closed meanwhile
                return
            self._rebuilder = None
            if failure and stamp == self._files.stamp():  # not tried again until the store changes
                self._status = "stale"
                log.warning("still answering from the store as it was: %s", failure)
            else:
                self._look_again()
        if self._mixer:
            with self._mixer._lock:
                self._mixer._ready = None
