"""Where each job runs, and what each caller gets: predictions on the event loop, the rest in workers."""

import asyncio
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

import orjson

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.service import untrusted
from ngramdb.service.failures import Refusal
from ngramdb.service.schema import MAX_SEMANTIC_BATCH
from ngramdb.service.served_store import ServedStore
from ngramdb.service.settings import ServiceSettings
from ngramdb.service.worker import Worker

Options = dict[str, Any]


class Engine:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.store = ServedStore(settings)
        self._slow = Worker(partial(ServedStore, settings))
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
        for each in (self._slow, self._semantic, self.personal, self.store):
            each.close()

    def suggest_now(self, job: str, text: str, options: Options, trusted: bool) -> bytes:
        """`predict` or `complete` by the counts, on the event loop. Returns JSON."""
        if not trusted:
            untrusted.restrict(options, self.store.level)
        return orjson.dumps({"text": text, "suggestions": getattr(self.store, job)(text, **options)})

    async def suggest(self, job: str, texts: list[str], options: Options, trusted: bool) -> list[bytes]:
        """JSON for each text."""
        if options["semantic"]:
            return await self._suggest_by_meaning(job, texts, options, trusted)
        results = []
        for text in texts:
            results.append(self.suggest_now(job, text, options, trusted))
            await asyncio.sleep(0)  # other callers get a turn between a batch's texts
        return results

    async def _suggest_by_meaning(
        self, job: str, texts: list[str], options: Options, trusted: bool
    ) -> list[bytes]:
        if not self.settings.semantic:
            raise UsageError("this service has no semantic model; start it with: ngramdb serve --semantic")
        if len(texts) > MAX_SEMANTIC_BATCH:
            raise UsageError(f"a semantic batch holds up to {MAX_SEMANTIC_BATCH} texts; split this one")
        if not trusted:
            untrusted.restrict(options, self.store.level)
        found = await self._semantic.call("suggest_each", job=job, texts=texts, options=options)
        return [
            orjson.dumps({"text": text, "suggestions": each}) for text, each in zip(texts, found, strict=True)
        ]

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
