"""`search`: how often a pattern occurs in each source, and the lines that it occurs in."""

from collections.abc import Sequence
from typing import Any

from ngramdb.corpus.corpus import BREAK_ID, Corpus, Part
from ngramdb.corpus.patterns import Pattern, parse
from ngramdb.corpus.spacing import spaced, written
from ngramdb.kernel.buffers import integers
from ngramdb.kernel.suffixes import BY_AFTER, BY_BEFORE, BY_POSITION

_STEPS = {"text": BY_POSITION, "after": BY_AFTER, "before": BY_BEFORE}
#: So many tokens before a line are looked through, to see whether it starts inside a quotation.
_LOOK_BACK = 2_000


def search(
    corpus: Corpus, text: str, k: int, name: str | None, sort: str, context: int, punctuation: bool
) -> dict[str, Any]:
    pattern, source = parse(corpus, text), corpus.source_number(name)
    totals, fills, matches = integers(len(corpus.sources)), [], []
    if pattern.stops:
        from ngramdb.corpus import wildcards  # needs NumPy

        matches = wildcards.matches(corpus, pattern, source, punctuation)
        fills = wildcards.tally(corpus, pattern, matches, totals, k)
    else:
        for part in corpus.parts:
            first, stop = part.shard.span(pattern.ids, pattern.ids[-1] + 1)
            part.shard.count(first, stop, totals)
            if k:
                matches.append(part.suffixes[first:stop])
    counts = dict(zip(corpus.sources, totals, strict=True))
    if name is not None:
        counts = {name: counts[name]}
    width = context * corpus.tokeniser.tokens_per_word
    return {
        "count": sum(counts.values()),
        "sources": counts,
        "fills": fills,
        "lines": _lines(corpus, pattern, matches, k, source, _STEPS[sort], width) if k else [],
        "unsearched": corpus.lists[:],
    }


def _lines(
    corpus: Corpus,
    pattern: Pattern,
    matches: Sequence[Any],
    k: int,
    source: int | None,
    step: int,
    width: int,
) -> list[dict[str, Any]]:
    # A marker is no part of what is shown. One alone matches where each record opens.
    ids = pattern.ids
    first = int(ids[0] == BREAK_ID)
    stop = max(first, len(ids) - (ids[-1] == BREAK_ID))
    offset = first - 1 if step == BY_BEFORE else stop
    found = [
        (words, number, position)
        for number, (part, positions) in enumerate(zip(corpus.parts, matches, strict=True))
        for words, position in part.shard.first_matches(
            positions, *part.extent(source), k, step, offset, width
        )
    ]
    quote = corpus.vocabulary.id('"')
    return [
        _line(corpus, corpus.parts[number], position + first, position + stop, width, quote)
        for _, number, position in sorted(found)[:k]
    ]


def _line(corpus: Corpus, part: Part, first: int, stop: int, width: int, quote: int) -> dict[str, Any]:
    shard, tokeniser = part.shard, corpus.tokeniser
    opening = first - shard.around(first - 1, -1, width + _LOOK_BACK)
    start, end = max(opening, first - width), stop + shard.around(stop, 1, width)
    forms = list(map(corpus.forms.get, part.text[start:end]))
    pieces = spaced(forms, tokeniser, is_quoted=shard.occurrences(quote, opening, start) % 2 == 1)
    segment = shard.segments.of(first)
    return {
        "before": written(pieces[: first - start], tokeniser),
        "match": written(pieces[first - start : stop - start], tokeniser),
        "after": written(pieces[stop - start :], tokeniser),
        "source": corpus.sources[part.sources[segment]],
        "count": part.weights[segment],
    }
