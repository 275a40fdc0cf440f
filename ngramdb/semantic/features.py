"""What is known of each candidate at one place in a text."""

import numpy as np

from ngramdb.model.predictor import Predictor
from ngramdb.options import KNESER_NEY
from ngramdb.semantic.causal import Floats
from ngramdb.semantic.lexicon import TokenLexicon, Words
from ngramdb.semantic.passage import Passage
from ngramdb.text import prose
from ngramdb.text.markers import unescape

#: How many words the counts propose, which may be too rare to be candidates otherwise.
_PROPOSED = 20
#: Inside a sentence, how much of a word's claim on a token its unusual spelling has.
_OTHER_CASE = 0.05
#: What being in the text adds to a word's claim, so that a rare name wins its first token.
_REPEATED = 2e-4
_TINY = 1e-20


class Field:
    """The candidates after a passage: the common words, then the `rare` ones of the text and of the counts.

    The model gives a probability to tokens, not words. The words that start with one token, such as `it`,
    `it's` and `itchy`, share its probability in proportion to their claims, which come from the counts.
    """

    def __init__(self, predictor: Predictor, lexicon: TokenLexicon, passage: Passage, tokens: Floats) -> None:
        self._lexicon, self._passage, self._tokens = lexicon, passage, tokens
        self._vocabulary, tokeniser = predictor.shared.model.vocabulary, predictor.index.tokeniser
        self._query = query = predictor.query(KNESER_NEY, "off")
        query.move_to(passage.text, False, True)
        self._cases = np.array([[1], [1 if query.opens_sentence else _OTHER_CASE]], np.float32)

        written = tokeniser.split(passage.text)
        #: The words of the text, each as it was last written.
        self.written = {tokeniser.fold(form): form for form in written if prose.is_wordlike(form)}
        query.rank_every_word(_PROPOSED)
        rare = {
            self._vocabulary.words.get(word): query.usual_form(word) for word in query.found()
        } | self.written
        rare = {word: form for word, form in rare.items() if self._vocabulary.id(word) not in lexicon.places}
        common = lexicon.common[passage.spaced]
        #: Each rare word's column.
        self.rare = {word: at for at, word in enumerate(rare, len(common.ids))}
        self.words = words = common + self._describe(rare)

        repeated = np.zeros(len(words.ids), np.float32)
        repeated[[self.place(word) for word in self.written]] = 1
        last = np.arange(len(words.ids)) == (self.place(query.context[-1]) if query.context else -1)
        #: What the counts alone give each word.
        self.counted = self._counted(words)
        claims = self._cases * (self.counted + _REPEATED * repeated)
        totals = np.bincount(words.first_tokens.ravel(), claims.ravel(), len(tokens))
        self._claimed = totals.astype(np.float32)
        shares = claims / self._claimed.take(words.first_tokens)
        #: A row for each of weights.FEATURES, and a column for each candidate.
        self.features = self._features(words, self.counted, shares, repeated, last)
        #: A text's first word has weights of its own: the model knows nothing yet.
        self.stage = "later" if self.written else "first"

    def place(self, word: str) -> int:
        """A word's column, or -1."""
        return self._lexicon.places.get(self._vocabulary.id(word), self.rare.get(word, -1))

    def features_of(self, forms: dict[str, str]) -> Floats:
        """The features of further words, each with its form, which a prefix has brought into play."""
        words = self._describe(forms)
        counted, nothing = self._counted(words), np.zeros(len(forms), np.float32)
        claims = self._cases * counted
        shares = claims / (claims + self._claimed.take(words.first_tokens))
        return self._features(words, counted, shares, nothing, nothing)

    def expects_other_case(self, word: str) -> bool:
        """Whether the model clearly wants the unusual spelling here, as with `States` after `the United`."""
        at = self.place(word)
        if at < 0 or not self.words.whole[1, at]:
            return False
        usual, other = self._tokens[self.words.first_tokens[:, at]]
        return bool(other > 3 * usual)

    def _describe(self, forms: dict[str, str]) -> Words:
        ids = list(map(self._vocabulary.id, forms))
        usual = (
            unescape(self._vocabulary.form(word)) if word >= 0 else form
            for word, form in zip(ids, forms.values(), strict=True)
        )
        return self._lexicon.words(ids, list(usual), self._passage.spaced)

    def _counted(self, words: Words) -> Floats:
        probabilities = np.empty(len(words.ids))
        self._query.fill(words.ids.data, probabilities.data)
        return (probabilities + _TINY).astype(np.float32)

    def _features(
        self, words: Words, counted: Floats, shares: Floats, repeated: Floats, last: np.ndarray
    ) -> Floats:
        tokens = self._tokens.take(words.first_tokens) + np.float32(_TINY)
        modelled = (tokens * shares).sum(0) + np.float32(_TINY)
        model = np.log(modelled)
        rows = (
            model,
            np.log(counted),
            np.log(modelled + counted),
            words.frequency,
            model - np.log(tokens.sum(0)),
            ~words.whole[0],
            repeated,
            repeated * words.frequency,
            last,
        )
        return np.array(rows, np.float32)
