"""The best words while one is being typed: those that start so, corrections, compounds and split words."""

from collections.abc import Callable
from math import exp
from operator import attrgetter

from ngramdb.index.mixture import Model
from ngramdb.model.corrector import BEAM, Corrector
from ngramdb.model.query import Query
from ngramdb.model.suggestion import Suggestion
from ngramdb.text import prose, typos
from ngramdb.text.plain import plain

#: The chance that a word is the last part of a compound that the store lacks.
_NEW_COMPOUND = 0.02
#: What follows an elided word, as in `l'homme`, is at least this long. `'s` and `'re` are not.
_ELIDED_BEFORE = 3
_LONGEST_SPLIT = 30
#: Few words are likelier than this, so an unfinished one is not looked for where it would have to be.
_LIKELY = 0.3
_SCORE = attrgetter("score")


class Completion:
    """For one thread at a time."""

    def __init__(self, index: Model, query: Query, make_default_query: Callable[[], Query]) -> None:
        self.vocabulary, self.reader = index.vocabulary, index.reader
        self.query, self.corrector = query, Corrector(index)
        #: A second query, by the default method, for the word after another. Made when first needed.
        self.second: Query | None = None
        self.make_second = make_default_query
        self.space_left_out = exp(-typos.COSTS["space left out"] / 10)
        self.space_mistyped = exp(-typos.COSTS["space mistyped"] / 10)
        self.unfinished = exp(-typos.COSTS["unfinished"] / 10)

    def stand_in(self, text: str, personal: bool, capitals: bool) -> None:
        """Move the query to the last word of a text, if nothing has come after that."""
        typed, replaces = self.reader.unfinished(text)
        self.query.move_to(text[: len(text) - len(replaces)], personal, capitals)
        self.query.begin_word(typed, replaces)

    def complete(self, k: int) -> list[Suggestion]:
        query = self.query
        if not query.typed:
            query.rank_every_word(k)
            return query.suggestions()
        query.rank_matches(query.prefix, k)
        is_correctable = len(query.prefix) > 1 and _has_letter(query.prefix)
        if not is_correctable:
            return self.with_typed_word(query.suggestions(), k)
        if not query.sums:
            found = query.suggestions()
            return found + self._default_corrections(k)[: k - len(found)] if len(found) < k else found
        self.corrector.correct(query, query.prefix)
        found = query.suggestions()
        others = self._splits()
        if "-" in query.prefix or "'" in query.prefix:
            others += self._compounds(k)
        if others:
            words = {each.word for each in found}
            found = sorted(
                found + [each for each in others if each.word not in words], key=_SCORE, reverse=True
            )
        return self.with_typed_word(found[:k], k)

    def with_typed_word(self, found: list[Suggestion], k: int) -> list[Suggestion]:
        """A word that is typed in full, however rare, takes the place of a correction."""
        query = self.query
        word = query.id(query.prefix) if len(found) == k > 1 and query.sums else -1
        if word < 0 or not query.is_offered(word):
            return found
        place = k - 1
        for at in range(k):
            if self.reader.fold(found[at].word) == query.prefix:
                return found
            if found[at].kind == "correction":
                place = at
        score = (query.terms(word) + query.floor) * query.weight(word)
        if (place > 0 and found[place].kind == "correction") or score > found[k - 1].score:
            del found[place if place > 0 else k - 1]
            written = query.written(query.form(word), query.typed)
            found.append(query.suggestion(word, written, min(score, found[k - 2].score), "word"))
        return found

    def _second(self) -> Query:
        if self.second is None:
            self.second = self.make_second()
        self.second.use(self.query.learned, self.query.shares)
        return self.second

    def _default_corrections(self, k: int) -> list[Suggestion]:
        """The other methods' scores are no probabilities to weigh edits against."""
        second = self._second()
        second.move_to(self.query.text, False, self.query.capitals)
        second.begin_word(self.query.typed, self.query.replaces)
        second.rank_matches(second.prefix, k)
        self.corrector.correct(second, second.prefix)
        return [each for each in second.suggestions() if each.kind == "correction"]

    def _splits(self) -> list[Suggestion]:
        """Two words that ran together. The space was left out, or a key beside it was hit."""
        query, typed = self.query, self.query.prefix
        found: list[Suggestion] = []
        for at in range(1, len(typed) if len(typed) <= _LONGEST_SPLIT else 0):
            left = query.id(typed[:at])
            if left < 0:
                continue
            score = query.terms(left) + query.floor
            self._split(left, at, score * self.space_left_out, found)
            if at + 1 < len(typed) and typed[at] in typos.BESIDE_SPACE:
                self._split(left, at + 1, score * self.space_mistyped, found)
        return found

    def _split(self, left: int, at: int, score: float, found: list[Suggestion]) -> None:
        """Add a first word with the best second word that the rest of the typed text could be."""
        query = self.query
        least = max(query.least, query.scores[0] * BEAM if query.size else 0.0)
        if score <= least:
            return
        rest = query.prefix[at:]
        right = query.id(rest)
        may_be_unfinished = len(rest) > 1 and score * self.unfinished * _LIKELY > least
        if right < 0 and not (may_be_unfinished and query.has_words_starting(rest)):
            return
        score *= query.weight(left)
        if score <= least:
            return
        typed_left = query.typed[: len(query.learned.word(left))]
        first, second = query.written(query.form(left), typed_left), self._second()
        second.move_to(f"{query.text} {first} ", query.personal, query.capitals)
        second.begin_word(query.typed[at:], "")
        second.begin(1)
        second.chance, second.least = score, least
        if right >= 0:
            second.consider(right)
        if may_be_unfinished:
            second.chance *= self.unfinished
            second.bring_in_matches(rest)
        if second.size and second.scores[0] > least:
            both = query.suggestion(left, first, second.scores[0], "correction")
            both.word = f"{first} {second.suggestions()[0].word}"
            found.append(both)

    def _compounds(self, k: int) -> list[Suggestion]:
        """Words for the part after a hyphen, or after an apostrophe that the corpus elides words with."""
        query = self.query
        at = max(query.prefix.rfind("-"), query.prefix.rfind("'")) + 1
        head, rest = query.prefix[:at], query.prefix[at:]
        if (
            not rest
            or len(query.typed) != len(query.prefix)
            or (head[at - 1] == "'" and not self._elides(head))
        ):
            return []
        second = self._second()
        second.move_to(query.text + " " + head[: at - 1] * (head[at - 1] == "-"), query.personal, False)
        second.rank_matches(rest, k)
        found = []
        for word in second.found():
            form = query.typed[:at] + prose.follow_capitals(query.usual_form(word), query.typed[at:])
            if query.id(head + query.learned.word(word)) < 0 and query.allowed.admits(
                form, query.words_before()
            ):
                score = (query.terms(word) + query.floor) * _NEW_COMPOUND
                found.append(query.suggestion(-1, form, score, "word"))
        return found

    def _elides(self, head: str) -> bool:
        first, stop = self.vocabulary.words.starting(head)
        rests = (self.vocabulary.words.get(word)[len(head) :] for word in range(first, min(stop, first + 50)))
        return any(len(plain(rest)) >= _ELIDED_BEFORE for rest in rests)


def _has_letter(text: str) -> bool:
    for char in text:  # noqa: SIM110 - quicker when compiled
        if char.isalpha():
            return True
    return False
