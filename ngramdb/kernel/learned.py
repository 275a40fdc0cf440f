"""The n-gram counts of learned text, in a trie that grows a word at a time, and its layers."""

from ngramdb.kernel.buffers import doubled, small_integers
from ngramdb.kernel.layers import Layer

#: Witten-Bell smoothing with a discount. A word's share in a context is
#: (count - d) / (c * total + a * distinct next words + b). However much is learned, c keeps a short context
#: from outweighing the store. Here are (a, b, c, d) for contexts of 0, 1, 2, and 3 or more words.
WITTEN_BELL = ((0, 100, 3, 0.6), (0, 10, 2, 0.6), (3, 5, 1, 0.6), (3, 0, 1, 0.0))


class Counts:
    """Node 0 is the root. A hash table finds a node's child. Each node also has a run of `pool` that lists
    its counted children, commonest first, and that moves to a longer run when it is full."""

    def __init__(self, order: int) -> None:
        self.order, self.size, self.pooled = order, 1, 0
        self.slots, self.pool, self.pool_words = small_integers(16), small_integers(8), small_integers(8)
        # For each node:
        self.parents, self.words, self.counts = small_integers(8), small_integers(8), small_integers(8)
        self.places = small_integers(8)  # in its parent's list
        self.totals, self.fanouts, self.lists = small_integers(8), small_integers(8), small_integers(8)

    def add(self, ids: list[int], start: int) -> None:
        """Count a phrase. `start` is the id of the start marker, or -1 if the phrase opens no record."""
        contexts = [0] * 13  # the nodes of the last 0, 1, 2... words
        length = 0
        if start >= 0 and self.order > 1:
            contexts[1], length = self._made(0, start), 1
        for word in ids:
            counting = True
            for depth in range(length, -1, -1):
                node = contexts[depth + 1] = self._made(contexts[depth], word)
                if counting:
                    self._count(node)
                    # As in Kneser-Ney, the two shortest contexts count the distinct words before them.
                    counting = self.counts[node] == 1 or depth > 2
            length = min(length + 1, self.order - 1, 11)

    def child(self, node: int, word: int) -> int:
        """The node of a context and a word, or -1."""
        found = self.slots[self._slot(node, word)] if node >= 0 and word >= 0 else 0
        return found if found else -1

    def count(self, node: int, word: int) -> int:
        child = self.child(node, word)
        return self.counts[child] if child >= 0 else 0

    def _slot(self, node: int, word: int) -> int:
        """Where the hash table has a child, or has room for it."""
        code = node * 1_540_483_477 + word * 1_103_515_245
        slot = (code ^ code >> 17) & (len(self.slots) - 1)
        while self.slots[slot]:
            if self.parents[self.slots[slot]] == node and self.words[self.slots[slot]] == word:
                break
            slot = (slot + 1) & (len(self.slots) - 1)
        return slot

    def _made(self, node: int, word: int) -> int:
        if self.size == len(self.words):
            self._grow()
        slot = self._slot(node, word)
        if not self.slots[slot]:
            self.parents[self.size], self.words[self.size] = node, word
            self.slots[slot] = self.size
            self.size += 1
        return self.slots[slot]

    def _grow(self) -> None:
        self.parents, self.words = doubled(self.parents), doubled(self.words)
        self.counts, self.places = doubled(self.counts), doubled(self.places)
        self.totals, self.fanouts = doubled(self.totals), doubled(self.fanouts)
        self.lists = doubled(self.lists)
        self.slots = small_integers(2 * len(self.words))
        for node in range(1, self.size):
            self.slots[self._slot(self.parents[node], self.words[node])] = node

    def _count(self, node: int) -> None:
        """A child keeps the list in order by changing places with the first that has the same count."""
        parent = self.parents[node]
        if self.counts[node]:
            first, low, high = self.lists[parent], 0, self.places[node]
            while low < high:
                middle = (low + high) >> 1
                if self.counts[self.pool[first + middle]] > self.counts[node]:
                    low = middle + 1
                else:
                    high = middle
            self._put(self.pool[first + low], self.places[node])
            self._put(node, low)
        else:
            self._enlist(parent, node)
        self.counts[node] += 1
        self.totals[parent] += 1

    def _enlist(self, parent: int, node: int) -> None:
        fanout = self.fanouts[parent]
        if not fanout & (fanout - 1):  # a run's length is a power of 2
            while self.pooled + 2 * fanout >= len(self.pool):
                self.pool, self.pool_words = doubled(self.pool), doubled(self.pool_words)
            for at in range(fanout):
                self.pool[self.pooled + at] = self.pool[self.lists[parent] + at]
                self.pool_words[self.pooled + at] = self.pool_words[self.lists[parent] + at]
            self.lists[parent] = self.pooled
            self.pooled += max(1, 2 * fanout)
        self._put(node, fanout)
        self.fanouts[parent] += 1

    def _put(self, node: int, place: int) -> None:
        at = self.lists[self.parents[node]] + place
        self.pool[at], self.pool_words[at], self.places[node] = node, self.words[node], place


class LearnedLayer(Layer):
    def __init__(self, counts: Counts, depth: int) -> None:
        self.counts, self.depth = counts, depth
        self.context = self.at = self.first = self.stop = 0
        self.scale = self.discount = 0.0

    def move_to(self, ids: list[int], start: int, weight: float) -> float:
        """Take the ending of some words, and a share of `weight`. Returns what is left of the weight."""
        self.context = 0 if self.depth <= len(ids) else -1
        for at in range(max(0, len(ids) - self.depth), len(ids)):
            self.context = self.counts.child(self.context, ids[at])
        if self.context < 0 or not self.counts.fanouts[self.context]:
            return weight
        total, distinct = self.counts.totals[self.context], self.counts.fanouts[self.context]
        is_whole_line = self.depth > 1 and ids[len(ids) - self.depth] == start
        a, b, c, self.discount = WITTEN_BELL[3 if is_whole_line else min(self.depth, 3)]
        self.scale = weight / (c * total + a * distinct + b)
        return weight - self.scale * (total - self.discount * distinct)

    def term(self, word: int) -> float:
        count = self.counts.count(self.context, word)
        return self.scale * (count - self.discount) if count else 0.0

    def begin(self, first: int, stop: int) -> None:
        self.at, self.first, self.stop = 0, first, stop
        self.advance()

    def advance(self) -> None:
        listed, distinct = self.counts.lists[self.context], self.counts.fanouts[self.context]
        for at in range(listed + self.at, listed + distinct):
            word = self.counts.pool_words[at]
            if self.first <= word < self.stop:
                self.at, self.word, self.head = at - listed + 1, word, self.term(word)
                return
        self.at, self.word, self.head = distinct, -1, 0.0
