"""Many chains of words at once: the NumPy twin of `Chain.walk`, for draws in proportion to the counts."""

from weakref import WeakKeyDictionary

import numpy as np

from ngramdb.arrays import Array
from ngramdb.generation.chain import Chain
from ngramdb.generation.lexicon import BLOCKED, BOUNDARY, ends_sentence
from ngramdb.index.index import Index
from ngramdb.model import batch

#: Fewer chains than this are drawn one by one.
_STRAGGLERS = 12

_RUNNING_COUNTS: WeakKeyDictionary[Index, dict[int, Array]] = WeakKeyDictionary()


def _running_counts(index: Index, depth: int) -> Array:
    """The sum of a level's counts before each node: every context's cumulative distribution, end to end."""
    levels = _RUNNING_COUNTS.setdefault(index, {})
    if depth not in levels:
        counts = np.asarray(index.levels[depth].counts)
        running = np.zeros(len(counts) + 1, np.uint32 if counts.sum(dtype=np.int64) < 2**32 else np.int64)
        running[1:] = counts
        levels[depth] = np.cumsum(running, out=running)
    return levels[depth]


def _draw(index: Index, histories: Array, generator: np.random.Generator) -> Array:
    """A word after each row, from the longest context that has one. -1 where none has."""
    words = np.full(len(histories), -1)
    # In the trie's own order, the lookups share what the CPU has cached, and the searches run forwards.
    waiting = (histories[:, :2] @ [1 << 31, 1][: histories.shape[1]]).argsort()
    histories = histories.take(waiting, axis=0)
    for depth in range(histories.shape[1], -1, -1):
        level = index.levels[depth]
        contexts = batch.find(index, histories[:, histories.shape[1] - depth :])
        found = np.flatnonzero(contexts >= 0)
        if not len(found):
            continue
        running, starts = _running_counts(index, depth), np.asarray(level.starts)
        first, stop = (starts.take(contexts[found] + side).astype(np.intp) for side in (0, 1))
        low, high = running.take(first), running.take(stop)
        targets = low + (generator.random(len(found)) * (high - low)).astype(running.dtype)
        # Most contexts have words seen once each, so the draw's offset is its word's. The rest are searched.
        nodes = np.minimum(first + (targets - low), stop - 1)
        missed = np.flatnonzero((running.take(nodes) > targets) | (running.take(nodes + 1) <= targets))
        missed = missed[targets[missed].argsort()]
        nodes[missed] = running.searchsorted(targets[missed], "right") - 1
        found, nodes = found[high > low], nodes[high > low]
        words[waiting[found]] = np.asarray(level.words).take(nodes)
        if len(found) == len(waiting):
            break
        waiting, histories = np.delete(waiting, found), np.delete(histories, found, axis=0)
    return words


def walk(chain: Chain, count: int) -> tuple[Array, Array]:
    """The ids of some texts, end to end, and how many belong to each."""
    index, lexicon, one_sentence = chain.index, chain.lexicon, chain.options.length is None
    width = max(chain.depth, 1)
    histories = np.tile(([-1] * width + chain.prompt.ids)[-width:], (count, 1))
    active: Array = np.arange(count if chain.limit else 0)
    made: Array = np.zeros(count, np.intp)
    before: Array = np.full(count, chain.prompt.traits, np.int32)
    sizes, steps = np.zeros(count, np.intp), []
    while len(active):
        if len(active) < _STRAGGLERS:
            words = np.full(len(active), -1)
        else:
            words = _draw(index, histories[:, width - chain.depth :], chain.transitions.generator)
        traits = lexicon.all_traits(words)
        unwanted = (made == 0) * chain.unwanted_first | (histories[:, -1] == chain.start) * BOUNDARY
        # A second draw, among the allowed words only, leaves each of them its exact share.
        for at in np.flatnonzero((traits & (unwanted | BLOCKED) != 0) | (words < 0)).tolist():
            words[at] = word = chain.step(histories[at].tolist(), chain.without(int(unwanted[at])))
            traits[at] = lexicon.traits(word)

        ends = words == chain.end
        words[ends] = chain.start
        made += ~ends
        done = made == chain.limit
        if one_sentence:
            done |= (ends & (made > 0)) | ends_sentence(before, traits)
        steps.append((active, words))
        histories, before = np.column_stack([histories[:, 1:], words]), traits
        if done.any():
            sizes[active[done]] = len(steps)
            going = np.flatnonzero(~done)
            active, histories, before, made = (
                each.take(going, axis=0) for each in (active, histories, before, made)
            )

    ids, firsts = np.empty(sizes.sum(), np.intp), sizes.cumsum() - sizes
    for step, (chains, words) in enumerate(steps):
        ids[firsts[chains] + step] = words
    return ids, sizes
