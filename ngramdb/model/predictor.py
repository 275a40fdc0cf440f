"""The model as the files stand: what each door calls to predict, complete and score."""

from collections.abc import Callable, Iterable
from functools import partial

from ngramdb.errors import UsageError, check_str
from ngramdb.index.index import Index
from ngramdb.index.mixture import Mixture, Model
from ngramdb.kernel.scoring import Scorer
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.completion import Completion
from ngramdb.model.learned import Learned
from ngramdb.model.misspellings import Misspellings, Verdicts
from ngramdb.model.mixed import MixedQuery
from ngramdb.model.phrases import best_phrase
from ngramdb.model.query import Query
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import KNESER_NEY, MLE

#: How many are kept. Each is for one method and one set of shares.
_SCORERS = 16


class Shared:
    """All that is the same for every profile. Much of it takes memory in proportion to the vocabulary."""

    def __init__(self, model: Model, make_allowed: Callable[[Model, str], AllowedForms]) -> None:
        self.model, self.make_allowed = model, make_allowed
        parts = model.parts if isinstance(model, Mixture) else []
        #: Each of the mixed stores by itself, with no learned text.
        self.alone = {
            part.name: Predictor(Shared(part.index, make_allowed), Learned(part.index), ()) for part in parts
        }
        #: That of the store that was opened.
        self.index: Index = model.parts[0].index if isinstance(model, Mixture) else model
        self.verdicts = Verdicts(0 if parts else model.vocabulary.size)
        self.by_level: dict[str, AllowedForms] = {}
        self.completions: dict[tuple[str, str], Completion] = {}
        self.scorers: dict[object, Scorer] = {}
        #: What other parts have worked out for this model, under names of their own.
        self.derived: dict[object, object] = {}


class Predictor:
    """The model with one profile's learned text. It costs next to nothing to make, and threads may share one.

    A call borrows its working objects, as making them would cost more than it.
    """

    def __init__(self, shared: Shared, learned: Learned, shares: tuple[float, ...]) -> None:
        """`shares` has one for each mixed store, or is empty."""
        self.shared, self.learned, self.shares = shared, learned, shares
        self.index: Index = self.shared.index

    @property
    def model(self) -> Model:
        """The store's index, or the mixture with this predictor's shares."""
        model = self.shared.model
        return model.weighed(self.shares) if isinstance(model, Mixture) else model

    def allowed(self, level: str) -> AllowedForms:
        if level not in self.shared.by_level:
            self.shared.by_level[level] = self.shared.make_allowed(self.shared.model, level)
        return self.shared.by_level[level]

    def query(self, method: str, level: str) -> Query:
        """A new one, which is the caller's alone."""
        model = self.model
        if not isinstance(model, Mixture):
            misspellings = Misspellings(self.index, self.learned, self.shared.verdicts)
            return Query(self.index, self.learned, self.allowed(level), misspellings, method)
        if method != KNESER_NEY:
            raise UsageError(f"mixed stores rank by {KNESER_NEY}, not {method}; leave out --method or --mix")
        verdicts = [alone.shared.verdicts for alone in self.shared.alone.values()]
        query = MixedQuery(model, self.learned, self.allowed(level), verdicts)
        query.use(self.learned, self.shares)
        return query

    def borrow(self, method: str, level: str) -> Completion:
        completion = self.shared.completions.pop((method, level), None)
        if completion is None:
            return self._new_completion(method, level)
        if completion.query.learned is not self.learned or completion.query.shares is not self.shares:
            completion.query.use(self.learned, self.shares)
        return completion

    def give_back(self, completion: Completion, method: str, level: str) -> None:
        self.shared.completions[method, level] = completion

    def _new_completion(self, method: str, level: str) -> Completion:
        return Completion(self.model, self.query(method, level), partial(self.query, KNESER_NEY, level))

    def predict(
        self, text: str, k: int, method: str, level: str, personal: bool, capitals: bool
    ) -> list[Suggestion]:
        completion = self.borrow(method, level)
        completion.query.move_to(text, personal, capitals)
        found = completion.complete(k)
        self.give_back(completion, method, level)
        return found

    def complete(
        self, text: str, k: int, method: str, level: str, personal: bool, capitals: bool
    ) -> list[Suggestion]:
        completion = self.borrow(method, level)
        completion.stand_in(text, personal, capitals)
        found = completion.complete(k)
        self.give_back(completion, method, level)
        return found

    def phrase(self, text: str, found: list[Suggestion], level: str, capitals: bool) -> list[Suggestion]:
        # A word that only learned text has goes on in the store that was opened.
        predictors = {"": next(iter(self.shared.alone.values()), self), **self.shared.alone}
        borrowed = {name: predictors[name].borrow(MLE, level) for name in {each.store for each in found}}
        phrase = best_phrase({name: each.query for name, each in borrowed.items()}, text, found, capitals)
        for name, completion in borrowed.items():
            predictors[name].give_back(completion, MLE, level)
        return phrase

    def logprob(self, text: str, method: str, start: bool, end: bool) -> float:
        key = (method, self.shares) if self.shares else method
        scorer = self.shared.scorers.pop(key, None)
        if scorer is None:
            if len(self.shared.scorers) > _SCORERS:
                self.shared.scorers.clear()
            scorer = self.model.scorer(method)
        total = scorer.logprob(text, start, end)
        self.shared.scorers[key] = scorer
        return total

    def logprobs(self, texts: Iterable[str], method: str, start: bool, end: bool) -> list[float]:
        logs = []
        for text in texts:
            check_str("each text", text)
            logs.append(self.logprob(str(text), method, start, end))
        return logs
