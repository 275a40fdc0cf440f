"""The stages that workers run, in order: files to token blocks, and token blocks to a trie."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain, pairwise
from typing import Any

from ngramdb.database.catalogue import Settings, Source
from ngramdb.errors import NgramdbError
from ngramdb.files import Files
from ngramdb.ingest import (
    abbreviations,
    count,
    implied,
    listed,
    partition,
    read,
    sources,
    tokenise,
    vocabulary,
)
from ngramdb.ingest.chunks import CountedTrie
from ngramdb.ingest.count import Counted
from ngramdb.ingest.sources import File, Request
from ngramdb.ingest.vocabulary import CountedWords
from ngramdb.jobs.cluster import connect
from ngramdb.jobs.workers import Workers
from ngramdb.min_count import MinCount
from ngramdb.options import MAX_COUNT
from ngramdb.text.tokenisers import TOKENISERS

#: Each source, with the names of its token blocks in scratch space.
Corpus = dict[Source, list[str]]


def settled(before: Settings, chosen: Mapping[str, Any]) -> Settings:
    given = {key: chosen[key] for key in ("order", "tokens") if key in chosen}
    if "min_count" in chosen:
        given["min_count"] = MinCount.of(chosen["min_count"])
    return replace(before, **given)


def tokenised(requests: Sequence[Request], settings: Settings, store: Files, workers: Workers) -> Corpus:
    scratch, tokeniser = workers.scratch, TOKENISERS[settings.tokens]
    files = {request.name: sources.list_files(request, store, scratch) for request in requests}
    connect.check_inputs(workers, list(chain(*files.values())))
    blocks, units = _read(requests, files, workers)

    # Sampling a record that spans blocks needs to know how many of its tokens came before each.
    sampled = (blocks[request.name] for request in requests if request.sample < 1)
    left_open = [block for each in sampled for block, after in pairwise(each) if after.continues]
    lengths = workers.executor.map(partial(tokenise.last_length, scratch, tokeniser), left_open)
    last_lengths = dict(zip((block.name for block in left_open), lengths, strict=True))

    tasks = [tokenise.tasks(blocks[each.name], each.sample, each.seed, last_lengths) for each in requests]
    outcomes = iter(
        list(workers.map("tokenise", partial(tokenise.tokenise, scratch, tokeniser), chain(*tasks)))
    )
    scratch.discard(block.name for block in chain(*blocks.values()))
    corpus = {}
    for request, own in zip(requests, tasks, strict=True):
        done = [next(outcomes) for _ in own]
        source = Source(
            name=request.name,
            path=request.place,
            files=len(files[request.name]),
            records=sum(each.records for each in done),
            tokens=sum(each.tokens for each in done),
            unit=", ".join(sorted(units[request.name])),
            sample=request.sample,
            seed=request.seed,
            ingested_at=datetime.now(UTC).replace(tzinfo=None),
        )
        if not source.tokens:
            where = sources.described(request)
            if own and request.sample < 1:
                raise NgramdbError(f"a sample of {request.sample:g} keeps nothing of {where}; raise --sample")
            raise NgramdbError(f"{where} is empty; give a file that holds text")
        if (request.count_field or request.counts) and not any(task.block.has_counts for task in own):
            raise NgramdbError(
                f"{sources.described(request)} has no rows with counts; give a table or a list, "
                f"or leave out {'--counts' if request.counts else '--count-field'}"
            )
        _check_total(source.tokens, sources.described(request))
        corpus[source] = [each.name for each in done if each.tokens or each.records]
    return corpus


def _check_total(tokens: float, what: str) -> None:
    if tokens > MAX_COUNT:
        raise NgramdbError(
            f"{what} counts over {MAX_COUNT:,} tokens, which is more than a store holds; "
            "scale the counts down with --sample"
        )


def _read(
    requests: Sequence[Request], files: dict[str, list[File]], workers: Workers
) -> tuple[dict[str, list[read.Block]], dict[str, set[str]]]:
    tasks: list[read.Reading] = []
    for request in requests:
        large = [file for file in files[request.name] if read.is_shared_out(file, request)]
        cut = workers.executor.map(partial(read.share_out, request), large)
        shared = dict(zip(large, cut, strict=True))
        spans = (shared.get(file, [read.Span(file, request.unit)]) for file in files[request.name])
        for batch in read.batches(chain.from_iterable(spans)):
            tasks.append(read.Reading(f"text-{len(tasks)}", request, batch))

    blocks: dict[str, list[read.Block]] = {request.name: [] for request in requests}
    units: dict[str, set[str]] = {request.name: set() for request in requests}
    outcomes = read.read_all(workers, tasks)
    for task, (written, seen) in zip(tasks, outcomes, strict=True):
        blocks[task.request.name] += written
        units[task.request.name] |= seen
    return blocks, units


def counted_parts(
    corpus: Corpus, settings: Settings, workers: Workers
) -> tuple[CountedWords, Iterator[Counted]]:
    scratch, order = workers.scratch, settings.order
    stats = workers.map(
        "vocabulary", partial(vocabulary.block_stats, scratch, order), chain(*corpus.values())
    )
    folded, blocks = vocabulary.merge(scratch, stats, TOKENISERS[settings.tokens])
    texts, list_blocks = ([block for block in blocks if block.is_list == kind] for kind in (False, True))
    folded, lists, cutoffs = implied.completed(workers, folded, list_blocks, order)
    _check_total(folded.counts.sum(dtype=float), "the corpus")
    words = vocabulary.numbered(folded, TOKENISERS[settings.tokens], settings.min_count.at(1))
    if order == 1:
        return words, iter(())

    size = sum(block.size for block in texts) + listed.windows_in(lists)
    sampled = listed.numbered(scratch, folded, words, lists)
    del folded
    layout, tasks = partition.plan(
        scratch, words, texts, sampled, order, size, workers.budget.part_size(size, order)
    )
    runs, pairs, stops = [], [], abbreviations.Stops.none()
    for done in chain(
        workers.map("partition", partial(partition.partition, scratch, layout), tasks),
        listed.partitioned(workers, layout, lists, list_blocks if words.forms else []),
    ):
        runs += done.windows
        pairs += done.pairs
        stops.add(done.stops)
    words = replace(words, abbreviations=abbreviations.table(words, stops))
    scratch.discard({block.numbers.name for block in blocks})

    def parts() -> Iterator[Counted]:
        work = partial(count.count, scratch, layout, settings.min_count, cutoffs)
        yield from workers.map("count", work, partition.parts(runs, pairs, layout))
        scratch.discard(run.name for run in runs + pairs)

    return words, parts()


def check_not_all_pruned(greatest_count: int, settings: Settings) -> None:
    if greatest_count < (least := settings.min_count.at(1)):
        raise NgramdbError(f"no word occurs {least} times; lower --min-count")


def counted(corpus: Corpus, settings: Settings, workers: Workers) -> CountedTrie:
    words, parts = counted_parts(corpus, settings, workers)
    return count.join(workers.scratch, words, settings.order, settings.min_count.at(1), parts)
