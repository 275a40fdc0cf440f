"""Building the search cache for the service. That can take longer than any request may, so it runs apart."""

import asyncio
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from ngramdb.corpus.cache import Memory, StoredText
from ngramdb.corpus.corpus import Corpus
from ngramdb.errors import NgramdbError
from ngramdb.service.failures import Refusal
from ngramdb.service.worker import Worker

#: How long a request waits for the cache. The build goes on after that.
WAIT_SECONDS = 20.0


class NotBuilt(Refusal):
    def __init__(self, *_: object) -> None:
        super().__init__(503, "the search cache is being built; try again in a moment")


class CannotBuild(NgramdbError):
    pass


class BuiltText(StoredText):
    """The text, for a process that must not build its cache."""

    def _built(self, memory: Memory) -> Corpus:
        raise NotBuilt


class CacheBuilder:
    """One build at a time, in a process that then ends, and so gives its memory back."""

    def __init__(self, make: Callable[[], object], seconds: float = WAIT_SECONDS) -> None:
        """`make` gives the `StoredText` in that process."""
        self._make, self._seconds = make, seconds
        self._running: tuple[Worker, asyncio.Future[None]] | None = None

    async def call(self, worker: Worker, method: str, /, **options: Any) -> Any:
        """A worker's call, which waits for the cache if it needs one."""
        try:
            return await worker.call(method, **options)
        except NotBuilt:
            await self._build()
        return await worker.call(method, **options)

    async def _build(self) -> None:
        if not self._running:
            builder = Worker(self._make)
            self._running = builder, asyncio.wrap_future(builder.submit("prepare"))
            self._running[1].add_done_callback(self._finish)
        build = self._running[1]
        await asyncio.wait([build], timeout=self._seconds)
        if not build.done():
            raise NotBuilt
        try:
            build.result()
        except BrokenProcessPool:
            raise CannotBuild("the search cache's build was killed; lower memory in ngramdb.toml") from None
        except NgramdbError as error:
            raise CannotBuild(str(error)) from None

    def _finish(self, build: asyncio.Future[None]) -> None:
        build.exception()  # or asyncio logs one that no request waited for
        self.close()

    def close(self) -> None:
        if self._running:
            self._running[0].close()
            self._running = None
