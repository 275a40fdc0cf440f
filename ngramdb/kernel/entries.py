"""The commonest of some sorted strings that start with a prefix, or with one that is a typo away.

The strings with a prefix are a range. A tree over their counts gives the greatest in any range: node i has
the best entry under nodes 2i and 2i + 1, and the nodes from the number of entries on are the entries.
"""

from heapq import heappop, heappush

from ngramdb.kernel.vocabulary import Strings


class Entries:
    """Threads may share one."""

    def __init__(self, keys: Strings, sums: "memoryview[int]", tree: "memoryview[int]") -> None:
        """`sums` has the total count of the entries before each one, and of them all."""
        self.keys, self.sums, self.tree, self.size = keys, sums, tree, keys.size

    def count(self, first: int, stop: int) -> int:
        return self.sums[stop] - self.sums[first]

    def fill_tree(self, tree: "memoryview[int]") -> None:
        """`tree` is this one's own, to write to."""
        for node in range(self.size - 1, 0, -1):
            tree[node] = self._better(self._best_under(2 * node), self._best_under(2 * node + 1))

    def _best_under(self, node: int) -> int:
        return self.tree[node] if node < self.size else node - self.size

    def _better(self, one: int, other: int) -> int:
        lead = self.count(one, one + 1) - self.count(other, other + 1)
        return one if lead > 0 or (lead == 0 and one < other) else other

    def offer(self, heap: list[tuple[int, int, int, int]], first: int, stop: int) -> None:
        """Put a range into a heap, under its best entry."""
        best, low, high = first, first + self.size, stop + self.size
        while low < high:
            if low & 1:
                best = self._better(best, self._best_under(low))
            if high & 1:
                best = self._better(best, self._best_under(high - 1))
            low, high = (low + 1) >> 1, high >> 1
        if first < stop:
            heappush(heap, (-self.count(best, best + 1), best, first, stop))

    def take(self, heap: list[tuple[int, int, int, int]]) -> int:
        """The best entry in a heap's ranges. The rest of its range goes back."""
        _, best, first, stop = heappop(heap)
        self.offer(heap, first, best)
        self.offer(heap, best + 1, stop)
        return best

    def one_typo_from(self, typed: str) -> list[tuple[int, int]]:
        """The ranges of the prefixes with a character added, left out, changed or swapped with the next."""
        found: list[tuple[int, int]] = []
        first, stop = 0, self.size
        for at in range(len(typed)):
            head, rest = typed[:at].encode(), typed[at + 1 :].encode()
            own = typed[at].encode()
            self._add(found, head + rest, first, stop)
            swapped = (typed[at + 1 : at + 2] + typed[at] + typed[at + 2 :]).encode()
            self._add(found, head + swapped, first, stop)
            low = first
            while low < stop:
                branch = head + self._character(low, len(head))
                high = low + 1
                if len(branch) > len(head):
                    high = max(high, self.keys._bisect(branch, low, stop, 1))
                    self._add(found, branch + rest, low, high)
                    self._add(found, branch + own + rest, low, high)
                low = high
            first = self.keys._bisect(head + own, first, stop, 0)
            stop = self.keys._bisect(head + own, first, stop, 1)
            if first == stop:  # so the typo is no later than this
                break
        return found

    def _character(self, entry: int, at: int) -> bytes:
        """The one that starts at a byte of a key, if any does."""
        first, end = self.keys.offsets[entry] + at, self.keys.offsets[entry + 1]
        stop = min(first + 1, end)
        while stop < end and self.keys.data[stop] >> 6 == 2:
            stop += 1
        return bytes(self.keys.view[first:stop])

    def _add(self, found: list[tuple[int, int]], prefix: bytes, low: int, high: int) -> None:
        first = self.keys._bisect(prefix, low, high, 0)
        if first < high and self.keys._compare(first, prefix, 0, len(prefix)) == 0:
            found.append((first, self.keys._bisect(prefix, first, high, 1)))
