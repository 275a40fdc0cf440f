"""Methods that measure a model."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from ngramdb.config import checked
from ngramdb.errors import UsageError, check_choice, check_range, check_str
from ngramdb.model.smoothing import KNESER_NEY, METHODS
from ngramdb.store.base import PathLike, as_paths
from ngramdb.store.suggesting import MAX_K, Suggesting

#: How many held-out words are tried by default. A neural model takes far longer over each.
WORDS, SEMANTIC_WORDS = 20_000, 1_000
MAX_WORDS = 10**8
ORDERS = (1, 2, 3, 4, 5)
SAMPLES = (0.1, 0.3, 0.6, 1.0)
HOLDOUT = 0.05


class Measuring(Suggesting):
    def score(self, text: str, *, method: str = KNESER_NEY) -> dict[str, Any]:
        """The `log10` probability of each of the `tokens` and of them all, and their `perplexity`."""
        check_str("text", text)
        check_choice("method", method, METHODS)
        from ngramdb.evaluation.score import score

        return score(self.predictor().index, text, method)

    def evaluate(
        self,
        paths: PathLike | Iterable[PathLike],
        k: int = 5,
        *,
        words: int | None = None,
        seed: int = 0,
        method: str = KNESER_NEY,
        filter: str | None = None,
        unit: str | None = None,
        field: str | None = None,
        encoding: str | None = None,
        exclude: list[str] | None = None,
    ) -> dict[str, Any]:
        """Figures for held-out files together, and for each under `files`. Learned text takes no part.

        Perplexity covers every token. Accuracy and keystrokes cover an even sample of `words` words.
        """
        paths = as_paths(paths)
        if not paths:
            raise UsageError("nothing to evaluate on; give a file of text that the store has not seen")
        if words is None:
            words = SEMANTIC_WORDS if self.semantic else WORDS
        check_range("k", k, 1, MAX_K)
        check_range("words", words, 0, MAX_WORDS)
        check_choice("method", method, METHODS)
        options = checked(
            {"seed": seed, "unit": unit, "field": field, "encoding": encoding, "exclude": exclude}
        )
        asking: dict[str, Any] = {"method": method, "filter": self._level(filter), "personal": False}
        asking["semantic"] = bool(self.semantic)
        index = self.predictor().index
        from ngramdb.evaluation import heldout
        from ngramdb.evaluation.evaluate import Model, evaluate, prepare

        model = Model(index, method, partial(self.predict, **asking), partial(self.complete, **asking), k)
        with heldout.workspace(self.progress) as workers:
            texts = heldout.texts(paths, options, self.config, self.files, workers)
            together, each, _ = evaluate(
                model, prepare(texts, index.tokeniser, words, seed, workers), workers
            )
        return {"method": method, "semantic": bool(self.semantic), "k": k, **together, "files": each}

    def study(
        self,
        paths: PathLike | Iterable[PathLike] = (),
        *,
        orders: Iterable[int] = ORDERS,
        samples: Iterable[float] = SAMPLES,
        order: int | None = None,
        holdout: float = HOLDOUT,
        words: int = WORDS,
        seed: int | None = None,
        chart: PathLike | None = None,
        tokens: str | None = None,
        min_count: int | None = None,
        unit: str | None = None,
        field: str | None = None,
        encoding: str | None = None,
        exclude: list[str] | None = None,
        memory: str | int | None = None,
    ) -> dict[str, Any]:
        """Accuracy, build time and size `by_order`, `by_sample` and `by_source`, with `advice`.

        The builds go to a temporary folder. This store is neither read nor written, and need not exist.
        """
        reading = checked({"unit": unit, "field": field, "encoding": encoding, "exclude": exclude})
        given = {"order": order, "seed": seed, "tokens": tokens, "min_count": min_count, "memory": memory}
        chosen = {**self.config.settings, **checked(given)}
        orders, samples = _choices("order", orders), _choices("sample", samples)
        check_range("words", words, 1, MAX_WORDS)
        if not isinstance(holdout, float) or not 0 < holdout < 1:
            raise UsageError(f"holdout cannot be {holdout!r}; give a fraction between 0 and 1, such as 0.05")
        if chart is not None:
            from ngramdb.evaluation import chart as charts

            chart = Path(chart).expanduser()
            charts.check(chart, self.files)
        from ngramdb.database.catalogue import Settings
        from ngramdb.evaluation import heldout
        from ngramdb.evaluation.study import Plan, study

        base = chosen.get("order") or min(orders, key=lambda each: abs(each - Settings.order))
        seed, tokens = chosen.get("seed", 0), chosen.get("tokens", Settings.tokens)
        plan = Plan(orders, samples, base, holdout, words, seed, tokens)
        building: dict[str, Any] = {key: chosen[key] for key in ("min_count", "memory") if key in chosen}
        with heldout.workspace(self.progress) as workers:
            texts = heldout.texts(as_paths(paths), reading, self.config, self.files, workers)
            report = study(texts, plan, building, workers)
            if chart is not None:
                charts.draw(report, chart)
        return report | {"chart": chart and str(chart)}


def _choices(name: str, values: Iterable[Any]) -> list[Any]:
    """A setting's values to try, in ascending order."""
    listed = list(values) if isinstance(values, Iterable) else []
    if not listed or None in listed:
        raise UsageError(f"{name}s cannot be {values!r}; give a list of one or more numbers")
    return sorted({checked({name: value})[name] for value in listed})
