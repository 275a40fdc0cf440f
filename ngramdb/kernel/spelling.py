"""A trie of letters over the words that corrections are drawn from, and the search for edits in it.

A node has a letter, its first child, its next sibling, the word that ends at it, and the *rarity* of the
commonest word below it: the negative logarithm of that word's probability, in tenths. Words are added
commonest first, so siblings are in order of rarity. Node 0 is the root, and as a link it means none.
"""

from ngramdb.kernel.buffers import doubled, small_integers
from ngramdb.text import typos
from ngramdb.text.plain import plain

_LETTER = 0
_CHILD = 1
_SIBLING = 2
_WORD = 3
_RARITY = 4
_FIELDS = 5
#: Bounds the time of one word's search, whatever the trie holds.
_MOST_STEPS = 500_000


def letter_of(char: str) -> int:
    """A character's code, above 7 bits for its plain ASCII letter, as `typos` knows it."""
    code = ord(char)
    if code < 128:
        return code << 7 | code
    base = plain(char)
    return code << 7 | (ord(base) if len(base) == 1 and base.isascii() else typos.OTHER if base else typos.MARK)


class Spellings:
    def __init__(self, nodes: "memoryview[int]") -> None:
        self.nodes = nodes

    def letter(self, node: int) -> int:
        return self.nodes[_FIELDS * node + _LETTER]

    def child(self, node: int) -> int:
        return self.nodes[_FIELDS * node + _CHILD]

    def sibling(self, node: int) -> int:
        return self.nodes[_FIELDS * node + _SIBLING]

    def word(self, node: int) -> int:
        """The word that ends at a node, or -1."""
        return self.nodes[_FIELDS * node + _WORD] - 1

    def rarity(self, node: int) -> int:
        return self.nodes[_FIELDS * node + _RARITY]


class SpellingsBuilder:
    def __init__(self) -> None:
        self.nodes, self.size = small_integers(_FIELDS), 1
        #: The words added so far.
        self.spellings = Spellings(self.nodes)

    def add(self, spelling: str, word: int, rarity: int) -> None:
        node = 0
        for char in spelling:
            letter, link = letter_of(char), _FIELDS * node + _CHILD
            while self.nodes[link] and self.nodes[_FIELDS * self.nodes[link] + _LETTER] != letter:
                link = _FIELDS * self.nodes[link] + _SIBLING
            if not self.nodes[link]:
                if _FIELDS * self.size == len(self.nodes):
                    self.nodes = doubled(self.nodes)
                    self.spellings.nodes = self.nodes
                self.nodes[_FIELDS * self.size + _LETTER] = letter
                self.nodes[_FIELDS * self.size + _RARITY] = rarity
                self.nodes[link] = self.size
                self.size += 1
            node = self.nodes[link]
        self.nodes[_FIELDS * node + _WORD] = word + 1

    def compacted(self) -> "memoryview[int]":
        """The nodes again, with siblings side by side, which a search reads far sooner."""
        result = small_integers(_FIELDS * self.size)
        packed, size = result, 1
        packed[_CHILD] = self.nodes[_CHILD]
        for node in range(self.size):
            child = packed[_FIELDS * node + _CHILD]
            packed[_FIELDS * node + _CHILD] = size if child else 0
            while child:
                for field in range(_FIELDS):
                    packed[_FIELDS * size + field] = self.nodes[_FIELDS * child + field]
                child = self.nodes[_FIELDS * child + _SIBLING]
                packed[_FIELDS * size + _SIBLING] = size + 1 if child else 0
                size += 1
        return result


class EditSearch:
    """Finds the words that a typed one could be, by a noisy channel. A subclass hears of each.

    It goes down the trie and along the typed word together, and gives up a branch once the cost of its edits
    and the rarity of its commonest word pass `limit`. The subclass lowers that as it finds good words.
    """

    def __init__(self) -> None:
        self.replaced, self.left_out, self.added = map(memoryview, typos.tables())
        costs = typos.COSTS
        self.undoubled, self.doubled, self.swapped = costs["undoubled"], costs["doubled"], costs["swapped"]
        self.first_letter, self.unfinished = costs["first letter"], costs["unfinished"]
        self.typed = [0] * 42
        self.length = self.limit = self.steps = 0
        self.may_be_unfinished = False

    def found(self, word: int, cost: int) -> None:
        raise NotImplementedError

    def read(self, typed: str, may_be_unfinished: bool) -> bool:
        """Take the typed word. Returns whether it is short enough to correct."""
        if len(typed) > 40:
            return False
        self.length, self.may_be_unfinished, self.steps = 0, may_be_unfinished, _MOST_STEPS
        for char in typed:
            self.typed[self.length] = letter_of(char)
            self.length += 1
        self.typed[self.length] = self.typed[self.length + 1] = -1
        return True

    def search(self, spellings: Spellings, edits: int) -> None:
        """Find the words that are just so many edits away."""
        self.spellings = spellings
        self._visit(0, 0, 0, edits)

    def _visit(self, node: int, at: int, cost: int, edits: int) -> None:
        """The letters down to `node` were typed as the first `at`, and `edits` are still to be made."""
        self.steps -= 1
        if self.steps < 0:
            return
        if at == self.length and not edits:
            self._report(node, cost, self.unfinished if self.may_be_unfinished else -1, 0)
            return
        typed, child = self.typed[at], self.spellings.child(node)
        if not edits:
            child = self._child_for(child, typed, cost)
            if child:
                self._visit(child, at + 1, cost, 0)
            return
        edited = cost + (self.first_letter if not at or not node else 0)
        while child and self.steps > 0 and cost + self.spellings.rarity(child) <= self.limit:
            self.steps -= 1
            letter = self.spellings.letter(child)
            if letter == typed:
                self._visit(child, at + 1, cost, edits)
            elif typed >= 0:
                self._edit(child, at + 1, edited + self.replaced[(letter & 127) << 7 | typed & 127], edits)
                if letter == self.typed[at + 1]:
                    second = self._child_for(self.spellings.child(child), typed, edited)
                    if second:
                        self._edit(second, at + 2, edited + self.swapped, edits)
            is_double = letter == self.spellings.letter(node)
            self._edit(child, at, edited + (self.undoubled if is_double else self.left_out[letter & 127]), edits)
            child = self.spellings.sibling(child)
        if typed >= 0:
            is_double = at > 0 and typed == self.typed[at - 1]
            self._edit(node, at + 1, edited + (self.doubled if is_double else self.added[typed & 127]), edits)

    def _edit(self, node: int, at: int, cost: int, edits: int) -> None:
        if cost + self.spellings.rarity(node) <= self.limit:
            self._visit(node, at, cost, edits - 1)

    def _child_for(self, child: int, letter: int, cost: int) -> int:
        """The first of some siblings that has a letter, if it is within the limit."""
        while child and self.steps > 0 and cost + self.spellings.rarity(child) <= self.limit:
            if self.spellings.letter(child) == letter:
                return child
            child = self.spellings.sibling(child)
            self.steps -= 1
        return 0

    def _report(self, node: int, cost: int, unfinished: int, depth: int) -> None:
        """The word at a node and, at a further cost unless that is -1, the longer words below it."""
        if self.spellings.word(node) >= 0:
            self.found(self.spellings.word(node), cost)
        child = self.spellings.child(node) if unfinished >= 0 and depth < 40 else 0
        while child and self.steps > 0 and cost + unfinished + self.spellings.rarity(child) <= self.limit:
            self.steps -= 1
            self._report(child, cost + unfinished, 0, depth + 1)
            child = self.spellings.sibling(child)
