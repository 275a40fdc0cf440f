"""From typed text to suggestions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from ngramdb.index.trie import Index
from ngramdb.model import search, spelling
from ngramdb.model.learned import Learned
from ngramdb.model.offers import Offers
from ngramdb.model.search import Found
from ngramdb.model.smoothing import ADDITIVE, KNESER_NEY, MLE, Layer, Smoothing
from ngramdb.model.suggestion import Suggestion
from ngramdb.text import prose
from ngramdb.text.filter import WordFilter
from ngramdb.text.markers import BREAK, START
from ngramdb.text.tokenisers import CHAR, WORD

#: Corrections are looked for from this many letters on, when no exact match is likelier than this.
_CORRECTABLE = 3
_UNLIKELY = 1e-5
#: The chance of one given slip: in a finished word, and in one that the user has yet to finish.
_SLIP_IN_WORD = 2e-2
_SLIP_IN_PREFIX = 2e-5
#: The chance that a capital typed inside a sentence starts a word usually written without one.
_STRAY_CAPITAL = 0.1
#: A phrase goes on while the next word has this ratio, and was seen more than once.
_NEARLY_CERTAIN = 0.75
_PHRASE_WORDS = 6


@dataclass(slots=True)
class Situation:
    """A place in a text where a word is wanted, and all that ranks words there."""

    method: str
    offers: Offers
    words: list[str]  # the context
    layers: list[Layer]
    floor: float  # what every word scores besides its layers
    opens_sentence: bool
    personal: bool  # whether learned text takes part
    typed: str = ""  # the partly typed word, as the tokeniser spells it
    replaces: str = ""  # the same, as the text spells it


class Predictor:
    def __init__(self, index: Index, learned: Learned, make_filter: Callable[[str], WordFilter]) -> None:
        self.index, self.learned = index, learned
        self.smoothing = Smoothing(index)
        self._make_filter = make_filter
        self._offers: dict[str, Offers] = {}

    def offers(self, level: str) -> Offers:
        if level not in self._offers:
            self._offers[level] = Offers(self.index, self.learned, self._make_filter(level))
        return self._offers[level]

    def after(self, text: str, method: str, level: str, personal: bool) -> Situation:
        """The situation after whole words. A line break starts a new record."""
        index = self.index
        tokeniser, length = index.tokeniser, index.order - 1
        forms = tokeniser.tail(text, length if length > 3 else 3)
        words = (
            [START if form == BREAK else tokeniser.fold(form) for form in forms[-length:]] if length else []
        )
        ids = list(map(index.vocabulary.id, words))
        personal = personal and method == KNESER_NEY and bool(self.learned)
        if personal:
            new = self.learned.new_ids
            own, left = self.learned.layers(
                [new.get(word, known) for word, known in zip(words, ids, strict=True)]
            )
            layers, floor = self.smoothing.layers(ids, method, left)
            layers += own
        else:
            layers, floor = self.smoothing.layers(ids, method)
        opens = tokeniser is WORD and not forms[-1].isalnum() and prose.at_sentence_start(forms)
        return Situation(method, self.offers(level), words, layers, floor, opens, personal)

    def within(self, text: str, method: str, level: str, personal: bool) -> Situation:
        """The situation while typing: a last word with nothing after it is unfinished."""
        typed, replaces = self._unfinished(text)
        situation = self.after(text[: len(text) - len(replaces)], method, level, personal)
        situation.typed, situation.replaces = typed, replaces
        return situation

    def _unfinished(self, text: str) -> tuple[str, str]:
        """The token that one more letter would extend, so `won'` is one and `end.` is not."""
        tokeniser = self.index.tokeniser
        if tokeniser is CHAR or not text or text[-1].isspace() or (tokeniser is WORD and text[-1] == "."):
            return "", ""
        typed, last = tokeniser.tail(text + "a", 1)[-1][:-1], tokeniser.tail(text, 1)[-1]
        if typed and last.endswith(typed):  # `U.S` is a token, although `U.Sa` is not
            typed = last
        if text.endswith(typed):
            return typed, typed
        endings = (text[-size:] for size in range(1, min(len(text), 4 * len(typed) + 4) + 1))
        return typed, next((each for each in endings if tokeniser.split(each + "a") == [typed + "a"]), "")

    def spans(self, situation: Situation) -> list[range]:
        """The ids of the words that the unfinished word could be."""
        prefix = self.index.tokeniser.fold(situation.typed)
        spans = spelling.matches(self.index.vocabulary, prefix)
        return spans + self.learned.matches(prefix) if situation.personal else spans

    def best(self, situation: Situation, spans: search.Spans, k: int) -> list[Found]:
        find = search.best_sums if situation.method == KNESER_NEY else search.best_backed_off
        return find(situation.layers, spans, k, situation.offers)

    def suggest(self, situation: Situation, k: int) -> list[Suggestion]:
        if not situation.typed:
            return [self.suggestion(situation, *each) for each in self.best(situation, search.EVERY_WORD, k)]
        spans = self.spans(situation)
        ranked = self._completions(situation, spans, k)
        exact = {word for _, word, _ in ranked}
        unlikely = situation.method == KNESER_NEY and all(-key < _UNLIKELY for key, _, _ in ranked)
        if len(situation.typed) >= _CORRECTABLE and (len(ranked) < k or unlikely):
            ranked += self._corrections(situation, spans, k)
            if situation.method == KNESER_NEY:
                ranked.sort(key=lambda each: (each[0] - situation.floor) * each[2])
        return [
            self.suggestion(situation, key, word, chance, "word" if word in exact else "correction")
            for key, word, chance in ranked[:k]
        ]

    def _completions(
        self, situation: Situation, spans: list[range], k: int
    ) -> list[tuple[float, int, float]]:
        """The best words that start as typed, each with the chance of its being typed so."""
        typed, offers, floor = situation.typed, situation.offers, situation.floor
        names = typed.istitle() and not situation.opens_sentence and self.index.tokeniser is WORD
        if not names or situation.method != KNESER_NEY:
            return [(key, word, 1.0) for key, word in self.best(situation, spans, k)]
        wanted = 4 * k
        while True:  # A chance only lowers a score, so no word beyond the last found can rise above it.
            found = self.best(situation, spans, wanted)
            ranked = [(key, word, _STRAY_CAPITAL if offers[word].islower() else 1.0) for key, word in found]
            ranked.sort(key=lambda each: (each[0] - floor) * each[2])
            if len(found) < wanted or (ranked[k - 1][0] - floor) * ranked[k - 1][2] <= found[-1][0] - floor:
                return ranked[:k]
            wanted *= 4

    def _corrections(
        self, situation: Situation, exact: Sequence[range], k: int
    ) -> list[tuple[float, int, float]]:
        """The best words one slip away, each with the chance of that slip."""
        words = self.index.vocabulary.words
        slips = spelling.slips(words, self.index.tokeniser.fold(situation.typed))
        finished = (span[:1] for slip, span in slips.items() if words[span.start] == slip)
        found: dict[int, tuple[float, int, float]] = {}
        for spans, chance in ((finished, _SLIP_IN_WORD), (slips.values(), _SLIP_IN_PREFIX)):
            for key, word in self.best(situation, _outside(spans, exact), k):
                found.setdefault(word, (key, word, chance))
        return list(found.values())

    def suggestion(
        self, situation: Situation, key: float, word: int, chance: float = 1.0, kind: str = "word"
    ) -> Suggestion:
        """A found word with its evidence. `chance` is that of its being typed as it was."""
        layers, method, form = situation.layers, situation.method, situation.offers[word]
        seen = search.longest(layers, word)
        if seen:
            layer, place = seen
            depth = layer[8]
            count, total = self.index.levels[depth].counts[place], self.smoothing.total(layer)
            context = self.index.tokeniser.context(situation.words[-depth:]) if depth else ""
        else:
            root = self.index.levels[0]
            context, count, total = "", 0, root.totals[root.profiles[0]]
        ratio = count / total if count else 0.0
        if method == MLE:
            score = ratio
        elif method == ADDITIVE:
            score = self.smoothing.additive(
                count if seen and seen[0] is layers[0] else 0, self.smoothing.total(layers[0])
            )
        else:
            score = situation.floor - key
        if situation.opens_sentence:
            form = prose.capitalise(form)
        if situation.typed and self.index.tokeniser is WORD:
            form = prose.follow_capitals(form, situation.typed)
        return Suggestion(form, score * chance, context, count, total, ratio, situation.replaces, kind)

    def phrases(self, text: str, suggestions: Iterable[Suggestion], level: str) -> list[Suggestion]:
        """Each suggestion that nearly certain words follow, with those words, and with its own evidence."""
        joiner = self.index.tokeniser.joiner
        found = []
        for first in suggestions:
            before, phrase, score = text[: len(text) - len(first.replaces)], first.word, first.score
            before += joiner * (not first.replaces)
            for _ in range(_PHRASE_WORDS - 1):
                following = self.suggest(self.after(before + phrase, MLE, level, False), 1)
                if not following or following[0].ratio < _NEARLY_CERTAIN or following[0].count < 2:
                    break
                phrase, score = phrase + joiner + following[0].word, score * following[0].ratio
            if phrase != first.word:
                found.append(replace(first, word=phrase, score=score, kind="phrase"))
        return found


def _outside(spans: Iterable[range], excluded: Sequence[range]) -> list[range]:
    """What is left of some ranges without the excluded ones."""
    left = list(spans)
    for gap in excluded:
        cut = (
            (range(each.start, min(each.stop, gap.start)), range(max(each.start, gap.stop), each.stop))
            for each in left
        )
        left = [piece for pieces in cut for piece in pieces if piece]
    return left
