"""From typed text to suggestions, ranked by a log-linear mix of the model and the counts."""

import threading
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ngramdb.errors import UsageError
from ngramdb.files import Files, Stamp, stamp_of
from ngramdb.model.predictor import Predictor
from ngramdb.model.query import Query
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import KNESER_NEY
from ngramdb.semantic import causal, weights
from ngramdb.semantic.causal import Floats
from ngramdb.semantic.features import Field
from ngramdb.semantic.lexicon import TokenLexicon
from ngramdb.semantic.passage import Passage
from ngramdb.text import prose
from ngramdb.text.markers import unescape
from ngramdb.text.plain import could_be

#: The places kept, so that further letters, a backspace or another person's turn need no step.
_PLACES = 16
#: Beyond the k wanted, how many words the counts propose for a prefix, and how many may be filtered out
#: before all must be sorted.
_SPARE = 8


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
        self._lexicon: TokenLexicon | None = None
        self._stamp: Stamp | None = None
        self._weights = weights.SHIPPED
        self._mixes: dict[tuple[Passage, tuple[float, ...]], Mix] = {}

    def lexicon(self, predictor: Predictor) -> TokenLexicon:
        """Loads the model at the first call, and follows the store as it changes."""
        if not predictor.index.tokeniser.is_spaced:
            raise UsageError("semantic ranking needs a store of words, not characters; leave out --semantic")
        with self._lock:
            if not self._lexicon or self._lexicon.index is not predictor.shared.model:
                model = self._lexicon.model if self._lexicon else causal.load(self.name)
                self._lexicon, self._mixes = TokenLexicon(predictor, model), {}
            return self._lexicon

    def _mix(self, predictor: Predictor, passage: Passage) -> Mix:
        with self._lock:
            lexicon = self.lexicon(predictor)
            if (stamp := stamp_of(str(self._files.weights))) != self._stamp:
                self._weights, self._stamp, self._mixes = weights.read(self._files, self.name), stamp, {}
            mix = self._mixes.pop((passage, predictor.shares), None)
            if not mix:
                field = Field(predictor, lexicon, passage, lexicon.model.following(passage.without_all_caps))
                mix = Mix(field, self._weights[field.stage])
            self._mixes[passage, predictor.shares] = mix
            if len(self._mixes) > _PLACES:
                del self._mixes[next(iter(self._mixes))]
            return mix

    def predict(
        self, predictor: Predictor, text: str, k: int, level: str, personal: bool, capitals: bool
    ) -> list[Suggestion]:
        query = predictor.query(KNESER_NEY, level)
        query.move_to(text, personal, capitals)
        return self._suggest(predictor, query, k)

    def complete(
        self, predictor: Predictor, text: str, k: int, level: str, personal: bool, capitals: bool
    ) -> list[Suggestion]:
        """The model ranks the words that start as typed. Corrections and the like come from the counts."""
        completion = predictor.borrow(KNESER_NEY, level)
        completion.stand_in(text, personal, capitals)
        query = completion.query
        found = self._suggest(predictor, query, k)
        if query.typed:
            offered = {each.word.lower() for each in found}
            found += (
                each
                for each in completion.complete(k)
                if each.word.lower() not in offered
                and (each.kind == "correction" or query.id(predictor.index.reader.fold(each.word)) < 0)
            )
            found = completion.with_typed_word(sorted(found, key=lambda each: -each.score)[:k], k)
        predictor.give_back(completion, KNESER_NEY, level)
        return found

    def _suggest(self, predictor: Predictor, query: Query, k: int) -> list[Suggestion]:
        mix = self._mix(predictor, Passage.before(query.text))
        candidates = _candidates(predictor, query, mix, k)
        mixed = mix.of({word: form for word, (_, form) in candidates.items()})
        # Learned text keeps the very share that it has without the model, which has never seen it.
        scores = {word: query.store_share * mixed[word] for word in candidates}
        for word, (number, _) in candidates.items():
            if number >= 0:
                scores[word] = (scores[word] + query.learned_terms(number)) * query.misspelling_weight(number)
        found = []
        for word in sorted(scores, key=lambda word: (-scores[word], word))[:k]:
            number, form = candidates[word]
            if query.capitals and not query.typed and mix.field.expects_other_case(word):
                form = prose.capitalise(form)
            elif number >= 0:
                form = query.form(number)
            found.append(query.suggestion(number, query.written(form, query.typed), scores[word], "word"))
        return found


def _candidates(predictor: Predictor, query: Query, mix: Mix, k: int) -> dict[str, tuple[int, str]]:
    """The words that may be among the best k, each with its id and form. One that only the text has is -1."""
    matching = predictor.shared.model.vocabulary.words.starting(query.prefix)
    common = islice(filter(query.is_offered, _common(mix, matching, k)), k)
    if query.typed:
        query.rank_matches(query.prefix, k + _SPARE)
    else:
        query.rank_every_word(k + _SPARE)
    found = {
        predictor.learned.word(word): (word, query.usual_form(word)) for word in (*query.found(), *common)
    }
    for word in mix.field.rare:
        if word not in found and could_be(word, query.prefix):
            if (number := query.id(word)) >= 0:
                if query.is_offered(number):
                    found[word] = number, query.usual_form(number)
            elif query.allowed.admits(form := unescape(mix.field.written[word]), query.words_before()):
                found[word] = -1, form
    return found


def _common(mix: Mix, matching: tuple[int, int], k: int) -> Iterator[int]:
    """The common words in a range of ids, best first."""
    ids = mix.field.words.ids[: len(mix.probabilities) - len(mix.field.rare)]
    places = np.arange(*ids.searchsorted(matching))
    keys = -mix.probabilities[places]
    limit = np.partition(keys, k + _SPARE)[k + _SPARE] if len(keys) > k + _SPARE else 0
    for among in (np.less_equal, np.greater):
        part = np.flatnonzero(among(keys, limit))
        yield from ids[places[part[keys[part].argsort(kind="stable")]]].tolist()
