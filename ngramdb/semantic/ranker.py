"""From typed text to suggestions, ranked by a log-linear mix of the model and the counts."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from ngramdb.errors import UsageError
from ngramdb.files import Files, Stamp, stamp_of
from ngramdb.model import search, spelling
from ngramdb.model.offers import Offers
from ngramdb.model.predictor import Predictor, Situation
from ngramdb.model.suggestion import Suggestion
from ngramdb.semantic import causal, weights
from ngramdb.semantic.causal import Floats
from ngramdb.semantic.features import Field
from ngramdb.semantic.lexicon import Lexicon
from ngramdb.semantic.passage import Passage
from ngramdb.text import prose
from ngramdb.text.markers import unescape
from ngramdb.text.tokenisers import CHAR, WORD

#: The places kept, so that further letters, a backspace or another person's turn need no step.
_PLACES = 16
#: Beyond the k wanted, how many words the counts propose for a prefix, and how many may be filtered out
#: before all must be sorted.
_SPARE = 8
#: The id of a word that only the text has: past any word of the store, learned or not.
_UNSEEN = 2**32 - 1


class Mix:
    """The probability of each candidate at one place."""

    def __init__(self, field: Field, mixing: Sequence[float]) -> None:
        self.field, self._mixing = field, np.array(mixing, np.float32)
        scores = self._scores(field.features)
        top = scores.max(initial=-1e9)
        odds = np.exp(scores - top)
        # The words keep the total that the counts gave them, so scores stay comparable with plain ones.
        scale = field.counted.sum() / odds.sum() if len(odds) else np.float32(1)
        self.probabilities: Floats = odds * scale
        self._shift = np.log(scale) - top

    def _scores(self, features: Floats) -> Floats:
        scores: Floats = np.einsum("f,fw->w", self._mixing, features)  # `@` would wake BLAS's threads
        return scores

    def of(self, forms: dict[str, str]) -> dict[str, float]:
        """The probability of any words, each given with its form."""
        places = {word: self.field.place(word) for word in forms}
        found = {word: float(self.probabilities[at]) for word, at in places.items() if at >= 0}
        if others := {word: form for word, form in forms.items() if word not in found}:
            scores = self._scores(self.field.features_of(others)) + self._shift
            found.update(zip(others, np.exp(scores.clip(max=0)).tolist(), strict=True))
        return found


class Ranker:
    """One store's semantic state. Calls take turns, and never hold up a plain prediction."""

    def __init__(self, files: Files, name: str) -> None:
        self._files, self.name = files, name
        self._lock = threading.RLock()
        self._lexicon: Lexicon | None = None
        self._stamp: Stamp | None = None
        self._weights = weights.SHIPPED
        self._mixes: dict[Passage, Mix] = {}

    def lexicon(self, predictor: Predictor) -> Lexicon:
        """Loads the model at the first call, and follows the store as it changes."""
        if predictor.index.tokeniser is CHAR:
            raise UsageError("semantic ranking needs a store of words, not characters; leave out --semantic")
        with self._lock:
            if not self._lexicon or self._lexicon.index is not predictor.index:
                model = self._lexicon.model if self._lexicon else causal.load(self.name)
                self._lexicon, self._mixes = Lexicon(predictor, model), {}
            return self._lexicon

    def _mix(self, predictor: Predictor, passage: Passage) -> Mix:
        with self._lock:
            lexicon = self.lexicon(predictor)
            if (stamp := stamp_of(str(self._files.weights))) != self._stamp:
                self._weights, self._stamp, self._mixes = weights.read(self._files, self.name), stamp, {}
            mix = self._mixes.pop(passage, None)
            if not mix:
                field = Field(predictor, lexicon, passage, lexicon.model.following(passage.calm))
                mix = Mix(field, self._weights[field.stage])
            self._mixes[passage] = mix
            if len(self._mixes) > _PLACES:
                del self._mixes[next(iter(self._mixes))]
            return mix

    def suggest(self, predictor: Predictor, situation: Situation, text: str, k: int) -> list[Suggestion]:
        """The twin of `Predictor.suggest`, for the situation at the end of `text`."""
        mix = self._mix(predictor, Passage.before(text[: len(text) - len(situation.replaces)]))
        candidates = _candidates(predictor, situation, mix, k)
        mixed = mix.of({word: form for word, (_, form) in candidates.items()})
        # Learned text keeps the very share that it has without the model, which has never seen it.
        learned = [layer for layer in situation.layers if layer[8] < 0]
        left = situation.floor / mix.field.floor if learned and mix.field.floor else 1.0
        scores = {
            word: left * mixed[word] + search.probability(learned, number)
            for word, (number, _) in candidates.items()
        }
        shown = replace(situation, offers=Offers(predictor.index, predictor.learned, situation.offers.filter))
        may_capitalise = predictor.index.tokeniser is WORD and not situation.typed
        found = []
        for word in sorted(scores, key=lambda word: (-scores[word], word))[:k]:
            number, form = candidates[word]
            capital = may_capitalise and mix.field.expects_other_case(word)
            shown.offers[number] = prose.capitalise(form) if capital else form
            found.append(predictor.suggestion(shown, situation.floor - scores[word], number))
        if situation.typed:
            offered = {each.word for each in found}
            plain = predictor.suggest(situation, k)
            found += (each for each in plain if each.kind == "correction" and each.word not in offered)
        return sorted(found, key=lambda each: -each.score)[:k]


def _candidates(predictor: Predictor, situation: Situation, mix: Mix, k: int) -> dict[str, tuple[int, str]]:
    """The words that may be among the best k, each with its id and form."""
    vocabulary, tokeniser, offers = predictor.index.vocabulary, predictor.index.tokeniser, situation.offers
    spans = predictor.spans(situation) if situation.typed else None
    common = islice((word for word in _common(mix, spans, k) if offers[word]), k)
    counted = (
        word
        for _, word in predictor.best(situation, search.EVERY_WORD if spans is None else spans, k + _SPARE)
    )
    found = {
        vocabulary.words[word] if word < vocabulary.size else tokeniser.fold(offers[word]): (
            word,
            offers[word],
        )
        for word in (*common, *counted)
    }
    prefix = tokeniser.fold(situation.typed)
    for word in mix.field.rare:
        if word not in found and spelling.could_be(word, prefix):
            number = vocabulary.id(word)
            if number < 0 and situation.personal:
                number = predictor.learned.new_ids.get(word, -1)
            form = offers[number] if number >= 0 else unescape(mix.field.written[word])
            if form and not offers.filter.blocks(form):
                found[word] = (number if number >= 0 else _UNSEEN, form)
    return found


def _common(mix: Mix, spans: list[range] | None, k: int) -> Iterator[int]:
    """The ids of the common words in some spans, best first."""
    ids = mix.field.words.ids[: len(mix.probabilities) - len(mix.field.rare)]
    places = np.arange(len(ids))
    if spans is not None:
        edges = ids.searchsorted([edge for span in spans for edge in (span.start, span.stop)]).reshape(-1, 2)
        places = np.concatenate(
            [places[:0], *(places[a:b] for a, b in edges[edges[:, 0] < edges[:, 1]].tolist())]
        )
    keys = -mix.probabilities[places]
    limit = np.partition(keys, k + _SPARE)[k + _SPARE] if len(keys) > k + _SPARE else 0
    for among in (np.less_equal, np.greater):
        part = np.flatnonzero(among(keys, limit))
        yield from ids[places[part[keys[part].argsort(kind="stable")]]].tolist()
