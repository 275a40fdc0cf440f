"""A query of several stores. Each store's layers, scaled by its share, are further terms of the one sum."""

from ngramdb.index.mixture import Mixture, Model, Part
from ngramdb.kernel.capitals import Capitals
from ngramdb.kernel.layers import Layer, TrieLayer
from ngramdb.model.allowed import AllowedForms
from ngramdb.model.learned import Learned
from ngramdb.model.misspellings import Misspellings, Verdicts
from ngramdb.model.query import Query
from ngramdb.model.suggestion import Suggestion
from ngramdb.options import KNESER_NEY
from ngramdb.text.markers import unescape


class MixedLayer(TrieLayer):
    """A store's layer, by joint ids. The store's floor goes to its own words alone, so it is in depth 0."""

    def __init__(self, member: "Member", depth: int) -> None:
        self.ids = member.part.ids
        TrieLayer.__init__(self, member.distribution, depth)
        #: Some words met in this context, and their terms. Naming a suggestion's store needs them again.
        self.met, self.terms = [-1] * 32, [0.0] * 32

    def forget(self) -> None:
        for at in range(32):
            self.met[at] = -1

    def term(self, word: int) -> float:
        own = self.ids.own(word)
        if own < 0:
            return 0.0
        if self.met[word & 31] != word:
            self.met[word & 31], self.terms[word & 31] = word, TrieLayer.term(self, own) + self._floor()
        return self.terms[word & 31]

    def begin(self, first: int, stop: int) -> None:
        TrieLayer.begin(self, self.ids.first_from(first), self.ids.first_from(stop))

    def _stand_on(self, node: int, value: int) -> None:
        TrieLayer._stand_on(self, node, value)
        self.word, self.head = self.ids.joint(self.word), self.head + self._floor()
        self.met[self.word & 31], self.terms[self.word & 31] = self.word, self.head

    def _floor(self) -> float:
        return 0.0 if self.depth else self.distribution.floor


class Member:
    """One store, as one thread moves through it."""

    def __init__(self, part: Part, method: str) -> None:
        self.part, self.name, self.ids = part, part.name, part.ids
        self.trie, self.distribution = part.index.trie, part.index.distribution(method)
        self.vocabulary, self.capitals = part.index.vocabulary, part.index.capitals
        self.share, self.total = 0.0, max(part.index.trie.total_count(), 1)
        self.forms: dict[int, str] = {}
        self.layers = [MixedLayer(self, depth) for depth in range(part.index.order)]

    def own(self, word: int) -> int:
        """A word's id in the store. It is -1 if the store lacks it, or has no share."""
        return self.ids.own(word) if self.share > 0 else -1

    def add_layers(self, layers: list[Layer]) -> None:
        for depth in range(self.distribution.longest, -1, -1):
            if self.distribution.has_layer(depth):
                layer = self.layers[depth]
                layer.forget()
                layers.append(layer)

    def terms(self, word: int) -> float:
        """What its layers give a word."""
        terms = 0.0
        for depth in range(self.distribution.longest + 1):
            if self.distribution.has_layer(depth):
                layer = self.layers[depth]
                terms += layer.term(word)
        return terms


def weigh(members: list[Member], shares: tuple[float, ...]) -> None:
    for at in range(len(members)):
        member = members[at]
        member.share = shares[at]


class MixedCapitals(Capitals):
    """For one thread. Sentences open as in the first store, but for the others' abbreviations."""

    def __init__(self, mixture: Mixture, members: list[Member]) -> None:
        self.vocabulary, self.reader, self.members = mixture.vocabulary, mixture.reader, members
        self.has_dotless_i = mixture.parts[0].index.capitals.has_dotless_i
        self.abbreviations = frozenset().union(*[part.index.capitals.abbreviations for part in mixture.parts])

    def after(self, previous: str, word: int) -> str | None:
        """Where the stores differ, as over `kind` and `Kind`, the one that is likeliest to write it here."""
        if word == self.vocabulary.start:  # it is never written
            return None
        found = None
        for member in self.members:
            if member.own(word) >= 0:
                form = self._form(member, previous, word)
                if found is not None and form != found:
                    return self._form(self._likeliest(previous, word), previous, word)
                found = form
        return found

    def ask_for(self, forms: list[str], words: "memoryview[int]", first: int, stop: int) -> None:
        """It has no table of its own."""

    def _form(self, member: Member, previous: str, word: int) -> str:
        own = member.own(word)
        form = member.capitals.after(previous, own) or member.forms.get(own)
        if form is None:
            form = member.forms[own] = unescape(member.vocabulary.form(own))
        return form

    def _likeliest(self, previous: str, word: int) -> Member:
        """By how often each has the pair of words, and failing that the word."""
        before, best, greatest = self.vocabulary.id(self.reader.fold(previous)), self.members[0], (-1.0, 0.0)
        for member in self.members:
            if member.own(word) >= 0:
                pair, scale = member.ids.own_ids([before, word]), member.share / member.total
                rates = scale * member.trie.count(pair), scale * member.trie.count(pair[1:])
                if rates > greatest:
                    best, greatest = member, rates
        return best


