"""The model as the files stand: what each door calls to predict, complete and score."""

from collections.abc import Callable, Iterable

from ngramdb.index.index import Index
from ngramdb.kernel.scoring import Scorer
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.learned import Learned
from ngramdb.model.query import Query
from ngramdb.model.suggestion import Suggestion
from ngramdb.text.filter import WordFilter


class Predictor:
    """Threads may share one. Each call borrows a query or a scorer, since making one costs more than a call."""

    def __init__(self, index: Index, learned: Learned, make_filter: Callable[[str], WordFilter]) -> None:
        self.index, self.learned, self.make_filter = index, learned, make_filter
        self.by_level: dict[str, AllowedForms] = {}
        self.queries: dict[tuple[str, str], Query] = {}
        self.scorers: dict[str, Scorer] = {}
        #: What other parts have worked out for this model, under names of their own.
        self.derived: dict[object, object] = {}

    def allowed(self, level: str) -> AllowedForms:
        if level not in self.by_level:
            self.by_level[level] = AllowedForms(self.index, self.learned, self.make_filter(level))
        return self.by_level[level]

    def query(self, method: str, level: str) -> Query:
        """One that is the caller's alone."""
        query = self.queries.pop((method, level), None)
        return Query(self.index, self.learned, self.allowed(level), method) if query is None else query

    def predict(self, text: str, k: int, method: str, level: str, personal: bool) -> list[Suggestion]:
        query = self.query(method, level)
        query.move_to(text, personal)
        query.rank_every_word(k)
        found = query.suggestions()
        self.queries[method, level] = query
        return found

    def logprob(self, text: str, method: str, start: bool, end: bool) -> float:
        scorer = self.scorers.pop(method, None)
        if scorer is None:
            scorer = self.index.scorer(method)
        total = scorer.logprob(text, start, end)
        self.scorers[method] = scorer
        return total

    def logprobs(self, texts: Iterable[str], method: str, start: bool, end: bool) -> list[float]:
        return [self.logprob(text, method, start, end) for text in texts]
