"""Long numbers that are written in groups, such as `+44 20 7946 0958`.

No group is private by its shape. It is where the groups before it, and those that the store has after it,
make a private number with it.
"""

from ngramdb.index.index import Index
from ngramdb.kernel.smoothing import Distribution
from ngramdb.options import MLE
from ngramdb.text import private
from ngramdb.text.filter import WordFilter

#: The most tokens of a number that are looked at, on either side.
REACH = 8
#: A context with more next words than this leads to none in particular.
_MOST_FOLLOWERS = 2_000


class GroupedNumbers:
    def __init__(self, index: Index, word_filter: WordFilter) -> None:
        self.index, self.filter = index, word_filter
        self.trie, self.vocabulary = index.trie, index.vocabulary
        #: The group, with any mark after it, that a group mostly follows. Found when first needed.
        self.usual_before: dict[int, list[int]] | None = None

    def is_private(self, before: list[str], form: str) -> bool:
        """Whether a token would be part of a private number after some words, which end with the nearest."""
        if self.filter.level == "off" or not private.is_group(form) or self.filter.allows(form):
            return False
        first = len(before)
        while first > max(0, len(before) - REACH) and _is_part(before[first - 1]):
            first -= 1
        ids = [self.vocabulary.id(word) for word in (*before, form)]
        after = self._likeliest_after(ids)
        return any(
            private.is_long_number([*start, form, *after[:length]])
            for start in (before[first:], self._usually_before(ids[len(ids) - 1]))
            for length in range(len(after) + 1)
        )

    def _likeliest_after(self, ids: list[int]) -> list[str]:
        distribution, after = self.index.distribution(MLE), list[str]()
        while len(after) < REACH:
            distribution.move_to(ids)
            word = self._commonest(distribution)
            if word < 0 or not _is_part(self.vocabulary.words.get(word)):
                break
            after.append(self.vocabulary.words.get(word))
            ids = [*ids, word]
        return after

    def _commonest(self, distribution: Distribution) -> int:
        depth, best, greatest = distribution.longest, -1, 0
        if depth > 0 and distribution.stop[depth] - distribution.first[depth] <= _MOST_FOLLOWERS:
            for node in range(distribution.first[depth], distribution.stop[depth]):
                count = distribution.value(depth, node)
                word = self.trie.word(depth + 1, node)
                # Of equally common words, a number wins.
                if count > greatest or (count == greatest and _is_part(self.vocabulary.words.get(word))):
                    best, greatest = word, count
        return best

    def _usually_before(self, word: int) -> list[str]:
        if self.usual_before is None:
            self.usual_before = self._find_usual_before()
        ids: list[int] = []
        while word in self.usual_before and len(ids) < REACH:
            ids[:0] = self.usual_before[word]
            word = ids[0]
        forms = [self.vocabulary.words.get(each) for each in ids]
        while not all(map(_is_part, forms)):
            del forms[0]
        return forms

    def _find_usual_before(self) -> dict[int, list[int]]:
        """The digits and the marks that join groups lie together in the vocabulary, from `(` to `9`."""
        trie, found = self.trie, dict[int, list[int]]()
        first, digits = self.vocabulary.words.starting("(")[0], self.vocabulary.words.starting("0")[0]
        stop = self.vocabulary.words.starting("9")[1]
        for word in range(first, stop if trie.order > 1 else first):
            high = trie.first_child(1, word + 1)
            low = trie.seek(2, trie.first_child(1, word), high, first)
            for pair in range(low, trie.seek(2, low, high, stop)):
                second = trie.word(2, pair)
                if second >= digits:
                    if self._is_usual(2, pair) and second not in found:
                        found[second] = [word]
                elif trie.order > 2 and word >= digits:
                    for triple in range(trie.first_child(2, pair), trie.first_child(2, pair + 1)):
                        if digits <= trie.word(3, triple) < stop and self._is_usual(3, triple):
                            found[trie.word(3, triple)] = [word, second]
        return found

    def _is_usual(self, n: int, node: int) -> bool:
        """Whether an n-gram accounts for half of its last word's count."""
        return 2 * self.trie.value(n, node, False) >= self.trie.value(1, self.trie.word(n, node), False)


def _is_part(form: str) -> bool:
    return private.is_group(form) or private.joins_groups(form)
