"""Finding phrases in a suffix array.

A *shard* is a run of whole records, with its suffixes in order. Its text is the numbers of forms. Suffixes
are compared by the ids of those forms' words. Word 0 is the break before each record, and after the last.
A *segment* is a run of records with one source and one weight.
"""

import cython

#: The orders of matches: by position, by the words after them, and by those before them.
BY_POSITION, BY_AFTER, BY_BEFORE = 0, 1, -1


class Segments:
    """A shard's last segment is its last break, which opens no record, and so has no weight."""

    def __init__(
        self, starts: "memoryview[int]", sources: "memoryview[int]", weights: "memoryview[int]"
    ) -> None:
        self.starts, self.sources, self.weights = starts, sources, weights

    def of(self, position: int) -> int:
        first, size = 0, len(self.starts)
        while size > 1:
            half = size >> 1
            first += half * (self.starts[first + half] <= position)
            size -= half
        return first

    def add_up(
        self, positions: "memoryview[int]", first: int, stop: int, totals: "memoryview[int]", row: int
    ) -> int:
        """Add the weights of some positions to their sources' totals, which start at `row`."""
        for at in range(first, stop):
            segment = self.of(positions[at])
            totals[row + self.sources[segment]] += self.weights[segment]
        return 0

    def fill_sums(
        self, suffixes: "memoryview[int]", stride: int, sums: "memoryview[int]", width: int
    ) -> None:
        """Row r of `sums` gets each source's weight among the first r * stride suffixes."""
        with cython.nogil:
            for row in range(1, len(sums) // width):
                for source in range(width):
                    sums[row * width + source] = sums[(row - 1) * width + source]
                self.add_up(suffixes, (row - 1) * stride, row * stride, sums, row * width)


class Shard:
    """Threads may share one."""

    def __init__(
        self,
        text: "memoryview[int]",
        words: "memoryview[int]",
        suffixes: "memoryview[int]",
        buckets: "memoryview[int]",
        segments: Segments,
        sums: "memoryview[int]",
        stride: int,
    ) -> None:
        """`words` has the word of each form, and `buckets` the place of each word's first suffix."""
        self.text, self.words, self.suffixes, self.buckets = text, words, suffixes, buckets
        self.segments, self.sums, self.stride = segments, sums, stride

    def word(self, position: int) -> int:
        return self.words[self.text[position]] if 0 <= position < len(self.text) else 0

    def span(self, ids: list[int], last_stop: int) -> tuple[int, int]:
        """The places of the suffixes that start with some words. The last is any up to `last_stop`."""
        size = len(ids)
        if ids[0] < 0:
            return 0, 0
        if size == 1:
            return self.buckets[ids[0]], self.buckets[last_stop]
        word, last = ids[0], ids[size - 1]
        stop = self.buckets[word + 1]
        first = self._bisect(ids, last, self.buckets[word], stop)
        step = 1  # most phrases are rare, so their end is near
        while first + step < stop and self._is_before(self.suffixes[first + step - 1], ids, last_stop):
            step *= 4
        return first, self._bisect(ids, last_stop, first + step // 4, min(first + step, stop))

    def _bisect(self, ids: list[int], last: int, low: int, high: int) -> int:
        while low < high:
            middle = (low + high) >> 1
            self._ask_for(low, middle)
            self._ask_for(middle + 1, high)
            if self._is_before(self.suffixes[middle], ids, last):
                low = middle + 1
            else:
                high = middle
        return low

    def _is_before(self, position: int, ids: list[int], last: int) -> bool:
        """Whether a suffix sorts before some words, with `last` for the last. Its first word is the same."""
        for at in range(1, len(ids) - 1):
            word, wanted = self.word(position + at), ids[at]
            if word != wanted:
                return word < wanted
        return self.word(position + len(ids) - 1) < last

    def _ask_for(self, low: int, high: int) -> None:
        """Start the reading of the text that a search between two places would compare first."""
        if cython.compiled and low < high:
            position = self.suffixes[(low + high) >> 1]
            _prefetch(cython.address(self.text[position]))  # type: ignore[name-defined]  # noqa: F821

    def count(self, first: int, stop: int, totals: "memoryview[int]") -> None:
        """Add the weight of the suffixes between two places to each source's total."""
        low, high, width = (first + self.stride - 1) // self.stride, stop // self.stride, len(totals)
        if low < high:
            for source in range(width):
                totals[source] += self.sums[high * width + source] - self.sums[low * width + source]
            self.segments.add_up(self.suffixes, first, low * self.stride, totals, 0)
            first = high * self.stride
        self.segments.add_up(self.suffixes, first, stop, totals, 0)

    def longest_runs(
        self,
        ids: "memoryview[int]",
        edges: "memoryview[int]",
        starts: "memoryview[int]",
        lengths: "memoryview[int]",
    ) -> None:
        """For the ids between each two edges, the first of the longest runs that the text has.

        A run that beats the best so far holds its own second half. So that half is tried first, and where the
        text lacks it, every start up to there is passed over.
        """
        with cython.nogil:
            for record in range(len(edges) - 1):
                first, stop, best = edges[record] + 1, edges[record + 1], 0
                starts[record], probe, end = first, first - 1, first
                while first + best < stop:
                    if probe < first:
                        probe = first + best // 2
                        end = probe + self._reach(ids, probe, stop)
                    if end <= first + best:
                        first = probe + 1
                        continue
                    length = end - probe if probe == first else self._reach(ids, first, stop)
                    if length > best:
                        starts[record], best = first, length
                    first += 1
                lengths[record] = best

    def _reach(self, ids: "memoryview[int]", first: int, stop: int) -> int:
        """How many of ids[first:stop] the text has in a row, from the first on. None of them is a break."""
        word = ids[first]
        if word < 0:
            return 0
        low, high = self.buckets[word], self.buckets[word + 1]
        if low == high:
            return 0
        below = above = 1  # the words shared with the suffixes at either end, and so with all between
        while low < high:
            middle = (low + high) >> 1
            self._ask_for(low, middle)
            self._ask_for(middle + 1, high)
            position, shared = self.suffixes[middle], min(below, above)
            word = wanted = 0
            while first + shared < stop:
                word, wanted = self.word(position + shared), ids[first + shared]
                if word != wanted:
                    break
                shared += 1
            if word == wanted:
                return shared
            if word < wanted:
                low, below = middle + 1, shared
            else:
                high, above = middle, shared
        return max(below, above)

    def first_matches(
        self, positions: "memoryview[int]", low: int, high: int, k: int, step: int, offset: int, width: int
    ) -> list[tuple[list[int], int]]:
        """The first k positions from `low` up to `high`, each after the words that it is sorted by.

        Those are up to `width` words of its record, from `offset` on, in the direction of `step`.
        """
        kept: list[tuple[list[int], int]] = []
        worst, worst_words = -1, []  # type: tuple[int, list[int]]
        for at in range(len(positions)):
            position = positions[at]
            if not low <= position < high:
                continue
            if worst >= 0:
                order = self._compare(position + offset, step, worst_words) if step else 0
                if order > 0 or (order == 0 and position > worst):
                    continue
            kept.append((self._context(position + offset, step, width), position))
            if len(kept) > 2 * k:
                kept.sort()
                del kept[k:]
                worst_words, worst = kept[k - 1]
        kept.sort()
        return kept[:k]

    def _context(self, position: int, step: int, width: int) -> list[int]:
        words = []
        for at in range(width if step else 0):
            word = self.word(position + at * step)
            words.append(word)
            if not word:
                break
        return words

    def _compare(self, position: int, step: int, words: list[int]) -> int:
        for at in range(len(words)):
            word, other = self.word(position + at * step), words[at]
            if word != other:
                return word - other
        return 0

    def around(self, position: int, step: int, most: int) -> int:
        """How many tokens there are from a position on, in one direction, before a break."""
        size = 0
        while size < most and self.word(position + size * step):
            size += 1
        return size

    def occurrences(self, word: int, first: int, stop: int) -> int:
        found = 0
        for position in range(first, stop):
            found += self.word(position) == word
        return found
