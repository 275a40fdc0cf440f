"""One text as it is drawn: its tokens, the quotes and brackets that it has open, and how it is written.

The start marker stands wherever a record ends. It counts as no token, and nor does a mark that is left out.
"""

from ngramdb.generation.lexicon import Lexicon
from ngramdb.generation.novelty import Novelty
from ngramdb.generation.prompt import TAIL, Prompt
from ngramdb.generation.traits import (
    AFTER_APOSTROPHE,
    BEFORE_APOSTROPHE,
    BLOCKED,
    BOUNDARY,
    COMMA,
    EMOTICONS,
    ENCLOSES,
    ENDS_EMOTICON,
    ENDS_PHRASE,
    GROUP,
    LEANS_LEFT,
    LEANS_RIGHT,
    MARK,
    NUMBER,
    OPENED,
    PASSES_CAPITAL,
    RESPELT,
    RUNS,
    SAYS,
    SLASH,
    SPACE,
    SPEAKER,
    balanced,
    without_emoticon,
)
from ngramdb.kernel.buffers import doubled, small_integers
from ngramdb.kernel.sampling import Walker
from ngramdb.model.numbers import REACH

#: The most quotes and brackets that are open at once.
_DEEPEST = 8
#: Characters are taken back this often before their first one is refused.
_REDRAWS = 3


