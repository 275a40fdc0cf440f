"""The store as each of the service's processes opens it, with the jobs that run whole in a worker."""

from functools import partial
from typing import Any

import orjson

from ngramdb.corpus.cache import StoredTexts
from ngramdb.errors import NgramdbError, UsageError
from ngramdb.files import Files
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import FILTER
from ngramdb.service import untrusted
from ngramdb.service.background import BackgroundLoader
from ngramdb.service.failures import Refusal
from ngramdb.service.settings import ServiceSettings
from ngramdb.service.text_cache import BuiltText
from ngramdb.store import Store
from ngramdb.text import editing


class ServedStore(Store):
    def __init__(self, settings: ServiceSettings, semantic: bool | str = False) -> None:
        self.loader = BackgroundLoader(Files(settings.store), settings.config)
        self.level: str = settings.filter or settings.config.get(FILTER)
        super().__init__(
            settings.store, settings.config, semantic=semantic, filter=self.level, loader=self.loader
        )
        self._texts = StoredTexts(self.loader.recipe.stores.values(), None, None, BuiltText)

    def give_up_text(self) -> None:
        self._texts.give_up()

    def suggest_json(self, job: str, text: str, options: dict[str, Any], trusted: bool) -> bytes:
        """`job` is `predict`, `complete` or `edits`."""
        if job == "edits":
            return orjson.dumps({"suggestions": self._edits(text, trusted, **options)})
        return orjson.dumps({"text": text, "suggestions": self._suggest(job, options, trusted, text)})

    def _suggest(self, job: str, options: dict[str, Any], trusted: bool, text: str) -> list[Suggestion]:
        if not trusted and self.level != "off" and not options.get("whole"):
            text = untrusted.public_context(text, self._unfinished if job == "complete" else _nothing)
        found: list[Suggestion] = getattr(self, job)(text, **options)
        return found

    def _unfinished(self, text: str) -> str:
        return self.predictor().index.reader.unfinished(text)[1]

    def _edits(
        self, text: str, trusted: bool, after: str, typed: int, picked: bool, **options: Any
    ) -> list[dict[str, Any]]:
        caret = editing.Caret(text, after, typed, picked)
        complete = partial(self._suggest, "complete", options, trusted)
        found = editing.edits(caret, complete, options["k"], self.predictor().index.tokeniser)
        return [each.as_dict() | {"edit": edit} for each, edit in found]

    def score_for(self, trusted: bool, **options: Any) -> dict[str, Any]:
        if not trusted:
            untrusted.check_public(options["text"], self.level)
        return self.score(**options)

    def generate_for(self, trusted: bool, **options: Any) -> list[str]:
        """Any caller may read `generate`'s own errors. Those from loading the store, first, stay private."""
        if not trusted:
            for text in (options["text"], options["containing"] or ""):
                untrusted.check_public(text, self.level)
        self.predict("", filter=options["filter"], personal=False)
        try:
            return self.generate(count=options.pop("count") or 1, **options)
        except UsageError:
            raise
        except NgramdbError as error:
            raise Refusal(409, str(error)) from None

    def learned_page(self, offset: int, limit: int, **options: Any) -> dict[str, Any]:
        phrases = self.learned(**options)
        return {"phrases": phrases[offset : offset + limit], "total": len(phrases)}


def _nothing(_: str) -> str:
    return ""
