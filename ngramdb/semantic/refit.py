"""`refit` from end to end. In: held-out paths and checked options. Out: the report, and the weights' file."""

from collections.abc import Mapping, Sequence
from typing import Any

from ngramdb.config import Config
from ngramdb.evaluation import heldout
from ngramdb.evaluation.evaluate import prepare
from ngramdb.files import Files
from ngramdb.model.predictor import Predictor
from ngramdb.progress import Progress
from ngramdb.semantic import fitting, weights
from ngramdb.semantic.ranker import Ranker


def refit(
    predictor: Predictor,
    ranker: Ranker,
    files: Files,
    paths: Sequence[str],
    options: Mapping[str, Any],
    config: Config,
    progress: Progress | None,
) -> dict[str, Any]:
    weights.read(files, ranker.name)  # a damaged file is refused before the long work, not after it
    with heldout.workspace(progress) as workers:
        texts = heldout.texts(paths, options, config, files, workers)
        samples = prepare(texts, predictor.index.tokeniser, options["words"], 0, workers)
        fitted, report = fitting.refit(predictor, ranker.lexicon(predictor), samples, progress)
    weights.keep(files, ranker.name, fitted)
    return {"model": ranker.name, **report, "weights": weights.named(fitted), "path": str(files.weights)}
