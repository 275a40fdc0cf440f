"""From a prompt and options to finished texts."""

from itertools import chain as concatenated
from weakref import WeakKeyDictionary

import numpy as np

from ngramdb.generation import crowd
from ngramdb.generation.anchor import Anchor
from ngramdb.generation.chain import Chain
from ngramdb.generation.characters import CharacterChain
from ngramdb.generation.lexicon import Lexicon
from ngramdb.generation.options import Options
from ngramdb.generation.prompt import Prompt
from ngramdb.generation.writing import write
from ngramdb.model.predictor import Predictor
from ngramdb.model.smoothing import MLE
from ngramdb.text.tokenisers import CHAR

#: From this many texts on, NumPy's cost for each step is repaid.
CROWD = 64
#: Texts are made in batches of about this many tokens. A sentence is taken to have 32.
_BATCH = 1 << 20

# A predictor is replaced when its store or its filter changes, and its lexicons go with it.
_LEXICONS: WeakKeyDictionary[Predictor, dict[str, Lexicon]] = WeakKeyDictionary()


def generate(predictor: Predictor, text: str, options: Options, level: str) -> list[str]:
    index, lexicons = predictor.index, _LEXICONS.setdefault(predictor, {})
    if level not in lexicons:
        lexicons[level] = Lexicon(index, predictor.offers(level).filter)
    lexicon, prompt = lexicons[level], Prompt.of(text, index)
    spells = index.tokeniser is CHAR
    chain = (CharacterChain if spells else Chain)(predictor, lexicon, prompt, options)
    anchor = Anchor(chain, options.containing) if options.containing else None
    plain = options.method == MLE and not (spells or anchor or options.novel or options.reshapes)

    texts: list[str] = []
    while left := int(options.count) - len(texts):
        count = min(left, max(CROWD, _BATCH // int(options.length or 32)))
        if plain and count >= CROWD:
            ids, sizes = crowd.walk(chain, count)
        else:
            walks = [chain.walk(anchor.beginning() if anchor else []) for _ in range(count)]
            ids, sizes = np.fromiter(concatenated(*walks), np.intp), np.array(list(map(len, walks)))
        texts += write(lexicon, prompt, ids, sizes)
    return texts
