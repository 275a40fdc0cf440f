"""A trie of letters over the words that corrections are drawn from, and the search for edits in it.

A node has a letter, its first child, its next sibling, and the word that ends at it. To cut a search short,
it also has the set of the letters at and below it, the set of those that can be typed next, and the *rarity*
of the commonest word below it: the negative logarithm of that word's probability, in tenths. The rarity is
kept for all words, and for those of 5, 7 and 9 letters or more, halved into 7 bits each.

Words are added commonest first, so siblings are in order of rarity. A node is known by where its fields
start. Node 0 is the root, and as a link it means none.
"""

from ngramdb.kernel.buffers import doubled, small_integers
from ngramdb.text import typos
from ngramdb.text.plain import plain

_LETTER = 0
_CHILD = 1
_SIBLING = 2
_WORD = 3
_RARITY = 4
_BELOW = 5
_FOLLOWING = 6
_FIELDS = 7
#: In the set of the following letters: one of them is the node's own, which may be typed single.
_HAS_DOUBLE = 1
#: The most letters in a word that is corrected, or offered as a correction.
_LONGEST = 40
#: Bounds the time of one word's search, whatever the trie holds.
_MOST_STEPS = 200_000
#: A second edit comes after this many letters less one, and a third after twice as many less one. People
#: seldom pile edits up at the start of a word, which is where most of the search's work would be.
_SPACING = 3
#: Few edits cost less.
_LEAST_COST = 30


def letter_of(char: str) -> int:
    """A character's code, above 7 bits for its plain ASCII letter, as `typos` knows it."""
    code = ord(char)
    if code < 128:
        return code << 7 | code
    base = plain(char)
    return code << 7 | (
        ord(base) if len(base) == 1 and base.isascii() else typos.OTHER if base else typos.MARK
    )


def _as_set(letter: int) -> int:
    """A set of letters is a number, in which several letters may share a bit."""
    bit = letter >> 7 & 31
    return 1 << bit if 0 < bit < 31 else 1 << 30


def _shift_for(length: int) -> int:
    """Where a node has its rarity among the words of at least about this length."""
    return 0 if length < 5 else 7 if length < 7 else 14 if length < 9 else 21


class Spellings:
    def __init__(self, nodes: "memoryview[int]") -> None:
        self.nodes = nodes

    def letter(self, node: int) -> int:
        return self._field(node, _LETTER)

    def child(self, node: int) -> int:
        return self._field(node, _CHILD)

    def sibling(self, node: int) -> int:
        return self._field(node, _SIBLING)

    def word(self, node: int) -> int:
        """The word that ends at a node, or -1."""
        return self._field(node, _WORD) - 1

    def rarity(self, node: int, shift: int) -> int:
        return (self._field(node, _RARITY) >> shift & 127) << 1

    def below(self, node: int) -> int:
        return self._field(node, _BELOW)

    def following(self, node: int) -> int:
        return self._field(node, _FOLLOWING)

    def child_for(self, node: int, letter: int, rarest: int) -> int:
        """The child that has a letter, or 0. It may be missed if it is rarer than `rarest`."""
        child = self.child(node) if self.following(node) & _as_set(letter) else 0
        while child and self.letter(child) != letter:
            sibling = self.sibling(child)
            child = sibling if sibling > child and self.rarity(child, 0) <= rarest else 0
        return child

    def _field(self, node: int, field: int) -> int:
        at = node + field
        return self.nodes[at] if 0 <= at < len(self.nodes) else 0


