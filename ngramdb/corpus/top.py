"""`top`: the commonest n-grams, those that set two sources apart, and those that keep a word's company."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ngramdb.arrays import Array, slices
from ngramdb.corpus import columns, frequencies, wildcards
from ngramdb.corpus.corpus import BREAK_ID, Corpus
from ngramdb.corpus.frequencies import Grams
from ngramdb.corpus.patterns import parse
from ngramdb.errors import UsageError
from ngramdb.index.index import Index
from ngramdb.index.rows import unpack, words_of
from ngramdb.text.markers import END, START

Options = Mapping[str, Any]


def top(index: Callable[[], Index], corpus: Callable[[], Corpus], options: Options) -> dict[str, Any]:
    """The text is asked for only where the counts cannot answer."""
    if "near" in options:
        if "against" in options or options["n"] > 1:
            raise UsageError("near ranks single words, by itself; leave out against and n")
        return _near(corpus(), options)
    if "source" in options or "against" in options or options["n"] > index().order:
        return _of_text(corpus(), options)
    return _of_index(index(), options)


def log_likelihood(a: Array, b: Array, size_a: int, size_b: int) -> Array:
    """G², for counts of `a` and `b` in two texts of these sizes (Dunning, 1993). It is 0 for equal rates."""
    rate = (a + b) / max(size_a + size_b, 1)
    total = np.zeros(len(a))
    for count, size in ((a, size_a), (b, size_b)):
        for observed, expected in ((count, size * rate), (size - count, size * (1 - rate))):
            ratio = np.divide(observed, expected, out=np.ones(len(a)), where=observed > 0)
            total += observed * np.log(ratio)
    return np.maximum(2 * total, 0)


def _of_index(index: Index, options: Options) -> dict[str, Any]:
    """The commonest n-grams of the count tables. This needs no text."""
    n, vocabulary = options["n"], index.vocabulary
    markers = [vocabulary.start, vocabulary.end]
    is_word = columns.are_words(words_of(index), index.tokeniser)
    is_word[markers] = False
    wanted = is_word | options["punctuation"]
    wanted[markers] = options["markers"]
    # What pruning dropped is rare, and so is taken to be words.
    words = index.trie.total_count() - int(unpack(index, 1, 0, vocabulary.size)[1][~is_word].sum())

    def batches() -> Iterable[Grams]:
        for each in slices(index.trie.size(n)):
            grams, counts = unpack(index, n, each.start, each.stop)
            kept = wanted[grams].all(axis=1)
            yield list(grams[kept].T), counts[kept, None]
            index.release()

    rows = [
        _row(index.tokeniser.joiner.join(map(vocabulary.words.get, ids)), counts[0], words)
        for ids, counts, _ in _best(batches(), _count, options["k"])
    ]
    return {"words": words, "rows": rows, "unsearched": []}


def _of_text(corpus: Corpus, options: Options) -> dict[str, Any]:
    """The commonest n-grams of some sources, or those whose rates differ most from another source's."""
    n, (source, against) = (
        options["n"],
        (corpus.source_number(options.get(key)) for key in ("source", "against")),
    )
    own = [each for each in range(len(corpus.sources)) if each != against and source in (None, each)]
    if against is not None and not own:
        raise UsageError(f"'{options['against']}' cannot be set against itself; compare two sources")
    sides = [own] if against is None else [own, [against]]
    is_word, wanted = columns.word_flags(corpus), _wanted(corpus, options)
    word_counts = np.column_stack([frequencies.word_counts(corpus, side) for side in sides])
    words, sizes = (word_counts[flags].sum(axis=0).tolist() for flags in (is_word, wanted))
    batches: Iterable[Grams] = [([np.flatnonzero(wanted)], word_counts[wanted])]
    if n > 1 and own:
        inside = np.append(False, wanted[1:])
        batches = frequencies.ngram_counts(corpus, n, sides, inside, options["markers"])

    def keyness(counts: Array) -> Array:
        return np.where(counts.any(axis=1), log_likelihood(counts[:, 0], counts[:, 1], *sizes), -1)

    rows = []
    for ids, counts, score in _best(batches, _count if against is None else keyness, options["k"]):
        rows.append(_row(_spelt(corpus, ids), counts[0], words[0]))
        if against is not None:
            is_more = counts[0] * sizes[1] >= counts[1] * sizes[0]
            rows[-1] |= {
                "against_count": counts[1],
                "against_per_million": _per_million(counts[1], words[1]),
                "log_likelihood": score,
                "overused": is_more,
            }
    compared = {} if against is None else {"against_words": words[1]}
    return {"words": words[0], **compared, "rows": rows, "unsearched": corpus.lists[:]}


def _near(corpus: Corpus, options: Options) -> dict[str, Any]:
    """The words that are commoner around a pattern than elsewhere, by how unlikely that is to be chance."""
    pattern, source = parse(corpus, options["near"]), corpus.source_number(options.get("source"))
    matches = wildcards.matches(corpus, pattern, source, options["punctuation"])
    counts, inside = frequencies.counts_near(corpus, matches, len(pattern.ids), options["window"])
    totals = frequencies.word_counts(corpus, range(len(corpus.sources)) if source is None else [source])
    wanted = np.append(False, _wanted(corpus, options)[1:])
    pairs = np.column_stack([counts, totals - inside - counts])[wanted]
    size, rest = pairs.sum(axis=0).tolist()

    def attraction(counts: Array) -> Array:
        is_drawn = (counts[:, 0] > 0) & (counts[:, 0] * float(rest) >= counts[:, 1] * float(size))
        return np.where(is_drawn, log_likelihood(counts[:, 0], counts[:, 1], size, rest), -1)

    words = int(counts[columns.word_flags(corpus)].sum())
    rows = [
        _row(_spelt(corpus, ids), counts[0], words) | {"total": int(totals[ids[0]]), "log_likelihood": score}
        for ids, counts, score in _best([([np.flatnonzero(wanted)], pairs)], attraction, options["k"])
    ]
    return {"words": words, "rows": rows, "unsearched": corpus.lists[:]}


def _wanted(corpus: Corpus, options: Options) -> Array:
    wanted: Array = columns.word_flags(corpus) | options["punctuation"]
    wanted[BREAK_ID] = options["markers"]
    return wanted


def _count(counts: Array) -> Array:
    return np.where(counts[:, 0] > 0, counts[:, 0], -1)


def _best(
    batches: Iterable[Grams], score: Callable[[Array], Array], k: int
) -> list[tuple[list[int], list[int], float]]:
    """The ids, the counts and the score of the k best n-grams. One that scores below 0 is left out."""
    kept: list[Array] = []
    for grams, counts in batches:
        scores = score(counts)
        places = np.flatnonzero(scores > kept[2][-1] if kept and len(kept[2]) == k else scores >= 0)
        found = [np.column_stack([column[places] for column in grams]), counts[places], scores[places]]
        found = [np.concatenate(pair) for pair in zip(kept, found, strict=True)] if kept else found
        places = columns.best(found[2], k)
        kept = [column[places] for column in found]
    return list(zip(*(column.tolist() for column in kept), strict=True))


def _spelt(corpus: Corpus, ids: Sequence[int]) -> str:
    """As the count tables spell an n-gram."""
    words = [corpus.words.get(word) or (START if at < len(ids) - 1 else END) for at, word in enumerate(ids)]
    return corpus.tokeniser.joiner.join(words)


def _row(ngram: str, count: int, words: int) -> dict[str, Any]:
    return {"ngram": ngram, "count": count, "per_million": _per_million(count, words)}


def _per_million(count: int, words: int) -> float:
    return 1e6 * count / words if words else 0.0
