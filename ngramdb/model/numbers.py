"""Long numbers that are written in groups, such as `+44 20 7946 0958`.

No group is private by its shape. It is where the groups before it, and those that the store has after it,
make a private number with it.
"""

from ngramdb.index.index import Index
from ngramdb.index.mixture import Mixture
from ngramdb.text import private
from ngramdb.text.filter import WordFilter

#: The most tokens of a number that are looked at, on either side.
REACH = 8
#: A context with more next words than this leads to none in particular.
_MOST_FOLLOWERS = 2_000
#: The commonest next word is remembered for a context with more than this.
_FEW_FOLLOWERS = 16


class GroupedNumbers:
    """Threads may share one."""

    def __init__(self, index: Index, word_filter: WordFilter) -> None:
        self.trie, self.vocabulary, self.filter = index.trie, index.vocabulary, word_filter
        #: The words that start with a letter of ASCII, which are no part of a number.
        self.a, self.after_z = (
            index.vocabulary.words.starting("a")[0],
            index.vocabulary.words.starting("z")[1],
        )
        #: The group, with any mark after it, that a group mostly follows. Found when first needed.
        self.usual_before: dict[int, list[int]] | None = None
        self.digits: dict[int, int] = {}
        self.commonest: dict[tuple[int, int], int] = {}

    def is_private(self, before: list[str], form: str) -> bool:
        """Whether a token would be part of a private number after some words, which end with the nearest."""
        if self.filter.level == "off" or not private.is_group(form) or self.filter.allows(form):
            return False
        first = len(before)
        while first > max(0, len(before) - REACH) and private.is_part_of_number(before[first - 1]):
            first -= 1
        ids = [self.vocabulary.id(word) for word in (*before, form)]
        after = self._spelt(self._likeliest_after(ids))
        return any(
            private.is_long_number([*start, form, *after[:length]])
            for start in (before[first:], self._spelt(self._usually_before(ids[len(ids) - 1])))
            for length in range(len(after) + 1)
        )

    def is_short(self, ids: list[int]) -> bool:
        """Whether the last id, with the groups around it, has too few digits to be private. Most have, and
        this is far quicker than `is_private`."""
        digits = 0
        for word in reversed(ids):
            if word < 0:  # an unknown word could be anything
                return False
            if self._digits(word) < 0:
                break
            digits += self._digits(word)
        for word in self._usually_before(ids[len(ids) - 1]) + self._likeliest_after(ids):
            digits += self._digits(word)
        return digits < private.LONG_NUMBER

    def _digits(self, word: int) -> int:
        """How many a word adds to a number, or -1 if it can be no part of one."""
        if word < 0 or self.a <= word < self.after_z:
            return -1
        if word not in self.digits:
            form = self.vocabulary.words.get(word)
            self.digits[word] = private.most_digits(form) if private.is_part_of_number(form) else -1
        return self.digits[word]

    def _spelt(self, ids: list[int]) -> list[str]:
        return [self.vocabulary.words.get(word) for word in ids]

    def _likeliest_after(self, ids: list[int]) -> list[int]:
        after: list[int] = []
        while len(after) < REACH:
            word = self._likeliest_next(ids + after)
            if self._digits(word) < 0:
                break
            after.append(word)
        return after

    def _likeliest_next(self, ids: list[int]) -> int:
        """By the longest ending that any word follows, or -1."""
        for depth in range(min(len(ids), self.trie.order - 1), 0, -1):
            node = self.trie.find(ids[len(ids) - depth :])
            if node < 0:
                continue
            first, stop = self.trie.span(depth, node)
            if stop - first > _FEW_FOLLOWERS:
                if (depth, node) not in self.commonest:
                    self.commonest[depth, node] = self._commonest(depth + 1, first, stop)
                return self.commonest[depth, node]
            if stop > first:
                return self._commonest(depth + 1, first, stop)
        return -1

    def _commonest(self, n: int, first: int, stop: int) -> int:
        best, greatest = -1, 0
        for node in range(first, stop if stop - first <= _MOST_FOLLOWERS else first):
            count, word = self.trie.value(n, node, False), self.trie.word(n, node)
            if count > greatest or (count == greatest and self._digits(word) >= 0):  # a number wins a tie
                best, greatest = word, count
        return best

    def _usually_before(self, word: int) -> list[int]:
        if self.usual_before is None:
            self.usual_before = self._find_usual_before()
        ids: list[int] = []
        while word in self.usual_before and len(ids) < REACH:
            ids[:0] = self.usual_before[word]
            word = ids[0]
        first = len(ids)
        while first > 0 and self._digits(ids[first - 1]) >= 0:
            first -= 1
        return ids[first:]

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


class MixedNumbers(GroupedNumbers):
    """A number is private if any of the stores shows it to be, whatever that store's share."""

    def __init__(self, mixture: Mixture, word_filter: WordFilter) -> None:
        self.parts = [(GroupedNumbers(part.index, word_filter), part.ids) for part in mixture.parts]

    def is_private(self, before: list[str], form: str) -> bool:
        return any(numbers.is_private(before, form) for numbers, _ in self.parts)

    def is_short(self, ids: list[int]) -> bool:
        for numbers, own in self.parts:  # noqa: SIM110 - a compiled method can hold no generator
            if not numbers.is_short(own.own_ids(ids)):
                return False
        return True