class Draft(Walker):
    def __init__(self, lexicon: Lexicon) -> None:
        Walker.__init__(self)
        self.lexicon, self.ids, self.traits = lexicon, small_integers(256), small_integers(256)
        #: What is written for the tokens that are RESPELT, by their places.
        self.spellings: dict[int, str] = {}
        #: The tokens that must come next, last first.
        self.given: list[int] = []
        #: The grown beginning that the prompt has yet to meet.
        self.waiting: list[int] = []
        #: The traits of tokens that must not come next. With `departing`, the next must leave the corpus.
        self.unwanted = 0
        self.departing: Novelty | None = None
        self.refused: list[int] = []
        #: Which text this is, the tokens spent on versions out of bounds, and the beginnings that failed.
        self.number = self.spent = self.failures = 0
        self.closers_count = self.lexicon.is_prose or self.lexicon.spells

    def begin(self, prompt: Prompt, limit: int) -> None:
        self.prompt, self.limit, self.size, self.made = prompt, limit, 0, 0
        self.unclosed, self.last, self.begun = prompt.unclosed, prompt.traits, prompt.begun
        for word in prompt.ids:
            self._push(word, 0)
        #: The places of the first token after the prompt, of the first after the given ones, of the
        #: characters that are yet to be judged, of the last opening mark, and of the last `:(`.
        self.first = self.fixed = self.unjudged = self.size
        self.opened = self.frown = -1
        self.spellings.clear()
        del self.given[:], self.waiting[:]
        self.save()

    def room(self) -> int:
        """How many more tokens can be drawn."""
        return self.limit - self.made - len(self.given) - len(self.unclosed) * self.closers_count

    def tail(self, count: int) -> list[int]:
        return [self.ids[at] for at in range(max(0, self.size - count), self.size)]

    # What may come next

    def is_blocked(self, word: int) -> bool:
        return self.lexicon.traits(word) & BLOCKED != 0

    def allows(self, word: int) -> bool:
        traits = self.lexicon.traits(word)
        if traits & (self.unwanted | BLOCKED) or (self.size == self.saved_size and word in self.refused):
            return False
        if self.departing is not None and not self.departing.departs(self.tail(TAIL), word):
            return False
        if traits & SLASH and self.size > self.first:  # it would make a link of a site's name
            before = self._form(self.size - 1)
            return bool(before) and not ("." in before and self.lexicon.filter.hides(before + "/a", 0))
        if traits & ENDS_PHRASE and self.lexicon.filter.blocks_after(
            self._before(), self.lexicon.forms[word]
        ):
            return False
        return not (traits & GROUP and self._is_private(word))

    def _is_private(self, word: int) -> bool:
        reach = max(REACH, self.lexicon.order)
        if self.lexicon.numbers.is_short([*self.tail(reach), word]):
            return False
        return self.lexicon.numbers.is_private(self._before(), self.lexicon.forms[word])

    def _before(self) -> list[str]:
        """Enough of the last words to hold a long number, or a blocked phrase."""
        reach = max(REACH, self.lexicon.order)
        before = self.prompt.words[max(0, self.size - reach) :]
        for at in range(max(self.first, self.size - reach), self.size):
            before.append(self.lexicon.vocabulary.words.get(self.ids[at]))
        return before

    # Taking characters back

    def unjudged_text(self) -> str:
        return self.begun + "".join([self._form(at) for at in range(self.unjudged, self.size)])

    def save(self) -> None:
        self.saved_size, self.saved_made, self.saved_last = self.size, self.made, self.last
        self.saved_unclosed, self.redraws = self.unclosed, 0
        del self.refused[:]

    def take_back(self) -> None:
        self.redraws += 1
        if self.redraws > _REDRAWS:
            self.refused.append(self.ids[self.saved_size])
        self.size, self.made, self.last = self.saved_size, self.saved_made, self.saved_last
        self.unclosed = self.saved_unclosed

    # Adding tokens

    def append(self, word: int, is_required: bool) -> None:
        """A token of the required phrase is never left out."""
        at, traits = self.size, self.lexicon.traits(word)
        self._push(word, traits)
        self.made += 1
        if not (traits & ENDS_EMOTICON and self._ends_emoticon()):
            if self.last & OPENED:
                self._review_opener(traits)
            if traits & ENCLOSES and not self._enclose(at, is_required):
                return self._leave_out(at)
        self.last = self.traits[at]
        return None

    def end_record(self, is_last: bool) -> None:
        """Close what is open. Between characters, a space parts the records."""
        if self.last & OPENED:
            self._review_opener(BOUNDARY)
        self._push(self.lexicon.vocabulary.start, BOUNDARY)
        room, marks = self.limit - self.made - len(self.given), self.unclosed[::-1] if self.unclosed else ""
        if self.lexicon.space >= 0 and not is_last and not self.last & (SPACE | BOUNDARY):
            marks += " "
        if marks and self.limit:
            if self.closers_count:
                marks = marks[: max(0, room)]
                self.made += len(marks)
            self._respell(self.size - 1, marks, BOUNDARY)
        self.unclosed, self.last, self.frown = "", BOUNDARY, -1

    def _push(self, word: int, traits: int) -> None:
        if self.size == len(self.ids):
            self.ids, self.traits = doubled(self.ids), doubled(self.traits)
        self.ids[self.size], self.traits[self.size] = word, traits
        self.size += 1

    def _form(self, at: int) -> str:
        return self.spellings[at] if self.traits[at] & RESPELT else self.lexicon.forms[self.ids[at]]

    def _respell(self, at: int, form: str, traits: int) -> None:
        self.spellings[at], self.traits[at] = form, traits | RESPELT

    def _leave_out(self, at: int) -> None:
        self._respell(at, "", 0)
        self.made -= 1

    def _ends_emoticon(self) -> bool:
        """If the last tokens make one, it is written whole, and its brackets open and close nothing."""
        for first in range(max(self.first, self.size - 3), self.size - 1):
            if self.traits[first] & (MARK | RESPELT) != MARK:
                continue
            face = EMOTICONS.get("".join([self._form(at) or " " for at in range(first, self.size)]).lower())
            if face:
                for at in range(first, self.size):
                    if self.traits[at] & OPENED:
                        self.unclosed = self.unclosed[: len(self.unclosed) - 1]
                    self._respell(at, face if at == first else "", MARK)
                    if self.lexicon.spells:
                        self.traits[at] = MARK
                self.frown = first if face == ":(" and self.lexicon.is_prose else -1
                return True
        return False

    def _enclose(self, at: int, is_required: bool) -> bool:
        """Follow a token's quotes and brackets. Returns whether any of it is to be written."""
        form, old = self._form(at), self.unclosed
        if form == ")" and self.frown >= 0 and ")" not in old:  # it was a colon and a bracket after all
            for place in range(self.frown, self.frown + 2):
                self.traits[place] = self.lexicon.traits(self.ids[place])
            self.frown = -1
            return True
        written, unclosed = self._balanced(at, form)
        opens = len(unclosed) > len(old)
        if opens and self.closers_count and (self.room() < 2 or len(old) >= _DEEPEST):
            written, unclosed, opens = "", old, False
        if not written:
            return is_required
        self.unclosed = unclosed
        if self.lexicon.is_prose and not self.traits[at] & (LEANS_LEFT | LEANS_RIGHT):
            self.traits[at] |= LEANS_RIGHT if opens else LEANS_LEFT
        if opens and self.closers_count and not is_required:
            self.traits[at] |= OPENED
            self.opened = at
        if written != form:
            self._respell(at, written, self.traits[at])
            self.made += (len(written) - len(form)) * self.closers_count
        return True

    def _balanced(self, at: int, form: str) -> tuple[str, str]:
        if self.lexicon.spells:
            before = self._form(at - 1) if at > self.first else self.prompt.text
            return balanced(form, self.unclosed, before[len(before) - 1 :] or " ")
        if not self.lexicon.is_prose:
            text = without_emoticon(form)
            written, unclosed = balanced(text, self.unclosed, " " if len(form) > 1 else "")
            return written + form[len(text) :], unclosed
        if form != "'":
            return balanced(form, self.unclosed, "")
        if self.unclosed.endswith("'"):
            return form, self.unclosed.removesuffix("'")
        is_apostrophe = self.last & (BEFORE_APOSTROPHE | NUMBER) or "'" in self.unclosed
        return form, self.unclosed if is_apostrophe else self.unclosed + form

    def _review_opener(self, following: int) -> None:
        """The token after an opening mark can show that it opens nothing."""
        at, form = self.opened, self._form(self.opened)
        is_stray = following & BOUNDARY != 0
        if form in "'\"" and self.lexicon.is_prose and not is_stray:
            is_reported = at > 1 and self.traits[at - 1] & COMMA != 0 and not self.traits[at - 2] & SAYS
            is_stray = following & (MARK | LEANS_LEFT) == MARK | LEANS_LEFT
            is_stray = is_stray or (is_reported and following & SPEAKER != 0)  # `so," she said`
        if is_stray or (form == "'" and following & AFTER_APOSTROPHE):
            self.unclosed = self.unclosed[: len(self.unclosed) - 1]
            self.traits[at] &= ~OPENED
            self.last &= ~OPENED
        if is_stray:
            self._leave_out(at)

    # Writing

    def written(self) -> str:
        """The whole text. A word store's tokens get their capitals back, and the spacing of prose."""
        self.end_record(True)
        self.lexicon.capitals.ask_for(self.lexicon.forms, self.ids, self.first, self.size)
        pieces, form = [self.prompt.text], self.prompt.last_form
        before, opens = self.prompt.traits, self.prompt.is_finished
        for at in range(self.first, self.size):
            traits = self.traits[at]
            form = self.spellings[at] if traits & RESPELT else self.lexicon.form(self.ids[at], form)
            if traits & BOUNDARY:
                pieces.append(form)
                before, opens = BOUNDARY if form else BOUNDARY | before & SPACE, True
            elif form:
                if not self.lexicon.spells and not _is_tight(before, traits):
                    pieces.append(" ")
                if self.lexicon.is_prose and not traits & PASSES_CAPITAL:
                    if opens and not traits & RESPELT:
                        form = self.lexicon.capitalised(form)
                    opens = self.lexicon.ends_sentence(before, traits)
                elif traits & OPENED and before & (SAYS | COMMA) and form == '"':
                    opens = True
                pieces.append(form)
                before = traits
        return "".join(pieces)


def _is_tight(before: int, traits: int) -> bool:
    """Whether no space comes between two tokens. They are not joined if they would then read as one."""
    if before & SPACE:
        return True
    if before & BOUNDARY or before & traits & RUNS or (before & NUMBER and traits & SLASH):
        return False
    return before & LEANS_RIGHT != 0 or traits & LEANS_LEFT != 0