class SpellingsBuilder:
    def __init__(self) -> None:
        self.nodes, self.size = small_integers(_FIELDS), _FIELDS
        #: The words added so far.
        self.spellings = Spellings(self.nodes)

    def add(self, spelling: str, word: int, rarity: int) -> None:
        if len(spelling) > _LONGEST:
            return
        letters, from_here = [0] * 41, [0] * 41  # the second has the set of the letters from each on
        for at in range(len(spelling) - 1, -1, -1):
            letters[at] = letter_of(spelling[at])
            from_here[at] = from_here[at + 1] | _as_set(letters[at])
        node = 0
        for at in range(len(spelling)):
            letter, link = letters[at], node + _CHILD
            self.nodes[node + _BELOW] |= from_here[at]
            self.nodes[node + _FOLLOWING] |= _as_set(letter)
            if at and letter == self.nodes[node + _LETTER]:
                after = _as_set(letters[at + 1]) if at + 1 < len(spelling) else 0
                self.nodes[node + _FOLLOWING] |= _HAS_DOUBLE | after
            while self.nodes[link] and self.nodes[self.nodes[link] + _LETTER] != letter:
                link = self.nodes[link] + _SIBLING
            if not self.nodes[link]:
                if self.size == len(self.nodes):
                    self.nodes = doubled(self.nodes)
                    self.spellings.nodes = self.nodes
                self.nodes[self.size + _LETTER] = letter
                self.nodes[self.size + _RARITY] = -1
                self.nodes[self.size + _BELOW] = _as_set(letter)
                self.nodes[self.size + _FOLLOWING] = _as_set(letter)
                self.nodes[link] = self.size
                self.size += _FIELDS
            node = self.nodes[link]
            for shift in range(0, _shift_for(len(spelling)) + 1, 7):
                if self.nodes[node + _RARITY] >> shift & 127 == 127:
                    self.nodes[node + _RARITY] ^= (127 - min(rarity // 2, 126)) << shift
        self.nodes[node + _WORD] = word + 1

    def compacted(self) -> "memoryview[int]":
        """The nodes again, with siblings side by side, and those of the commonest words first. A search then
        finds most of what it reads in the processor's cache."""
        result, places = small_integers(self.size), small_integers(self.size // _FIELDS)
        packed, place_of, size = result, places, _FIELDS
        for field in range(_FIELDS):
            packed[field] = self.nodes[field]
        for number in range(self.size // _FIELDS):  # in the order they were made, so after their parents
            node = _FIELDS * number
            child = self.nodes[node + _CHILD]
            packed[place_of[number] + _CHILD] = size if child else 0
            while child:
                for field in range(_FIELDS):
                    packed[size + field] = self.nodes[child + field]
                place_of[child // _FIELDS], child = size, self.nodes[child + _SIBLING]
                packed[size + _SIBLING] = size + _FIELDS if child else 0
                size += _FIELDS
        return result


class EditSearch:
    """Finds the words that a typed one could be, by a noisy channel. A subclass hears of each.

    It goes down the trie and along the typed word together, and gives up a branch once the cost of its edits
    and the rarity of its commonest word pass `limit`. The subclass lowers that as it finds good words.
    A doubled or undoubled letter has its cost, but does not count among the edits allowed.
    """

    def __init__(self) -> None:
        self.replaced, self.left_out, self.added = typos.tables()
        costs = typos.COSTS
        self.undoubled, self.doubled, self.swapped = costs["undoubled"], costs["doubled"], costs["swapped"]
        self.first_letter, self.unfinished = costs["first letter"], costs["unfinished"]
        self.like_spelling, self.like_spellings = costs["like spelling"], typos.like_spellings()
        self.typed = [0] * 42
        self.next_typed = [0] * 42  # each letter, as a set
        self.still_typed = [0] * 42  # the set of the letters from each on
        self.by_ear = [0] * 42  # the like spellings that are typed from each on
        self.length = self.shift = self.edits = self.limit = self.steps = 0
        self.may_be_unfinished = False

    def found(self, word: int, cost: int) -> None:
        raise NotImplementedError

    def read(self, typed: str, may_be_unfinished: bool) -> bool:
        """Take the typed word. Returns whether it is short enough to correct."""
        if len(typed) > _LONGEST:
            return False
        self.length, self.may_be_unfinished, self.steps = len(typed), may_be_unfinished, _MOST_STEPS
        self.shift = _shift_for(self.length - 2)
        self.typed[self.length] = self.typed[self.length + 1] = -1
        self.next_typed[self.length] = self.still_typed[self.length] = self.by_ear[self.length] = 0
        for at in range(self.length - 1, -1, -1):
            self.typed[at] = letter_of(typed[at])
            self.next_typed[at] = _as_set(self.typed[at])
            self.still_typed[at] = self.still_typed[at + 1] | self.next_typed[at]
            self.by_ear[at] = -1  # worked out when first needed
        return True

    def search(self, spellings: Spellings, edits: int) -> None:
        """Find the words that are just so many edits away."""
        self.spellings, self.edits = spellings, edits
        self._visit(0, 0, 0, edits)

    def _go_on(self, node: int, at: int, cost: int, edits: int) -> None:
        """Each edit to come has a least cost, and a typed letter that no word below has needs one."""
        if cost + edits * _LEAST_COST + self.spellings.rarity(node, self.shift) <= self.limit:
            if not self._may_edit(at, edits) and self.next_typed[at] & ~self.spellings.following(node):
                return
            missing = self.still_typed[at] & ~self.spellings.below(node)
            for _ in range(edits):
                missing &= missing - 1
            if not missing and self.steps > 0:
                self._visit(node, at, cost, edits)

    def _may_edit(self, at: int, edits: int) -> bool:
        return edits > 0 and at >= _SPACING * (self.edits - edits) - 1

    def _visit(self, node: int, at: int, cost: int, edits: int) -> None:
        """The letters down to `node` were typed as the first `at`, and `edits` are still to be made."""
        self.steps -= 1
        typed, letter = self.typed[at], self.spellings.letter(node)
        if typed < 0 and not edits and cost > 0:
            self._report(node, cost, self.unfinished if self.may_be_unfinished else -1, 0)
        # The typed letter goes first, so that a good word soon tightens the limit for the costlier branches.
        child = (
            self.spellings.child_for(node, typed, self.limit - cost - edits * _LEAST_COST)
            if typed >= 0
            else 0
        )
        if child:
            self._go_on(child, at + 1, cost, edits)
        if node and typed == letter:
            self._go_on(node, at + 1, cost + self.doubled, edits)
        elif self.spellings.following(node) & _HAS_DOUBLE:
            child = self.spellings.child_for(node, letter, self.limit - cost)
            if child:
                self._go_on(child, at, cost + self.undoubled, edits)
        if not self._may_edit(at, edits):
            return
        edited = cost + (self.first_letter * self.edits if not at or not node else 0)
        if typed >= 0:
            self._go_on(node, at + 1, edited + self.added[typed & 127], edits - 1)
            self._spell_by_ear(node, at, cost + self.like_spelling, edits - 1)
        child, least = self.spellings.child(node), edited + edits * _LEAST_COST
        while child and self.steps > 0 and least + self.spellings.rarity(child, 0) <= self.limit:
            self.steps -= 1
            if least + self.spellings.rarity(child, self.shift) <= self.limit:
                self._edit(child, at, edited, edits - 1)
            child = self.spellings.sibling(child)

    def _edit(self, child: int, at: int, cost: int, edits: int) -> None:
        """The child's letter was left out, mistaken, or swapped with the next."""
        typed, meant = self.typed[at], self.spellings.letter(child)
        self._go_on(child, at, cost + self.left_out[meant & 127], edits)
        if typed >= 0 and typed != meant:
            self._go_on(child, at + 1, cost + self.replaced[(meant & 127) << 7 | typed & 127], edits)
            if meant == self.typed[at + 1]:
                second = self.spellings.child_for(child, typed, self.limit - cost - self.swapped)
                if second:
                    self._go_on(second, at + 2, cost + self.swapped, edits)

    def _spell_by_ear(self, node: int, at: int, cost: int, edits: int) -> None:
        if self.by_ear[at] < 0:
            self.by_ear[at] = self._like_spellings_at(at)
        rules, rarest = self.by_ear[at], self.limit - cost
        while rules:
            start, rules = 8 * (rules & 63) - 8, rules >> 6
            end, step = self.spellings.child_for(node, 129 * self.like_spellings[start], rarest), 1
            while end and step < 4 and self.like_spellings[start + step]:
                end = self.spellings.child_for(end, 129 * self.like_spellings[start + step], rarest)
                step += 1
            if end:
                self._go_on(end, at + self._typed_length(at, start), cost, edits)

    def _like_spellings_at(self, at: int) -> int:
        """Their numbers from 1, six bits each. An ASCII letter is 129 times its code."""
        rules = 0
        for start in range(0, len(self.like_spellings), 8):
            if self._typed_length(at, start):
                rules = rules << 6 | (start // 8 + 1)
        return rules

    def _typed_length(self, at: int, start: int) -> int:
        """How many letters a like spelling takes as typed, or 0 if they are not those from `at` on."""
        length = 0
        while length < 4 and self.like_spellings[start + 4 + length]:
            if self.typed[at + length] != 129 * self.like_spellings[start + 4 + length]:
                return 0
            length += 1
        return length

    def _report(self, node: int, cost: int, unfinished: int, depth: int) -> None:
        """The word at a node and, at a further cost unless that is -1, the longer words below it."""
        if self.spellings.word(node) >= 0:
            self.found(self.spellings.word(node), cost)
        child = self.spellings.child(node) if unfinished >= 0 and depth < _LONGEST else 0
        while child and self.steps > 0 and cost + unfinished + self.spellings.rarity(child, 0) <= self.limit:
            self.steps -= 1
            self._report(child, cost + unfinished, 0, depth + 1)
            child = self.spellings.sibling(child)
