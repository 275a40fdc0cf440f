"""Where each job runs, and what each caller gets: predictions on the event loop, the rest in workers."""

import asyncio
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from time import perf_counter
from typing import Any

from ngramdb.corpus.cache import StoredText, StoredTexts
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.options import MEMORY
from ngramdb.service import untrusted
from ngramdb.service.failures import Refusal, needs_token
from ngramdb.service.schema import MAX_SEMANTIC_BATCH
from ngramdb.service.served_store import ServedStore
from ngramdb.service.settings import ServiceSettings
from ngramdb.service.text_cache import CacheBuilder, CannotBuild
from ngramdb.service.worker import Worker

Options = dict[str, Any]

#: Each word's phrase costs a further query of the whole text, so more would hold up the event loop.
_MAX_QUICK_PHRASES = 10
#: A batch works for so many seconds, and then rests. Merely yielding would keep the interpreter's lock from
#: the server's threads, which bring in the other requests.
_TURN, _REST = 0.005, 0.001


def is_quick(options: Options) -> bool:
    """Whether a prediction may run on the event loop."""
    has_many_phrases = options.get("phrases") and options["k"] > _MAX_QUICK_PHRASES
    return not (options["semantic"] or has_many_phrases or options.get("whole"))


class Engine:
    def __init__(self, settings: ServiceSettings) -> None:
        self.settings = settings
        self.store = ServedStore(settings)
        self._slow = Worker(partial(ServedStore, settings))
        self._phrases = Worker(partial(ServedStore, settings))
        self._semantic = Worker(partial(ServedStore, settings, settings.semantic))
        self._entries = Worker(partial(ServedStore, settings))
        self._search = Worker(partial(ServedStore, settings))
        memory, stores = settings.config.get(MEMORY), list(self.store.loader.recipe.stores.values())
        self._cache = CacheBuilder(partial(StoredText, self.store.files, memory, None))
        #: For `novel`, which looks in the mixed stores too.
        self._every_cache = CacheBuilder(partial(StoredTexts, stores, memory, None))
        #: For learned text. Only trusted callers reach it, so no stranger can fill its queue.
        self.personal = Worker(partial(ServedStore, settings))

    def start(self) -> None:
        """Load what the first request needs, so that a wrong setting stops the launch."""
        for text in ("a", "é, 1"):  # the second loads the tokeniser's pattern and those of private strings
            self.store.complete(text)
        if self.settings.semantic:
            try:
                self._semantic.submit("predict", text="a").result()
            except BaseException as error:
                self.close()
                if isinstance(error, Refusal | BrokenProcessPool):
                    raise NgramdbError("the semantic model did not load; check the free memory") from error
                raise

    def close(self) -> None:
        workers = self._slow, self._phrases, self._semantic, self._entries, self._search, self.personal
        for each in (*workers, self._cache, self._every_cache, self.store):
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
            if options.get("whole") and not self.settings.public_entries:
                raise needs_token("without serve --public-entries, a whole entry")
        if options["semantic"] and not self.settings.semantic:
            raise UsageError("this service has no semantic model; start it with: ngramdb serve --semantic")
        if options["semantic"] and len(texts) > MAX_SEMANTIC_BATCH:
            raise UsageError(f"a semantic batch holds up to {MAX_SEMANTIC_BATCH} texts; split this one")
        worker = self._semantic if options["semantic"] else self._phrases
        ask, results = partial(self._cache.call, self._entries if options.get("whole") else worker), []
        rested = perf_counter()
        for text in texts:  # one at a time, so that other callers get a turn between them
            if is_quick(options):
                results.append(self.store.suggest_json(job, text, options, trusted))
                if perf_counter() - rested > _TURN:
                    await asyncio.sleep(_REST)
                    rested = perf_counter()
            else:
                results.append(
                    await ask("suggest_json", job=job, text=text, options=options, trusted=trusted)
                )
        return results

    async def generate(self, options: Options, trusted: bool) -> list[str]:
        if not trusted:
            untrusted.restrict(options, self.store.level)
        ask = partial(self._every_cache.call, self._slow, "generate_for", trusted=trusted, **options)
        try:
            texts: list[str] = await ask()
        except CannotBuild:  # `novel` can go by the counts
            await self._slow.call("give_up_text")
            texts = await ask()
        return texts

    async def ask_text(self, job: str, options: Options) -> dict[str, Any]:
        """`job` is `search` or `top`."""
        found: dict[str, Any] = await self._cache.call(self._search, job, **options)
        return found

    async def score(self, options: Options, trusted: bool) -> dict[str, Any]:
        if not trusted:
            untrusted.restrict(options, self.store.level)
        scores: dict[str, Any] = await self._slow.call("score_for", trusted=trusted, **options)
        return scores

    async def info(self, trusted: bool) -> dict[str, Any]:
        facts: dict[str, Any] = await self._slow.call("info")
        return facts if trusted else untrusted.public_info(facts)

    def health(self, trusted: bool) -> dict[str, Any]:
        index = self.store.predictor().model
        return {
            "status": "ok",
            "index": self.store.loader.status,
            "order": index.order,
            "tokens": index.tokeniser.name,
            "filter": self.store.level,
            "semantic": bool(self.settings.semantic),
            "shares": self.store.shares(),
            "trusted": trusted,
        }
