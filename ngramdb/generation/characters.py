"""A chain of characters. The filter and the end of a sentence apply to the words that they spell."""

from functools import partial

from ngramdb.generation.chain import Chain
from ngramdb.generation.lexicon import BOUNDARY, ENDING, Lexicon, piece_ends_sentence
from ngramdb.generation.transitions import Allowed
from ngramdb.text.tokenisers import MAX_TOKEN, WORD


def spells_blocked(lexicon: Lexicon, piece: str) -> bool:
    return any(map(lexicon.filter.blocks, WORD.split(piece)))


class CharacterChain(Chain):
    _no_departure = BOUNDARY

    def walk(self, given: list[int]) -> list[int]:
        """Goes a piece at a time, a piece being the characters up to a space."""
        ids, left = self.prompt.ids + given, self.limit - len(given) + given.count(self.start)
        one_sentence = self.options.length is None
        tail = self.prompt.text[-MAX_TOKEN:] + "".join(self.lexicon.form(each) or " " for each in given)
        begun = "" if not tail or tail[-1].isspace() else tail.split()[-1]
        space = self.index.vocabulary.id(" ")
        # `containing` gives a whole word, which no letter may extend.
        whole = bool(given) and begun[-1:].isalnum()
        while left > 0:
            first, fresh = len(ids), left == self.limit
            piece, gap = self._piece(ids, begun, left, fresh, whole, careful=False)
            # Refusing the last letter of each blocked word would also refuse `assume` and `Scunthorpe`.
            # So that is done only on a second try.
            if len(ids) > first and spells_blocked(self.lexicon, piece):
                del ids[first:]
                piece, gap = self._piece(ids, begun, left, fresh, whole, careful=True)
            left -= len(ids) - first
            if one_sentence and left < self.limit and (gap == self.end or piece_ends_sentence(piece)):
                break
            if gap == self.end:
                parted = [space] if space >= 0 and piece and not one_sentence else []
                ids += [*parted, self.start]
                left -= len(parted)
            elif gap >= 0:
                ids.append(gap)
                left -= 1
            begun, whole = "", False
        return ids[len(self.prompt.ids) :]

    def _piece(
        self, ids: list[int], piece: str, left: int, fresh: bool, whole: bool, *, careful: bool
    ) -> tuple[str, int]:
        """Extend a piece. Returns it, with the space or end marker that came after it, or -1."""
        forms, traits, one_sentence = self.lexicon.forms, self.lexicon.traits, self.options.length is None
        spelt, plain = [piece], self.without(0)
        for at in range(left):
            allowed = self.without(self.unwanted_first & BOUNDARY) if fresh and not at else plain
            if careful or (whole and not at):
                tail = "".join(spelt[-MAX_TOKEN:]) if careful else None
                allowed = partial(self._fits, allowed, tail, whole and not at)
            word = self.step(ids, allowed)
            form = forms[word]
            if word == self.end or form.isspace():
                return "".join(spelt), word
            ids.append(word)
            spelt.append(form)
            if one_sentence and traits(word) & ENDING and not form.isascii():  # no space follows a `。`
                break
        return "".join(spelt), -1

    def _fits(self, allowed: Allowed, piece: str | None, whole: bool, word: int) -> bool:
        if not allowed(word):
            return False
        form = self.lexicon.forms[word]
        if not form.isalnum():
            return True
        return not whole and not (piece is not None and spells_blocked(self.lexicon, piece + form))
