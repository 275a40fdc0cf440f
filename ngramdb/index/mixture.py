"""Several indexes under one vocabulary. Its ids are the *joint* ids, and each store keeps its *own*."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass

from ngramdb.errors import UsageError
from ngramdb.index.cut_words import CutWords
from ngramdb.index.index import Index
from ngramdb.index.lookups import word_slots
from ngramdb.kernel import joining
from ngramdb.kernel.buffers import small_integers
from ngramdb.kernel.joining import IdMap
from ngramdb.kernel.mixed_scoring import MixedScorer
from ngramdb.kernel.reader import Reader
from ngramdb.kernel.vocabulary import Vocabulary


@dataclass(frozen=True)
class Part:
    name: str
    index: Index
    ids: IdMap


class Tries:
    """Answers for all the stores, by joint ids, what a `Trie` answers for one."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self._tries = [(part.index.trie, part.ids) for part in parts]
        self.order = max(part.index.order for part in parts)

    def count(self, ids: Sequence[int]) -> int:
        """How often the store that has seen an n-gram most has seen it."""
        return max([trie.count(own.own_ids(list(ids))) for trie, own in self._tries])


class Mixture:
    """Threads may share one."""

    def __init__(self, indexes: Mapping[str, Index]) -> None:
        """`indexes` has each store's, by name. The first is that of the store that was opened."""
        (first_name, first), *others = indexes.items()
        for name, index in others:
            if index.tokeniser is not first.tokeniser:
                raise UsageError(
                    f"cannot mix {name}, whose tokens are {index.tokeniser.name}, into {first_name}, whose "
                    f"tokens are {first.tokeniser.name}; ingest both with the same --tokens"
                )
        maps = joining.join([index.vocabulary.words for index in indexes.values()], True)
        self.parts = [Part(name, indexes[name], ids) for name, ids in zip(indexes, maps, strict=True)]
        self.tokeniser, self.trie, self.vocabulary = first.tokeniser, Tries(self.parts), _joined(self.parts)
        self.order = self.trie.order
        tries = self.trie  # no cycle keeps the files mapped
        as_stored = CutWords(self.vocabulary, lambda ids: tries.order == 1 or tries.count(ids) > 0)
        self.reader = Reader(self.vocabulary, as_stored if self.tokeniser.is_prose else self.tokeniser)
        self.shares = (1 / len(self.parts),) * len(self.parts)

    def weighed(self, shares: tuple[float, ...]) -> "Mixture":
        """The same stores with other shares, which costs next to nothing."""
        other = copy(self)
        other.shares = shares
        return other

    def weighed_parts(self) -> list[tuple[Part, float]]:
        """The stores that have a share, each with it."""
        return [(part, share) for part, share in zip(self.parts, self.shares, strict=True) if share]

    def scorer(self, method: str) -> MixedScorer:
        return MixedScorer(
            [(part.index.scorer(method), part.ids, share) for part, share in self.weighed_parts()],
            self.reader,
        )


#: What predictions are made from.
Model = Index | Mixture


def _joined(parts: Sequence[Part]) -> Vocabulary:
    """A word's usual form is the one in the store that has seen it most."""
    own, maps = [part.index.vocabulary for part in parts], [part.ids for part in parts]
    chosen = joining.choose_columns(maps, [part.index.trie for part in parts])
    words = joining.gathered([each.words for each in own], maps, chosen)
    forms = joining.gathered([each.forms for each in own], maps, chosen)

    columns = [each.plain for each in own]
    places = joining.join(columns, False)  # several words can have one plain spelling
    plain = joining.gathered(columns, places, joining.choose_columns(places, None))
    plain_ids = small_integers(plain.size)
    for part, its_places in zip(parts, places, strict=True):
        joining.place_words(its_places, part.index.column("plain_ids"), part.ids, plain_ids)
    return Vocabulary(words, word_slots(words), forms, plain, plain_ids)
