"""The model as the files stand: what each door calls to predict, complete and score."""

from collections.abc import Callable, Iterable
from functools import partial

from ngramdb.errors import check_str
from ngramdb.index.index import Index
from ngramdb.kernel.scoring import Scorer
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.completion import Completion
from ngramdb.model.learned import Learned
from ngramdb.model.misspellings import Misspellings, Verdicts
from ngramdb.model.phrases import best_phrase
from ngramdb.model.query import Query
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import KNESER_NEY, MLE


class Shared:
    """All that is the same for every profile. Much of it takes memory in proportion to the vocabulary."""

    def __init__(self, index: Index, make_allowed: Callable[[str], AllowedForms]) -> None:
        self.index, self.make_allowed = index, make_allowed
        self.verdicts = Verdicts(index.vocabulary.size)
        self.by_level: dict[str, AllowedForms] = {}
        self.completions: dict[tuple[str, str], Completion] = {}
        self.scorers: dict[str, Scorer] = {}
        #: What other parts have worked out for this model, under names of their own.
        self.derived: dict[object, object] = {}


class Predictor:
    """The model with one profile's learned text. It costs next to nothing to make, and threads may share one.

    A call borrows its working objects, as making them would cost more than it.
    """

    def __init__(self, shared: Shared, learned: Learned) -> None:
        self.shared, self.learned = shared, learned
        self.index = self.shared.index

    def allowed(self, level: str) -> AllowedForms:
        if level not in self.shared.by_level:
            self.shared.by_level[level] = self.shared.make_allowed(level)
        return self.shared.by_level[level]

    def query(self, method: str, level: str) -> Query:
        """A new one, which is the caller's alone."""
        misspellings = Misspellings(self.index, self.learned, self.shared.verdicts)
        return Query(self.index, self.learned, self.allowed(level), misspellings, method)

    def borrow(self, method: str, level: str) -> Completion:
        completion = self.shared.completions.pop((method, level), None)
        if completion is None:
            return self._new_completion(method, level)
        if completion.query.learned is not self.learned:
            completion.query.use(self.learned)
        return completion

    def give_back(self, completion: Completion, method: str, level: str) -> None:
        self.shared.completions[method, level] = completion

    def _new_completion(self, method: str, level: str) -> Completion:
        return Completion(self.index, self.query(method, level), partial(self.query, KNESER_NEY, level))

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
        completion = self.borrow(MLE, level)
        phrase = best_phrase(completion.query, text, found, capitals)
        self.give_back(completion, MLE, level)
        return phrase

    def logprob(self, text: str, method: str, start: bool, end: bool) -> float:
        scorer = self.shared.scorers.pop(method, None)
        if scorer is None:
            scorer = self.index.scorer(method)
        total = scorer.logprob(text, start, end)
        self.shared.scorers[method] = scorer
        return total

    def logprobs(self, texts: Iterable[str], method: str, start: bool, end: bool) -> list[float]:
        logs = []
        for text in texts:
            check_str("each text", text)
            logs.append(self.logprob(str(text), method, start, end))
        return logs
