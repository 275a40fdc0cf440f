"""The phrase that saves the most keystrokes on average."""

import heapq
from collections.abc import Mapping
from dataclasses import replace

from ngramdb.model.query import Query
from ngramdb.model.suggestion import Suggestion
from ngramdb.text import prose

_MOST_WORDS = 6
#: How many suggestions may start a phrase, how many next words each phrase is tried with, and how many
#: phrases are.
_STARTS, _BRANCHES, _TRIED = 3, 2, 16
#: Taken off each count, so that a long phrase does not rest on rare n-grams. One seen once counts for none.
_DISCOUNT = 0.25


def best_phrase(
    queries: Mapping[str, Query], text: str, suggestions: list[Suggestion], capitals: bool
) -> list[Suggestion]:
    """A suggestion with further words, or nothing. A phrase's worth is its probability times the keys that
    it spares. The likeliest are extended first.

    A phrase goes on in the `store` of its first word. `queries` has one for each, which ranks by `mle`.
    """
    waiting = [(-each.score, at, each.word, 1) for at, each in enumerate(suggestions[:_STARTS])]
    heapq.heapify(waiting)
    best, most = [], 0.0
    for _ in range(_TRIED):
        if not waiting:
            break
        key, at, phrase, length = heapq.heappop(waiting)
        first = suggestions[at]
        query = queries[first.store]
        before = text.removesuffix(first.replaces)
        query.move_to(
            _joined(query, before, phrase) if not first.replaces else before + phrase, False, capitals
        )
        query.rank_every_word(_BRANCHES)
        following = query.suggestions()
        for each in following:
            if each.count < 2 or not each.context or each.context != following[0].context:
                continue
            longer = _joined(query, phrase, each.word)
            score = -key * (each.count - _DISCOUNT) / each.context_count
            if (worth := score * (len(longer) - len(first.replaces))) > most:
                best, most = [replace(first, word=longer, score=score, kind="phrase")], worth
            if length + 1 < _MOST_WORDS:
                heapq.heappush(waiting, (-score, at, longer, length + 1))
    return best


def _joined(query: Query, text: str, word: str) -> str:
    tokeniser = query.tokeniser
    is_tight = tokeniser.is_prose and prose.is_unspaced(text[-1:]) and prose.is_unspaced(word[:1])
    return text + word if is_tight else text + tokeniser.joiner + word
