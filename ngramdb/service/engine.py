"""Where each job runs, and what each caller gets: predictions on the event loop, the rest in workers."""

import asyncio
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.service import untrusted
from ngramdb.service.failures import Refusal
from ngramdb.service.schema import MAX_SEMANTIC_BATCH
from ngramdb.service.served_store import ServedStore
from ngramdb.service.settings import ServiceSettings
from ngramdb.service.worker import Worker

Options = dict[str, Any]

#: Each word's phrase costs a further query of the whole text, so more would hold up the event loop.
_MAX_QUICK_PHRASES = 10


def is_quick(options: Options) -> bool:
    """Whether a prediction may run on the event loop."""
    return not (options["semantic"] or (options.get("phrases") and options["k"] > _MAX_QUICK_PHRASES))


class Engine:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.store = ServedStore(settings)
        self._slow = Worker(partial(ServedStore, settings))
        self._phrases = Worker(partial(ServedStore, settings))
        self._semantic = Worker(partial(ServedStore, settings, settings.semantic))
        #: For learned text. Only trusted callers reach it, so no stranger can fill its queue.
        self.personal = Worker(partial(ServedStore, settings))

    def start(self) -> None:
        """Load what the first request needs, so that a wrong setting stops the launch."""
        self.store.complete("a")
        if self.settings.semantic:
            try:
                self._semantic.submit("predict", text="a").result()
            except BaseException as error:
                self.close()
                if isinstance(error, Refusal | BrokenProcessPool):
                    raise NgramdbError("the semantic model did not load; check the free memory") from error
                raise

    def close(self) -> None:
        for each in (self._slow, self._phrases, self._semantic, self.personal, self.store):
            each.close()

    def suggest_now(self, job: str, text: str, options: Options, trusted: bool) -> bytes:
        """A quick `predict`, `complete` or `edits`, as JSON."""
        if not trusted:
            untrusted.restrict(options, self.store.level)
        return self.store.suggest_json(job, text, options, trusted)

    async def suggest(self, job: str, texts: list[str], options: Options, trusted: bool) -> list[bytes]:
        """JSON for each text."""
        if not trusted:
            untrusted.restrict(options, self.store.level)
        if options["semantic"] and not self.settings.semantic:
            raise UsageError("this service has no semantic model; start it with: ngramdb serve --semantic")
        if options["semantic"] and len(texts) > MAX_SEMANTIC_BATCH:
            raise UsageError(f"a semantic batch holds up to {MAX_SEMANTIC_BATCH} texts; split this one")
        worker, results = self._semantic if options["semantic"] else self._phrases, []
        for text in texts:  # one at a time, so that other callers get a turn between them
            if is_quick(options):
                results.append(self.store.suggest_json(job, text, options, trusted))
                await asyncio.sleep(0)
            else:
                results.append(
                    await worker.call("suggest_json", job=job, text=text, options=options, trusted=trusted)
                )
        return results

    async def generate(self, options: Options, trusted: bool) -> list[str]:
        if not trusted:
            untrusted.restrict(options, self.store.level)
        texts: list[str] = await self._slow.call("generate_for", trusted=trusted, **options)
        return texts

    async def score(self, options: Options, trusted: bool) -> dict[str, Any]:
        if not trusted:
            untrusted.restrict(options, self.store.level)
        scores: dict[str, Any] = await self._slow.call("score_for", trusted=trusted, **options)
        return scores

    async def info(self, trusted: bool) -> dict[str, Any]:
        facts: dict[str, Any] = await self._slow.call("info")
        return facts if trusted else untrusted.public_info(facts)

    def health(self, trusted: bool) -> dict[str, Any]:
        index = self.store.predictor().index
        return {
            "status": "ok",
            "index": self.store.loader.status,
            "order": index.order,
            "tokens": index.tokeniser.name,
            "filter": self.store.level,
            "semantic": bool(self.settings.semantic),
            "trusted": trusted,
        }
