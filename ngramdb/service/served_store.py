"""The store as each of the service's processes opens it, with the jobs that run whole in a worker."""

from typing import Any

import orjson

from ngramdb.errors import NgramdbError, UsageError
from ngramdb.files import Files
from ngramdb.options import FILTER
from ngramdb.service import untrusted
from ngramdb.service.background import BackgroundLoader
from ngramdb.service.failures import Refusal
from ngramdb.service.settings import ServiceSettings
from ngramdb.store import Store


class ServedStore(Store):
    def __init__(self, settings: ServiceSettings, semantic: bool | str = False) -> None:
        self.loader = BackgroundLoader(Files(settings.store), settings.config)
        self.level: str = settings.filter or settings.config.get(FILTER)
        super().__init__(
            settings.store, settings.config, semantic=semantic, filter=self.level, loader=self.loader
        )

    def suggest_json(self, job: str, text: str, options: dict[str, Any]) -> bytes:
        """`job` is `predict` or `complete`."""
        return orjson.dumps({"text": text, "suggestions": getattr(self, job)(text, **options)})

    def score_for(self, trusted: bool, **options: Any) -> dict[str, Any]:
        if not trusted:
            untrusted.check_public(options["text"], self.level)
        return self.score(**options)

    def generate_for(self, trusted: bool, **options: Any) -> list[str]:
        """Any caller may read `generate`'s own errors. Those from loading the store, first, stay private."""
        if not trusted:
            untrusted.check_public(options["containing"] or "", self.level)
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
