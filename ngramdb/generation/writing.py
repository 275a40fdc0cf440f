"""From ids to text. A word store's tokens get their capitals back, and the spacing of prose."""

from itertools import pairwise

import numpy as np

from ngramdb.arrays import Array
from ngramdb.generation import lexicon as kinds
from ngramdb.generation.lexicon import BOUNDARY, LEANS_LEFT, LEANS_RIGHT, Lexicon
from ngramdb.generation.prompt import Prompt
from ngramdb.text.prose import capitalise
from ngramdb.text.tokenisers import CHAR, WORD


def write(lexicon: Lexicon, prompt: Prompt, ids: Array, sizes: Array) -> list[str]:
    """Each text, prompt and all, given their ids end to end and how many belong to each."""
    # An entry that spells nothing stands for the prompt, at the head of each text.
    ids = np.insert(ids, sizes.cumsum() - sizes, -1)
    heads = np.flatnonzero(ids < 0)
    traits = lexicon.all_traits(ids)
    breaks = traits & BOUNDARY != 0
    traits[heads] = prompt.traits
    spaced = ~breaks & (lexicon.tokeniser is not CHAR)
    if lexicon.tokeniser is WORD:
        _lean_quotes(traits, breaks, ids, prompt)
        spaced &= ~_tight(traits)
    if not prompt.text or prompt.text[-1].isspace():
        firsts = heads[sizes > 0] + 1
        spaced[np.minimum(firsts + breaks[firsts], len(ids) - 1)] = False
    pieces = lexicon.spellings.ravel().take(2 * ids + spaced)
    if lexicon.tokeniser is WORD:
        opening = _opening(traits, breaks, heads, prompt)
        words, places = np.unique(ids[opening], return_inverse=True)
        capitals = np.array([(form, " " + form) for form in map(capitalise, lexicon.forms[words])], object)
        pieces[opening] = capitals.ravel().take(2 * places + spaced[opening])
    pieces[heads] = prompt.text
    flat = pieces.tolist()
    return ["".join(flat[first:stop]) for first, stop in pairwise([*heads.tolist(), len(ids)])]


def _opening(traits: Array, breaks: Array, heads: Array, prompt: Prompt) -> Array:
    """The places of the words that open a sentence, as `prose.at_sentence_start` finds them one by one."""
    closed = breaks | kinds.ends_sentence(np.roll(traits, 1), traits)
    closed[heads] = prompt.finished
    places = np.flatnonzero(breaks | (traits & kinds.ENCLOSER == 0))
    opening: Array = places[1:][closed[places[:-1]] & ~breaks[places[1:]]]
    return opening


def _lean_quotes(traits: Array, breaks: Array, ids: Array, prompt: Prompt) -> None:
    """A quote closes one that is open in its record, or has nothing to open. Otherwise it opens."""
    places = np.flatnonzero(traits & kinds.QUOTE)
    starts = np.flatnonzero(breaks)
    records = starts[starts.searchsorted(places) - 1]
    following = np.append(np.where(breaks, LEANS_LEFT, traits), LEANS_LEFT)[places + 1]
    single = traits[places] & kinds.APOSTROPHE != 0
    cannot_open = (following & LEANS_LEFT != 0) | single & (traits[places - 1] & kinds.TAKES_APOSTROPHE != 0)
    leanings, current, is_open = [], -1, [False, False]
    for record, kind, closes in zip(records.tolist(), single.tolist(), cannot_open.tolist(), strict=True):
        if record != current:
            current, is_open = record, [prompt.quoting and ids[record] < 0, False]
        is_open[kind] = not (is_open[kind] or closes)
        leanings.append(LEANS_RIGHT if is_open[kind] else LEANS_LEFT)
    traits[places] |= np.array(leanings, traits.dtype)


def _tight(traits: Array) -> Array:
    """Where no space comes before a token. Two tokens are not joined if they would then read as one."""
    before = np.roll(traits, 1)
    tight: Array = (before & LEANS_RIGHT != 0) | ((traits & LEANS_LEFT != 0) & (before & BOUNDARY == 0))
    fraction = (before & kinds.NUMBER != 0) & (traits & kinds.SLASH != 0)
    tight &= (before & traits & kinds.RUNS == 0) & ~fraction
    return tight
