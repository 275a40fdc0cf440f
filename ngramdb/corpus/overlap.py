"""`overlap`: for each record of some texts, the longest run of it that the corpus holds."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import chain, pairwise
from statistics import median_low
from typing import Any

import numpy as np

from ngramdb.arrays import Array
from ngramdb.config import Config
from ngramdb.corpus.cache import StoredTexts
from ngramdb.corpus.corpus import BREAK_ID, Corpus
from ngramdb.corpus.spacing import spaced, written
from ngramdb.evaluation import heldout
from ngramdb.evaluation.heldout import Text
from ngramdb.files import Files
from ngramdb.index.index import Index
from ngramdb.index.mixture import Mixture, Model
from ngramdb.ingest.read import Block
from ngramdb.jobs.scratch import Scratch
from ngramdb.jobs.workers import Workers
from ngramdb.kernel.buffers import integers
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
    records: list[dict[str, Any]] = []
    with heldout.workspace(progress) as workers:
        texts = heldout.texts(paths, options, config, files, workers)
        heldout.split(texts, corpus.tokeniser, workers, count_targets=False)
        for text in texts:
            batches = workers.map("compare", partial(_runs, corpus, workers.scratch), _batches(text))
            runs = enumerate(chain.from_iterable(batches), 1)
            records += [{"text": text.name, "record": number, **run} for number, run in runs]
    return {"summary": _summary(records, least), "records": records, "unsearched": corpus.lists[:]}


def _batches(text: Text) -> list[list[Block]]:
    """Blocks that hold whole records between them."""
    firsts = [at for at, block in enumerate(text.blocks) if not at or not block.continues]
    return [text.blocks[first:stop] for first, stop in pairwise([*firsts, len(text.blocks)])]


def _runs(corpus: Corpus, scratch: Scratch, blocks: list[Block]) -> list[dict[str, Any]]:
    """The longest run of each record."""
    forms, ids = map(np.concatenate, zip(*(_tokens(corpus, scratch, block) for block in blocks), strict=True))
    edges = np.append(np.flatnonzero(ids == BREAK_ID), len(ids))
    starts, lengths = edges[:-1] + 1, np.zeros(len(edges) - 1, np.int64)
    for shard in corpus.shards:
        own_starts, own = np.empty((2, len(starts)), np.int64)
        shard.longest_runs(ids.data, edges.data, own_starts.data, own.data)
        starts = np.where((own > lengths) | ((own == lengths) & (own_starts < starts)), own_starts, starts)
        lengths = np.maximum(own, lengths)

    quotes, firsts = np.flatnonzero(forms == '"'), edges[:-1] + 1
    are_quoted = (quotes.searchsorted(starts) - quotes.searchsorted(firsts)) % 2 == 1
    columns = (edges[1:] - firsts, lengths, starts, starts - firsts, are_quoted)
    runs, tokeniser = [], corpus.tokeniser
    for size, length, at, start, is_quoted in zip(*(column.tolist() for column in columns), strict=True):
        match = written(spaced(forms[at : at + length].tolist(), tokeniser, is_quoted=is_quoted), tokeniser)
        source = _source(corpus, ids[at : at + length].tolist())
        runs.append({"tokens": size, "longest": length, "start": start, "match": match, "source": source})
    return runs


def _tokens(corpus: Corpus, scratch: Scratch, block: Block) -> tuple[Array, Array]:
    """Each token's form, and its word's id."""
    forms, tokens = heldout.tokens(scratch, block)
    spelt = forms.to_pylist()
    return np.array(spelt, object)[tokens], np.array([BREAK_ID, *corpus.ids(spelt[1:])], np.int32)[tokens]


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
    model: Model, stored: StoredTexts, texts: Sequence[Text], workers: Workers
) -> list[dict[str, Any] | None]:
    """For each text that is split already: how many of a sample of its records a store holds, if many.
    In a mix, that is of the first such store, whose name then stands before each source's."""
    parts = (
        [(f"{each.name}/", each.index) for each in model.parts]
        if isinstance(model, Mixture)
        else [("", model)]
    )

    def first_holder(records: list[list[str]]) -> dict[str, Any] | None:
        for (prefix, index), text in zip(parts, stored.each, strict=True):
            if seen := _ingested(index, text.if_kept, records):
                return seen | {"sources": {prefix + name: count for name, count in seen["sources"].items()}}
        return None

    return [first_holder(_sample(text, model.tokeniser, workers)) for text in texts]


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
