"""Reading a corpus many tokens at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ngramdb.arrays import Array
from ngramdb.corpus.corpus import Corpus, Part
from ngramdb.index.rows import words_of
from ngramdb.ingest.sorting import sort_order
from ngramdb.text.prose import is_wordlike
from ngramdb.text.tokenisers import Tokeniser


def words_at(corpus: Corpus, part: Part, positions: Array) -> Array:
    """Outside the shard there are only breaks."""
    words: Array = np.asarray(corpus.form_words).take(np.asarray(part.text).take(positions, mode="clip"))
    return words


def segments_at(part: Part, positions: Array) -> Array:
    segments: Array = np.asarray(part.starts).searchsorted(positions, "right") - 1
    return segments


def weights_at(part: Part, positions: Array) -> Array:
    weights: Array = np.asarray(part.weights).take(segments_at(part, positions))
    return weights


def are_words(words: pa.Array, tokeniser: Tokeniser) -> Array:
    """Which tokens are not punctuation. Among characters, none is left out."""
    if not tokeniser.is_spaced:
        return np.array(pc.not_equal(words, ""))
    flags = np.array(pc.utf8_is_alnum(words))
    flags[~flags] = list(map(is_wordlike, words.filter(~flags).to_pylist()))
    return flags


def word_flags(corpus: Corpus) -> Array:
    """`are_words` for a corpus's vocabulary. The break is none."""
    if word_flags not in corpus.derived:
        corpus.derived[word_flags] = are_words(words_of(corpus), corpus.tokeniser)
    flags: Array = corpus.derived[word_flags]
    return flags


def summed_runs(grams: list[Array], counts: Array) -> tuple[list[Array], Array]:
    """Each distinct row of some columns whose equal rows are neighbours, with the sum of its counts."""
    is_first = np.zeros(len(counts), bool)
    is_first[:1] = True
    for column in grams:
        is_first[1:] |= column[1:] != column[:-1]
    firsts = np.flatnonzero(is_first)
    return [column[firsts] for column in grams], np.add.reduceat(counts, firsts) if len(firsts) else counts


def summed(found: list[tuple[list[Array], Array]]) -> tuple[list[Array], Array]:
    """The distinct rows of several sets of rows, in order, with the sums of their counts."""
    grams = [np.concatenate(each) for each in zip(*(grams for grams, _ in found), strict=True)]
    order = sort_order(grams)
    return summed_runs(
        [column[order] for column in grams], np.concatenate([each for _, each in found])[order]
    )


def best(scores: Array, k: int) -> Array:
    """The places of the k greatest, greatest first. The earlier wins a tie."""
    least = np.partition(scores, -k)[-k] if len(scores) > k else -np.inf
    places = np.flatnonzero(scores >= least)
    return places[np.argsort(-scores[places], kind="stable")[:k]]
