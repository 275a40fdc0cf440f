"""The mixing weights: those shipped, and those that `refit` keeps beside a store."""

import json
import math
from pathlib import Path

from ngramdb.errors import NgramdbError
from ngramdb.files import Files, write_beside

#: docs/semantic.md says what each means. features.py computes them, in this order.
FEATURES = (
    "model",
    "counts",
    "either",
    "frequency",
    "share",
    "pieces",
    "repeated",
    "repeated_frequency",
    "last",
)

#: For each stage of a text, a weight for each feature.
Weights = dict[str, list[float]]

#: Fitted for SmolLM2-135M on 7,500 words of tweets, blogs and news, apart from those that the docs report on.
SHIPPED: Weights = {
    "first": [0.128, 0.981, -0.048, -0.033, -0.048, -0.164, 0.0, 0.0, 0.0],
    "later": [0.492, 0.022, 0.542, -0.042, 0.021, -0.087, -0.236, -0.062, -0.377],
}


def named(weights: Weights) -> dict[str, dict[str, float]]:
    return {stage: dict(zip(FEATURES, values, strict=True)) for stage, values in weights.items()}


def read(files: Files, model: str) -> Weights:
    """The store's own weights for this model, or the shipped ones."""
    return _kept(files.weights).get(model, SHIPPED)


def keep(files: Files, model: str, weights: Weights) -> None:
    """Replace one model's weights."""
    kept = _kept(files.weights) | {model: weights}
    write_beside(
        files, files.weights, json.dumps({name: named(each) for name, each in kept.items()}, indent=2) + "\n"
    )


def _kept(path: Path) -> dict[str, Weights]:
    try:
        return {
            model: {stage: [_number(stages[stage][name]) for name in FEATURES] for stage in SHIPPED}
            for model, stages in json.loads(path.read_bytes()).items()
        }
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise NgramdbError(
            f"cannot read the weights in {path}; delete it to use the shipped ones, or to refit afresh"
        ) from error


def _number(value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(value)
    return value
