"""The text that generation goes on from."""

import re

from ngramdb.generation.lexicon import Lexicon
from ngramdb.generation.traits import (
    BLOCKED,
    BOUNDARY,
    LEANS_RIGHT,
    MARK,
    SPACE,
    balanced,
    without_emoticon,
)
from ngramdb.index.mixture import Model
from ngramdb.text import prose
from ngramdb.text.markers import BREAK
from ngramdb.text.tokenisers import MAX_TOKEN, WORD

#: More tokens than the longest context, or the longest run that `novel` allows.
TAIL = 48
#: How many characters are looked through for open quotes and brackets.
_LOOK_BACK = 4096


class Prompt:
    def __init__(self, text: str, index: Model, lexicon: Lexicon) -> None:
        self.text, line = text, text[-_LOOK_BACK:].rpartition("\n")[2]
        is_spaced = index.tokeniser.is_spaced
        # With no prompt, a first character is drawn by frequency.
        forms = index.reader.tail(text, TAIL)[-TAIL:] if text or is_spaced else []
        #: Its last tokens, after the start marker if its line has no more. An unknown word's id is -1.
        self.words = [index.reader.fold(form) for form in forms]
        self.ids = [index.vocabulary.id(word) for word in self.words]
        #: Its last token as it is written.
        self.last_form = forms[-1] if forms else ""
        #: The closing marks that are due.
        self.unclosed = ""
        if line:
            self.unclosed = balanced(" ".join(map(without_emoticon, line.split())), "", " ")[1]
        #: Those of its last token.
        self.traits = lexicon.traits_of(forms[-1]) if forms and forms[-1] != BREAK else BOUNDARY
        if not text or text[-1].isspace():
            self.traits |= SPACE
        elif index.tokeniser.is_prose and text[-1] in '"“„' and self.unclosed:
            self.traits |= LEANS_RIGHT
        as_prose = forms if index.tokeniser.is_prose else [BREAK, *WORD.split(line)]
        #: Whether a new sentence comes next.
        self.is_finished = prose.at_sentence_start(as_prose, lexicon.capitals.abbreviations)
        #: The traits of a first token that would end an unfinished sentence with nothing added.
        self.unwanted = 0 if self.is_finished else BOUNDARY | MARK * (is_spaced and self.ids[-1] < 0)
        #: The word, or the number in groups, that the next characters would be part of.
        self.begun = ""
        if not is_spaced:
            self.begun = re.findall(r"(?:[\d+()/-]+\s)*\S*$", line[-MAX_TOKEN:])[0]
            if lexicon.judge_text(self.begun) & BLOCKED:
                self.begun = re.split(r"\s", self.begun)[-1]
