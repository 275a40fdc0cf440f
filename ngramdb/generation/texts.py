"""From a prompt and options to finished texts."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain as concatenated
from weakref import WeakKeyDictionary

import numpy as np

from ngramdb.generation import crowd
from ngramdb.generation.anchor import Anchor
from ngramdb.generation.chain import Chain
from ngramdb.generation.characters import CharacterChain
from ngramdb.generation.lexicon import Lexicon
from ngramdb.generation.options import MAX_SENTENCE, Options
from ngramdb.generation.prompt import Prompt
from ngramdb.generation.writing import write
from ngramdb.index.index import Index
from ngramdb.model.predictor import Predictor
from ngramdb.model.smoothing import MLE
from ngramdb.text.tokenisers import CHAR

#: From this many texts on, NumPy's cost for each step is repaid.
CROWD = 64
#: Texts are made in batches of about this many tokens.
_BATCH = 1 << 19
#: Half of the work holds the GIL, so more threads would only wait.
_THREADS = 2

# A predictor is replaced when its store or its filter changes, and its lexicons go with it.
_LEXICONS: WeakKeyDictionary[Predictor, dict[str, Lexicon]] = WeakKeyDictionary()


def generate(predictor: Predictor, text: str, options: Options, level: str) -> list[str]:
    index, lexicons = predictor.index, _LEXICONS.setdefault(predictor, {})
    if level not in lexicons:
        lexicons[level] = Lexicon(index, predictor.offers(level).filter)
    lexicon, prompt = lexicons[level], Prompt.of(text, index)
    spells, count = index.tokeniser is CHAR, int(options.count)
    # The batches depend on the options alone, so a seed gives the same texts on any number of cores.
    size = max(CROWD, _BATCH // int(options.length or _usual_length(index)))
    sizes = [len(each) for each in np.array_split(np.arange(count), -(-count // size))]
    plain = options.method == MLE and not (spells or options.reshapes or options.containing or options.novel)
    if count < CROWD or not plain:
        chain = (CharacterChain if spells else Chain)(predictor, lexicon, prompt, options)
        anchor = Anchor(chain, options.containing) if options.containing else None
        return [text for size in sizes for text in _one_by_one(chain, anchor, size)]

    def together(size: int, seed: int) -> list[str]:
        chain = Chain(predictor, lexicon, prompt, replace(options, seed=seed))
        return write(lexicon, prompt, *crowd.walk(chain, size))

    seeds = np.random.SeedSequence(options.seed).generate_state(len(sizes), np.uint64) >> 1
    with ThreadPoolExecutor(_THREADS) as executor:
        return list(concatenated.from_iterable(executor.map(together, sizes, seeds.tolist())))


def _usual_length(index: Index) -> int:
    """A guess at a sentence's tokens. Where records are very long, there may be no sentence ends at all."""
    root = index.levels[0]
    record = int(root.totals[root.profiles[0]] // max(1, root.counts[index.vocabulary.end]))
    return min(max(16, record // 4), MAX_SENTENCE)


def _one_by_one(chain: Chain, anchor: Anchor | None, count: int) -> list[str]:
    walks = [chain.walk(anchor.beginning() if anchor else []) for _ in range(count)]
    ids, sizes = np.fromiter(concatenated(*walks), np.intp), np.array(list(map(len, walks)))
    return write(chain.lexicon, chain.prompt, ids, sizes)
