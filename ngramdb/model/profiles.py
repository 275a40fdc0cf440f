"""Each user's learned text in memory, kept in step with that user's file."""

import threading
from collections import OrderedDict
from collections.abc import Callable

from ngramdb.files import Files
from ngramdb.index.mixture import Model
from ngramdb.kernel.watch import Watch
from ngramdb.model.learned import Learned
from ngramdb.personal import Personal

#: How many characters of learned text stay loaded, at about 60 bytes each, and what a profile counts for
#: besides its text.
_CHARACTERS, _EACH_PROFILE = 2_500_000, 200
#: So many profiles stay loaded however large they are.
_FEWEST = 4

#: Takes phrases out of the list and adds them to a model, at once or over time.
Learn = Callable[[Learned, list[tuple[str, bool]]], None]


class Profile:
    def __init__(self, personal: Personal, index: Model, learn: Learn) -> None:
        self._personal, self._index, self._learn = personal, index, learn
        self._epoch = self._last_phrase = self.characters = 0
        #: The phrases that have been read, but are not in `learned` yet.
        self._waiting: list[tuple[str, bool]] = []
        self.learned = Learned(index)
        self.catch_up()

    def catch_up(self) -> None:
        """Learn the new phrases, or all of them afresh if any was forgotten."""
        watch = Watch(None, [self._personal.path])  # it starts first, so that it misses no change
        epoch, phrases = self._personal.phrases(self._epoch, self._last_phrase)
        if epoch != self._epoch and self._last_phrase:
            self.stop_learning()
            self.learned, self._waiting, self._last_phrase, self.characters = Learned(self._index), [], 0, 0
        self._epoch = epoch
        if phrases:
            self._last_phrase = phrases[-1][0]
            self.characters += sum(len(phrase) for _, phrase, _ in phrases)
            self._waiting += [(phrase, opens) for _, phrase, opens in phrases]
            self._learn(self.learned, self._waiting)
        self.watch = watch

    def stop_learning(self) -> None:
        self._waiting.clear()


class Profiles:
    """Those used most recently. Any other is read from its file again. Threads may share one."""

    def __init__(self, files: Files, index: Model, learn: Learn, usual: str) -> None:
        """The `usual` profile is always kept."""
        self._files, self._index, self._learn, self._usual = files, index, learn, usual
        self._loaded: OrderedDict[str, Profile] = OrderedDict()
        self._lock = threading.Lock()
        self._characters = 0

    def learned(self, name: str) -> Learned:
        """As the profile's file stands. That costs one system call when it has not changed."""
        with self._lock:
            profile = self._loaded.get(name)
            if profile is None:
                profile = self._loaded[name] = Profile(Personal(self._files, name), self._index, self._learn)
                self._make_room(profile.characters + _EACH_PROFILE)
            else:
                self._loaded.move_to_end(name)
                if profile.watch.changed():
                    before = profile.characters
                    profile.catch_up()
                    self._make_room(profile.characters - before)
            return profile.learned

    def close(self) -> None:
        with self._lock:
            for profile in self._loaded.values():
                profile.stop_learning()

    def _make_room(self, added: int) -> None:
        self._characters += added
        while self._characters > _CHARACTERS and len(self._loaded) > _FEWEST:
            oldest = self._loaded.pop(next(name for name in self._loaded if name != self._usual))
            oldest.stop_learning()
            self._characters -= oldest.characters + _EACH_PROFILE