def capitals_of(model: Model) -> Capitals:
    """For one thread, and the model's shares."""
    if not isinstance(model, Mixture):
        return model.capitals
    members = [Member(part, KNESER_NEY) for part in model.parts]
    weigh(members, model.shares)
    return MixedCapitals(model, members)


class MixedMisspellings(Misspellings):
    """A word is judged by the store that has seen it most, unless it is common in any. One that no store
    has is judged by them all, and the likeliest explanation wins."""

    def __init__(self, members: list[Member], learned: Learned, verdicts: list[Verdicts]) -> None:
        self.members, self.learned = members, learned
        indexes = [member.part.index for member in members]
        self.judges = [
            Misspellings(indexes[at], Learned(indexes[at]), verdicts[at]) for at in range(len(indexes))
        ]

    def of_word(self, word: int) -> tuple[int, int] | None:
        best, greatest = -1, 0
        for at in range(len(self.members)):
            member, judge = self.members[at], self.judges[at]
            count = member.trie.value(1, member.own(word), False)
            if count > judge.most_count:
                return None
            if count > greatest:
                best, greatest = at, count
        if best < 0:
            return self.of_spelling(self.learned.word(word), word if word in self.learned.times else -1)
        member, judge = self.members[best], self.judges[best]
        meant = judge.of_word(member.own(word))
        return None if meant is None else (member.ids.joint(meant[0]), meant[1])

    def of_spelling(self, spelling: str, word: int) -> tuple[int, int] | None:
        """For a word that no store has. `word` is its id in learned text, or -1."""
        is_name = word >= 0 and self.learned.form(word) != spelling
        best, least = None, 0
        for at in range(len(self.members)):
            member, judge = self.members[at], self.judges[at]
            own = member.vocabulary.size if word >= 0 else -1
            meant = judge.judged(spelling, own, is_name) if member.share > 0 else None
            if meant is not None:
                cost = meant[1] + judge._rarity(member.trie.value(1, meant[0], False))
                if best is None or cost < least:
                    best, least = (member.ids.joint(meant[0]), meant[1]), cost
        return best


class MixedQuery(Query):
    """It ranks by Kneser-Ney. `use` gives it the shares."""

    def __init__(
        self, mixture: Mixture, learned: Learned, allowed: AllowedForms, verdicts: list[Verdicts]
    ) -> None:
        self.members = [Member(part, KNESER_NEY) for part in mixture.parts]
        self.capitals_in_context = MixedCapitals(mixture, self.members)
        Query.__init__(
            self, mixture, learned, allowed, MixedMisspellings(self.members, learned, verdicts), KNESER_NEY
        )

    def use(self, learned: Learned, shares: tuple[float, ...]) -> None:
        Query.use(self, learned, shares)
        weigh(self.members, shares)

    def _add_store_layers(self) -> None:
        for member in self.members:
            if member.share > 0:
                member.distribution.move_to(member.ids.own_ids(self.ids), member.share * self.store_share)
                member.add_layers(self.layers)

    def is_offered(self, word: int) -> bool:
        """A store with no share offers nothing."""
        for member in self.members:
            if member.own(word) >= 0:
                return Query.is_offered(self, word)
        return self.personal and word in self.learned.times and Query.is_offered(self, word)

    def suggestion(self, word: int, written: str, score: float, kind: str) -> Suggestion:
        """The evidence is that of the store that gives the word most."""
        best, greatest = None, 0.0
        for member in self.members:
            if member.own(word) >= 0:
                probability = member.terms(word)
                if best is None or probability > greatest:
                    best, greatest = member, probability
        if best is None:
            return Suggestion(written, score, "", 0, 0, 0.0, self.replaces, kind)
        return self._with_evidence(best.distribution, best.own(word), written, score, kind, best.name)
