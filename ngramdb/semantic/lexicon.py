"""Ties a store's words to a model's tokens, so that one step of the model has an opinion on them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngramdb.index.mixture import Mixture, Model
from ngramdb.index.rows import unpack
from ngramdb.model.predictor import Predictor
from ngramdb.semantic.causal import CausalModel, Floats
from ngramdb.text import prose

Ids = NDArray[np.intp]

#: So many of the most frequent words are candidates everywhere. Rarer ones must be proposed.
COMMON = 30_000


@dataclass(frozen=True)
class Words:
    """Candidates, a column each. A word has two spellings: its usual one, and that with the other case."""

    ids: Ids  # -1 for a word that the store lacks
    first_tokens: Ids  # a row for each spelling
    whole: NDArray[np.bool_]  # whether that token is all of the spelling
    frequency: Floats  # the logarithm of the word's share of the corpus

    def __add__(self, other: "Words") -> "Words":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        columns: list[Any] = [np.concatenate(pair, axis=-1) for pair in pairs]
        return Words(*columns)


class TokenLexicon:
    def __init__(self, predictor: Predictor, model: CausalModel) -> None:
        self.index, self.model = predictor.shared.model, model
        self._counts, total = _unigrams(self.index)
        self._total = total + 1
        allowed, learned = predictor.allowed("off"), predictor.learned
        frequent = np.argsort(self._counts, kind="stable")[-COMMON:]
        ids = [word for word in sorted(frequent.tolist()) if allowed.is_always_offered(word, learned)]
        forms = [allowed.form(word, learned) for word in ids]
        #: The common words, in order of id, as they are spelt after a space and without one.
        self.common = {spaced: self.words(ids, forms, spaced) for spaced in (True, False)}
        #: Each common word's column.
        self.places = {word: at for at, word in enumerate(ids)}

    def words(self, ids: Sequence[int], forms: Sequence[str], spaced: bool) -> Words:
        others = [prose.capitalise(form) if form.islower() else form.lower() for form in forms]
        spelt = self.model.spell([*forms, *others], spaced)
        known = np.array(ids, np.intp)
        counts = np.where(known >= 0, self._counts[known], 0)
        return Words(
            known,
            np.array([tokens[0] for tokens in spelt], np.intp).reshape(2, -1),
            np.array([len(tokens) == 1 for tokens in spelt], bool).reshape(2, -1),
            np.log((counts + 0.5) / self._total).astype(np.float32),
        )


def _unigrams(model: Model) -> tuple[NDArray[Any], int]:
    """Each word's count, and their total. Mixed stores are each scaled to the size of the largest."""
    if not isinstance(model, Mixture):
        return unpack(model, 1, 0, model.vocabulary.size)[1], model.trie.total_count()
    parts = [_unigrams(part.index) for part in model.parts]
    counts, largest = np.zeros(model.vocabulary.size), max(total for _, total in parts)
    for part, (own, total) in zip(model.parts, parts, strict=True):
        counts[np.asarray(part.ids.joint_ids)] += own * (largest / max(total, 1))
    return counts, largest * len(parts)
