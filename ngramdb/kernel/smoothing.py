"""The distribution of the next word after a context, under each method.

A context has a *layer* for each of its endings that was seen, known by its depth: the ending's length.
A layer gives a word the term `scale * (value - discount)`. A method says which values and discounts those
are, how much weight passes from one layer to the next, and how the terms make a probability.
"""

from collections.abc import Sequence

from ngramdb.kernel.trie import Trie
from ngramdb.options import ADDITIVE, KNESER_NEY, MLE, STUPID_BACKOFF

#: What `additive` adds to a context's count, shared evenly by the whole vocabulary.
ADDITIVE_MASS = 0.1
#: Brants et al. (2007).
STUPID_FACTOR = 0.4
#: So small a weight that no word of a shorter context outranks one of a longer.
_TIER = 1e-18


class Distribution:
    """Moved from context to context by one thread. `move_to` takes words. A caller that knows the nodes
    of the endings sets `contexts`, and calls `weigh`. One that has read their stats calls `scale`."""

    def __init__(self, trie: Trie, discounts: Sequence[Sequence[float]], method: str) -> None:
        """`discounts` has Kneser-Ney's D(0), D(1), D(2) and D(3+) for each depth."""
        self.trie, self.method = trie, method
        self.interpolates, self.is_additive = method == KNESER_NEY, method == ADDITIVE
        self.backs_off, self.is_mle = method == STUPID_BACKOFF, method == MLE
        self.factor = STUPID_FACTOR if self.backs_off else _TIER
        self.additive_mass = ADDITIVE_MASS
        #: What can come next: any word, the end marker, or, in the start marker's place, an unknown word.
        self.outcomes = trie.size(1)
        listed = [each for row in discounts for each in row] if self.interpolates else []
        self.discounts = (listed + [0.0] * 48)[:48]
        # For each depth:
        self.contexts = [0] + [-1] * 11  # the ending's node, or -1
        self.stats = [0] * 12
        self.first = [0] * 12  # the ending's children. They are none where there is no layer.
        self.stop = [0] * 12
        self.totals = [0] * 12  # of the children's values, or 0 where there is no layer
        self.backoffs = [0.0] * 12
        self.scales = [0.0] * 12
        self.values = [0] * 12  # of the last word looked up
        #: The depth of the longest layer, or -1 in an empty store.
        self.longest = -1
        #: What every word gets besides its terms.
        self.floor = 0.0
        self.order = 0

    def move_to(self, ids: list[int], weight: float = 1.0) -> None:
        """Take the last words, of which an unknown one is -1. The probabilities will sum to `weight`."""
        trie, length = self.trie, min(len(ids), self.trie.order - 1)
        for depth in range(1, trie.order):
            self.contexts[depth] = -1
        for at in range(length):
            word = ids[len(ids) - length + at]
            for depth in range(at + 1, 0, -1):
                self.contexts[depth] = trie.child(depth - 1, self.contexts[depth - 1], word)
        self.weigh(weight)

    def weigh(self, weight: float) -> None:
        """Make the layers of `contexts`."""
        for depth in range(self.trie.order):
            context = self.contexts[depth]
            self.first[depth] = self.stop[depth] = self.totals[depth] = 0
            if context < 0:
                continue
            stats = self.stats[depth] = self.trie.stats(depth, context)
            total = self.trie.total(depth, stats, self.interpolates)
            first, stop = self.trie.span(depth, context)
            if first < stop and total > 0:
                self.first[depth], self.stop[depth], self.totals[depth] = first, stop, total
                self.backoffs[depth] = self.backoff(depth, stats, total)
        self.scale(weight)

    def scale(self, weight: float) -> None:
        """Share out the weight by `totals` and `backoffs`, from the longest layer down."""
        self.longest = -1
        for depth in range(self.trie.order - 1, -1, -1):
            if self.totals[depth] > 0:
                self.scales[depth], self.longest = weight / self.totals[depth], max(self.longest, depth)
                weight *= self.backoffs[depth]
        self.floor = weight / max(self.outcomes, 1) if self.interpolates else 0.0

    def has_layer(self, depth: int) -> bool:
        return self.totals[depth] > 0

    def backoff(self, depth: int, stats: int, total: int) -> float:
        """The share of its weight that a layer passes on. For Kneser-Ney it is gamma (Chen and Goodman, 1998,
        equation 17), and what was pruned goes to it too."""
        if not self.interpolates:
            return self.factor
        pruned, over_0, over_1, over_2 = self.trie.discounted(depth, stats)
        at = 4 * depth
        freed = pruned + (self.discounts[at + 1] - self.discounts[at]) * over_0
        freed += (self.discounts[at + 2] - self.discounts[at + 1]) * over_1
        freed += (self.discounts[at + 3] - self.discounts[at + 2]) * over_2
        return freed / total if total > 0 else 1.0

    def value(self, depth: int, node: int) -> int:
        return self.trie.value(depth + 1, node, self.interpolates)

    def term(self, depth: int, value: int) -> float:
        return self.scales[depth] * (value - self.discounts[4 * depth + min(value, 3)])

    def node(self, depth: int, word: int) -> int:
        """A word's node in a layer, or -1."""
        return self.trie.among(depth + 1, self.first[depth], self.stop[depth], word)

    def probability(self, word: int) -> float:
        for depth in range(self.longest + 1):
            self.values[depth] = self.value(depth, self.node(depth, word))
        return self.probability_of_values()

    def probability_of_values(self) -> float:
        """That of the word whose `values` are set. Its `order` is that of the longest n-gram that has it."""
        terms, self.order = 0.0, 0
        for depth in range(self.longest, -1, -1):
            value = self.values[depth] if self.has_layer(depth) else 0
            if value > 0 and (self.interpolates or not self.order):
                terms += self.term(depth, value)
                self.order = max(self.order, depth + 1)
        if self.interpolates or self.backs_off or self.longest < 0:
            return terms + self.floor
        count, total = self.values[self.longest], self.totals[self.longest]
        if self.is_additive:
            return (count + self.additive_mass / self.outcomes) / (total + self.additive_mass)
        return count / total
