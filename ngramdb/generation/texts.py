"""From a prompt and options to finished texts."""

import os
from time import perf_counter

from ngramdb.generation.chain import Chain
from ngramdb.generation.novelty import Texts
from ngramdb.generation.options import Options
from ngramdb.model.predictor import Predictor

#: A writer is not kept after texts of more tokens than this, as it would hold on to the room for them.
_LONG = 100_000
#: Texts are drawn ahead for about this many seconds at a time.
_AHEAD = 0.002


class Writer:
    """For one thread. A text costs less in a batch, so a call that is repeated with no seed draws ahead."""

    def __init__(self, chain: Chain, shares: tuple[float, ...]) -> None:
        #: Those of the chain's stores, if it mixes any.
        self.shares = shares
        self.chain = chain
        self._call: object = None
        self._ahead: list[str] = []
        self._batch = 1

    def texts(self, text: str, options: Options) -> list[str]:
        if options.seed is not None or options.count > 1:
            return self._draw(text, options, options.count)
        call = text, options, os.getpid()  # a forked child must not repeat its parent's texts
        if call != self._call:
            self._call, self._ahead, self._batch = call, [], 1
        if not self._ahead:
            began = perf_counter()
            self._ahead = self._draw(text, options, self._batch)
            is_quick = perf_counter() - began < _AHEAD
            self._batch = 2 * self._batch if is_quick else max(1, self._batch // 2)
        return [self._ahead.pop()]

    def _draw(self, text: str, options: Options, count: int) -> list[str]:
        seed = int.from_bytes(os.urandom(8)) if options.seed is None else options.seed
        texts = self.chain.start(text, options, count, seed)
        while self.chain.advance():  # Between calls, Python can handle a signal or run another thread.
            pass
        return texts


def generate(predictor: Predictor, text: str, options: Options, level: str, corpora: Texts) -> list[str]:
    """Each call borrows a writer, so threads may share a predictor. `novel` copies nothing of `corpora`."""
    key = Writer, options.method, level, options.novel
    writer = predictor.shared.derived.pop(key, None)
    if not isinstance(writer, Writer) or writer.chain.corpora != corpora or writer.shares != predictor.shares:
        writer = Writer(
            Chain(predictor.model, predictor.allowed(level), options.method, corpora), predictor.shares
        )
    texts = writer.texts(text, options)
    if (options.length or 0) <= _LONG:
        predictor.shared.derived[key] = writer
    return texts
