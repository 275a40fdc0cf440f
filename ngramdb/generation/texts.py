"""From a prompt and options to finished texts."""

import os

from ngramdb.generation.chain import Chain
from ngramdb.generation.options import Options
from ngramdb.model.predictor import Predictor

#: A chain is not kept after texts of more tokens than this, as it would hold on to the room for them.
_LONG = 100_000


def generate(predictor: Predictor, text: str, options: Options, level: str) -> list[str]:
    """Each call borrows a chain, so threads may share a predictor."""
    key = Chain, options.method, level
    chain = predictor.derived.pop(key, None)
    if not isinstance(chain, Chain):
        chain = Chain(predictor.index, predictor.allowed(level), options.method)
    texts = chain.start(
        text, options, int.from_bytes(os.urandom(8)) if options.seed is None else options.seed
    )
    while chain.advance():  # Between calls, Python can handle a signal or run another thread.
        pass
    if (options.length or 0) <= _LONG:
        predictor.derived[key] = chain
    return texts
