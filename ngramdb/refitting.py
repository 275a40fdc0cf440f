"""`refit` from end to end. In: held-out paths and checked options. Out: the report, and the fitted files."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ngramdb.config import Config
from ngramdb.corpus.cache import StoredTexts
from ngramdb.corpus.overlap import ingested
from ngramdb.evaluation import heldout, shares
from ngramdb.evaluation.evaluate import prepare
from ngramdb.index.mixture import Mixture
from ngramdb.loader import Loader
from ngramdb.progress import Progress

if TYPE_CHECKING:
    from ngramdb.semantic.ranker import Ranker


def refit(
    loader: Loader,
    stored: StoredTexts,
    ranker: "Ranker | None",
    paths: Sequence[str],
    options: Mapping[str, Any],
    config: Config,
    progress: Progress | None,
) -> dict[str, Any]:
    """The shares of mixed stores come first, since a `ranker`'s weights are fitted over them."""
    files, model, report = loader.recipe.opened, loader.predictor().model, {}
    if ranker:
        from ngramdb.semantic import fitting, weights

        weights.read(files, ranker.name)  # a damaged file is refused before the long work, not after it
    with heldout.workspace(progress) as workers:
        texts = heldout.texts(paths, options, config, files, workers)
        samples = prepare(texts, model.tokeniser, options["words"], 0, workers)
        if isinstance(model, Mixture):
            report = shares.refit(model, loader.recipe, samples)
            seen = zip(texts, ingested(model, stored, texts, workers), strict=True)
            report["files"] = [{"name": text.name, "ingested": found} for text, found in seen]
        if not ranker:
            return report
        predictor = loader.predictor()
        fitted, checks = fitting.refit(predictor, ranker.lexicon(predictor), samples, progress)
    weights.keep(files, ranker.name, fitted)
    return report | {
        "model": ranker.name,
        **checks,
        "weights": weights.named(fitted),
        "path": str(files.weights),
    }
