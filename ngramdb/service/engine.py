"""Where each job runs: a prediction on the event loop, a write on a thread, the rest in a lane."""

import asyncio
from functools import partial
from typing import Any

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.model.suggestion import Suggestion
from ngramdb.service.background import ServedStore
from ngramdb.service.failures import Refusal
from ngramdb.service.lane import Lane
from ngramdb.service.schema import MAX_SEMANTIC_BATCH, Suggesting
from ngramdb.service.settings import Settings

_NOT_OPTIONS = ("text", "texts", "semantic")


class Engine:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = ServedStore(settings)
        self.slow = Lane(partial(ServedStore, settings))
        self._semantic = Lane(partial(ServedStore, settings, settings.semantic))

    def start(self) -> None:
        """Load what the first request needs, so that a wrong setting stops the launch."""
        self.store.complete("a")
        if self.settings.semantic:
            try:
                self._semantic.call("predict", {"text": "a"})
            except BaseException as error:
                self.close()
                if isinstance(error, Refusal):
                    raise NgramdbError("the semantic model did not load; check the free memory") from error
                raise

    def close(self) -> None:
        for each in (self.slow, self._semantic, self.store):
            each.close()

    def plain(self, job: str, text: str, request: Suggesting, trusted: bool) -> dict[str, Any]:
        """`predict` or `complete` by the counts, which is quick enough for the event loop."""
        return {"text": text, "suggestions": getattr(self.store, job)(text, **_options(request, trusted))}

    async def suggest(
        self, job: str, texts: list[str], request: Suggesting, trusted: bool
    ) -> list[dict[str, Any]]:
        if request.semantic:
            found = await self._by_meaning(job, texts, _options(request, trusted))
            return [{"text": text, "suggestions": each} for text, each in zip(texts, found, strict=True)]
        results = []
        for text in texts:
            results.append(self.plain(job, text, request, trusted))
            await asyncio.sleep(0)  # other callers get a turn between a batch's texts
        return results

    async def _by_meaning(
        self, job: str, texts: list[str], options: dict[str, Any]
    ) -> list[list[Suggestion]]:
        if not self.settings.semantic:
            raise UsageError("this service has no semantic model; start it with: ngramdb serve --semantic")
        if len(texts) > MAX_SEMANTIC_BATCH:
            raise UsageError(f"a semantic batch holds up to {MAX_SEMANTIC_BATCH} texts; split this one")
        found: list[list[Suggestion]] = await self._semantic.ask(
            "suggest_each", job=job, texts=texts, options=options
        )
        return found

    async def info(self, trusted: bool) -> dict[str, Any]:
        facts: dict[str, Any] = await self.slow.ask("info")
        if not trusted:
            del facts["store"]
            for source in facts["sources"]:
                del source["path"]
        return facts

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

    def refusal(self, error: NgramdbError, trusted: bool) -> Refusal:
        message = str(error)
        if not trusted:
            for folder in (self.store.path.parent, self.settings.config.folder):
                message = message.replace(f"{folder}/", "")
        return Refusal(422 if isinstance(error, UsageError) else 409, message)


def _options(request: Suggesting, trusted: bool) -> dict[str, Any]:
    options = vars(request).copy()
    for name in _NOT_OPTIONS:
        options.pop(name, None)
    options["personal"] &= trusted
    return options
