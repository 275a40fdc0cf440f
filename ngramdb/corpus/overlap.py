"""`overlap`: for each record of some texts, the longest run of it that the corpus holds."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median_low
from typing import Any

import numpy as np

from ngramdb.arrays import Array
from ngramdb.config import Config
from ngramdb.corpus.corpus import BREAK_ID, Corpus
from ngramdb.corpus.spacing import spaced, written
from ngramdb.evaluation import heldout
from ngramdb.evaluation.heldout import Text
from ngramdb.files import Files
from ngramdb.index.index import Index
from ngramdb.jobs.workers import Workers
from ngramdb.kernel.buffers import integers
from ngramdb.kernel.suffixes import longest_run
from ngramdb.progress import Progress
from ngramdb.text.tokenisers import Tokeniser

#: `evaluate` looks up about this many records of each text, and this much of each.
_SAMPLED, _SAMPLED_TOKENS = 500, 200
#: Two samples of one kind of text can have this share of their records in common.
_DUPLICATES = 0.01
#: Records of up to this many words recur by chance, so they are tried only where there is no other.
_BY_CHANCE = 8


def overlap(
    corpus: Corpus,
    files: Files,
    paths: Sequence[str],
    options: Mapping[str, Any],
    config: Config,
    progress: Progress | None,
) -> dict[str, Any]:
    least = options["min_run"] * corpus.tokeniser.tokens_per_word
    records = []
    with heldout.workspace(progress) as workers:
        texts = heldout.texts(paths, options, config, files, workers)
        heldout.split(texts, corpus.tokeniser, workers, count_targets=False)
        for text in texts:
            number = 0
            for forms, ids, edges in _batches(corpus, text, workers):
                for at in range(len(edges) - 1):
                    first, stop, number = edges[at] + 1, edges[at + 1], number + 1
                    start, length = longest_run(corpus.shards, ids, first, stop)
                    is_quoted = forms[first:start].tolist().count('"') % 2 == 1
                    pieces = spaced(
                        forms[start : start + length].tolist(), corpus.tokeniser, is_quoted=is_quoted
                    )
                    records.append(
                        {
                            "text": text.name,
                            "record": number,
                            "tokens": stop - first,
                            "longest": length,
                            "start": start - first,
                            "match": written(pieces, corpus.tokeniser),
                            "source": _source(corpus, ids[start : start + length]),
                        }
                    )
    return {"summary": _summary(records, least), "records": records, "unsearched": corpus.lists[:]}


def _summary(records: list[dict[str, Any]], least: int) -> dict[str, Any]:
    lengths = [each["longest"] for each in records] or [0]
    shared = [each for each in records if each["longest"] >= least]
    return {
        "records": len(records),
        "tokens": sum(each["tokens"] for each in records),
        "min_run": least,
        "overlapping": len(shared),
        "whole": sum(each["longest"] == each["tokens"] for each in records),
        "median": median_low(lengths),
        "longest": max(lengths),
        "sources": dict(Counter(each["source"] for each in shared).most_common()),
    }


def ingested(
    index: Index, kept: Callable[[], Corpus | None], texts: Sequence[Text], workers: Workers
) -> list[dict[str, Any] | None]:
    """For each text that is split already: how many of a sample of its records the corpus holds, if many."""
    return [_ingested(index, kept, _sample(text, index.tokeniser, workers)) for text in texts]


def _ingested(
    index: Index, kept: Callable[[], Corpus | None], records: list[list[str]]
) -> dict[str, Any] | None:
    # The counts rule out nearly every record of a text that is held out, and then no cache need be built.
    possible = records if index.trie.is_pruned() else [each for each in records if _is_counted(index, each)]
    if len(possible) <= _DUPLICATES * len(records) or not (corpus := kept()):
        return None
    sources = Counter(_source(corpus, corpus.ids(forms)) for forms in possible)
    del sources[None]
    found = {"tried": len(records), "found": sources.total(), "sources": dict(sources.most_common())}
    return found if sources.total() > _DUPLICATES * len(records) else None


def _is_counted(index: Index, forms: list[str]) -> bool:
    """Whether the store has each of a record's n-grams."""
    ids = [index.vocabulary.id(index.reader.fold(form)) for form in forms]
    grams = (ids[at : at + index.order] for at in range(max(0, len(ids) - index.order) + 1))
    return min(ids) >= 0 and all(map(index.trie.count, grams))


def _sample(text: Text, tokeniser: Tokeniser, workers: Workers) -> list[list[str]]:
    """The forms of some records, or of their starts, spread evenly over a text."""
    records: list[list[str]] = []
    blocks = text.blocks[:: len(text.blocks) // _SAMPLED + 1]
    for block in blocks:
        forms, tokens = heldout.tokens(workers.scratch, block)
        starts = np.flatnonzero(tokens == 0) + 1
        lengths = np.diff(starts, append=len(tokens) + 1) - 1
        spans = np.column_stack([starts, lengths.clip(max=_SAMPLED_TOKENS)])
        is_long = lengths > _BY_CHANCE * tokeniser.tokens_per_word
        spans = spans[is_long] if is_long.any() else spans
        for start, length in spans[:: len(spans) * len(blocks) // _SAMPLED + 1]:
            records.append(forms.take(tokens[start : start + length]).to_pylist())
    return records


def _batches(corpus: Corpus, text: Text, workers: Workers) -> Iterator[tuple[Array, list[int], list[int]]]:
    """Whole records: each token's form and its word's id, and where the breaks around the records are."""
    waiting: list[tuple[Array, Array]] = []
    for done, block in enumerate(text.blocks, 1):
        forms, tokens = heldout.tokens(workers.scratch, block)
        spelt = forms.to_pylist()
        ids = np.array([BREAK_ID, *corpus.ids(spelt[1:])], np.int32)
        waiting.append((np.array(spelt, object)[tokens], ids[tokens]))
        if done == len(text.blocks) or not text.blocks[done].continues:
            all_forms, all_ids = (np.concatenate(each) for each in zip(*waiting, strict=True))
            waiting = []
            yield all_forms, all_ids.tolist(), [*np.flatnonzero(all_ids == BREAK_ID).tolist(), len(all_ids)]
        workers.progress("compare", done, len(text.blocks))


def _source(corpus: Corpus, ids: list[int]) -> str | None:
    """The first source that has some words in a row."""
    totals = integers(len(corpus.sources))
    for shard in corpus.shards if ids and min(ids) >= 0 else ():
        first, stop = shard.span(ids, ids[-1] + 1)
        shard.count(first, stop, totals)
    for name, total in zip(corpus.sources, totals, strict=True):
        if total:
            return name
    return None
