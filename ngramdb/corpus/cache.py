"""Keeps a process's view of the text in step with the store, and builds its cache when there is none."""

import threading
from collections.abc import Iterable
from typing import Any

from ngramdb.corpus.corpus import VERSION, Corpus
from ngramdb.corpus.entries import complete
from ngramdb.corpus.search import search
from ngramdb.errors import NgramdbError
from ngramdb.files import Files, Stamp
from ngramdb.index.current import follow_access
from ngramdb.index.file import Damaged, IndexFile
from ngramdb.index.model_file import check_not_model
from ngramdb.kernel.watch import Watch
from ngramdb.loader import check_exists
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.suggestion import Suggestion
from ngramdb.progress import Progress

Memory = str | int | None


class StoredText:
    """A store's text as its file stands now. Threads may share one."""

    def __init__(self, files: Files, memory: Memory, progress: Progress | None) -> None:
        self._files, self._memory, self._progress = files, memory, progress
        self._lock = threading.Lock()
        self._ready: tuple[Watch, Corpus] | None = None
        self._given_up: Stamp | None = None

    def corpus(self, memory: Memory = None) -> Corpus:
        """Costs a few system calls when nothing has changed. `memory` is for building the cache."""
        if not (corpus := self.current()):
            check_not_model(self._files.store)
            corpus = self._built(memory or self._memory)
        if corpus.footer["counts_only"] or (corpus.lists and not corpus.sources):
            kind = "is a counts-only copy" if corpus.footer["counts_only"] else "has only lists of n-grams"
            raise NgramdbError(
                f"{self._files.store.name} {kind}, so it keeps no text; use a store of the text itself"
            )
        return corpus

    def prepare(self) -> None:
        """See that a current cache is on disk, for other processes to map."""
        self.corpus()

    def if_kept(self) -> Corpus | None:
        """For a job that can do without the text. None if there is none, or its cache cannot be built."""
        if self._given_up is None or self._given_up != self._files.stamp() or self.current():
            try:
                return self.corpus()
            except NgramdbError:
                self.give_up()
        return None

    def give_up(self) -> None:
        """Have `if_kept` build no cache until the store changes."""
        self._given_up = self._files.stamp()

    def current(self) -> Corpus | None:
        """The text, if its cache is there and up to date."""
        ready = self._ready
        if ready and not ready[0].changed():
            return ready[1]
        files, self._ready = self._files, None
        check_exists(files)
        watch = Watch(files.store.parent, [files.store, files.wal])
        if corpus := find(files, files.stamp()):
            watch.add(corpus.file.descriptor, corpus.file.status)
            self._ready = watch, corpus
        return corpus

    def _built(self, memory: Memory) -> Corpus:
        from ngramdb.corpus.build import build

        with self._lock:
            for _ in range(3):  # a write to the store outdates what was being built
                build(self._files, memory, self._progress, lambda: bool(self.current()))
                if corpus := self.current():
                    return corpus
        raise NgramdbError(f"{self._files.store.name} keeps changing; try again once the writing is done")

    def search(
        self, pattern: str, k: int, source: str | None, sort: str, context: int, marks: bool, memory: Memory
    ) -> dict[str, Any]:
        return search(self.corpus(memory), pattern, k, source, sort, context, marks)

    def entries(self, allowed: AllowedForms, text: str, k: int, store: str) -> list[Suggestion]:
        return complete(self.corpus(), allowed, text, k, store)


class StoredTexts:
    """Those of the opened store and of each one that is mixed in."""

    def __init__(
        self,
        stores: Iterable[Files],
        memory: Memory,
        progress: Progress | None,
        kind: type[StoredText] = StoredText,
    ) -> None:
        self.each = [kind(files, memory, progress) for files in stores]

    def if_kept(self) -> tuple[Corpus | None, ...]:
        return tuple(text.if_kept() for text in self.each)

    def prepare(self) -> None:
        """See that each cache that can be built is on disk, for other processes to map."""
        if None in self.if_kept():
            raise NgramdbError("a store keeps no text, or its search cache cannot be built")

    def give_up(self) -> None:
        for text in self.each:
            text.give_up()


def find(files: Files, stamp: Stamp) -> Corpus | None:
    for path in (files.corpus, files.in_cache(files.corpus)):
        try:
            file = IndexFile(path)
            if file.footer.get("corpus") == VERSION and file.footer["stamp"] == stamp:
                follow_access(files, path)
                return Corpus(file)
        except (Damaged, OSError, ValueError, LookupError, TypeError):  # missing, unreadable, or not ours
            continue
    return None
