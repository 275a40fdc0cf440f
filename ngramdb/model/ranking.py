"""Walking a run of n-grams from the greatest count down, without sorting more of it than is read."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from ngramdb.index.trie import HEAD, Column

#: Up to this length, Python sorts a run sooner than NumPy can be called.
_SHORT = 100
_REMEMBERED = 20_000


class Ranking:
    """A column of `values` beside its sorted `words`. Equal values come in word order."""

    def __init__(self, words: Column, values: Column, wide: Column = (), heads: Column = ()) -> None:
        self.words, self.values = words, values
        self._wide, self._heads = wide, heads
        self._found: dict[tuple[int, int], list[int]] = {}

    def walk(self, first: int, stop: int, context: int = -1) -> Iterator[int]:
        """The places from `first` to `stop`, best first. Name the context when they are all of its words."""
        if stop - first <= (_SHORT if context < 0 else HEAD):
            return iter(sorted(range(first, stop), key=self.values.__getitem__, reverse=True))
        return self._walk_long(first, stop, context)

    def _walk_long(self, first: int, stop: int, context: int) -> Iterator[int]:
        head: Sequence[int] | None
        if context >= 0:
            at = bisect_left(self._wide, context) * HEAD
            head = self._heads[at : at + HEAD]
        elif (head := self._found.get((first, stop))) is None:
            if len(self._found) > _REMEMBERED:
                self._found.clear()
            head = self._found[first, stop] = self._greatest(first, stop, HEAD)
        for place in head:
            yield first + place
        done = HEAD
        while done < stop - first:
            for place in self._greatest(first, stop, done * 16)[done:]:
                yield first + place
            done *= 16

    def _greatest(self, first: int, stop: int, count: int) -> list[int]:
        if stop - first <= _SHORT:
            return [place - first for place in self.walk(first, stop)]
        import numpy as np

        values = np.asarray(self.values[first:stop])
        least = np.partition(values, -count)[-count] if count < len(values) else 0
        places = np.flatnonzero(values >= least)
        return places[np.argsort(~values[places], kind="stable")[:count]].tolist()  # type: ignore[no-any-return]
