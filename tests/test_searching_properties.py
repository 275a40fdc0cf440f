"""`search`, `top`, `overlap` and whole entries, each held equal to a plain scan of random stores."""

import random
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngramdb
from ngramdb.corpus import build, sorting
from ngramdb.ingest import read
from tests import scan
from tests.scan import Record

FORMS = ["a", "a", "a", "A", "an", "and", "And", "b", "b", "be", "bé", "zoo", ","]
TERMS = ["a", "a", "an", "and", "b", "be", "bé", "zoo", ",", "never"]
ORDER = 3


def some_records(rng, source, count, extra=()):
    lengths = [rng.choice([1, 1, 2, 2, 3, 5, 9, 30]) for _ in range(count)]
    return [Record(source, tuple(rng.choices([*FORMS, *extra], k=length))) for length in lengths]


def ingest(store, records):
    rows = pa.table(
        {"text": [" ".join(each.forms) for each in records], "times": [each.weight for each in records]}
    )
    count_field = "times" if any(each.weight > 1 for each in records) else None
    store.ingest(texts=rows, field="text", count_field=count_field, source=records[0].source, order=ORDER)


@pytest.fixture(scope="module", params=["whole", "in pieces", "changed", "weighted"])
def case(request, tmp_path_factory):
    """A store, and its records in order."""
    rng, store = random.Random(request.param), ngramdb.Store(tmp_path_factory.mktemp("text") / "a.duckdb")
    sources = {name: some_records(rng, name, 90, [f"only{name}"]) for name in ("one", "two", "three")}
    if request.param in ("in pieces", "weighted"):
        sources["two"] = [replace(each, weight=rng.choice([1, 1, 2, 7, 5000])) for each in sources["two"]]
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "in pieces":  # records run across blocks, and there are many shards and slices
            patch.setattr(read, "BLOCK", 64)
            patch.setattr(build, "shard_size", lambda _: 300)
            patch.setattr(ngramdb.arrays, "SLICE", 100)
        for records in sources.values():
            ingest(store, records)
        if request.param == "changed":
            assert store.search("onlytwo")["count"]
            store.remove("two")
            del sources["two"]
            assert store.search("onlyone")["count"]
            sources["one"] = some_records(rng, "one", 70)
            ingest(store, sources["one"])
        assert (len(store._text.corpus().shards) > 3) == (request.param == "in pieces")
        yield store, [record for name in store.search("a")["sources"] for record in sources[name]]


def patterns(rng, records, count):
    """Runs of the text and random words, with wildcards and markers."""
    for _ in range(count):
        words = rng.choice(records).words
        first = rng.randrange(len(words) - 1)
        terms = words[first : first + rng.randint(2, 12)]
        if rng.random() < 0.5:
            terms = rng.choices([*TERMS, "onlyone", "onlytwo"], k=rng.randint(1, 3))
        for _ in range(rng.choice([0, 0, 1, 2])):
            at = rng.randrange(len(terms))
            terms[at] = rng.choice(["*", "*", "a*", "b*", "an*", "q*"])
        if set(terms) != {"*"}:
            yield terms


def squeezed(*parts):
    return "".join(parts).replace(" ", "")


def test_counts_fills_and_lines(case):
    (store, records), rng = case, random.Random(1)
    names = list(dict.fromkeys(record.source for record in records))
    for terms in patterns(rng, records, 250):
        source, marks = rng.choice([None, None, *names]), rng.random() < 0.3
        sort, k, width = rng.choice(["text", "before", "after"]), rng.choice([1, 4, 1000]), rng.randint(0, 4)
        found = store.search(" ".join(terms), k, source=source, sort=sort, context=width, punctuation=marks)

        matches = scan.matches([each for each in records if source in (None, each.source)], terms, marks)
        counts = scan.total((record.source, record.weight) for record, _ in matches)
        assert found["sources"] == {name: counts[name] for name in ([source] if source else names)}, terms
        assert found["count"] == counts.total()

        stars = [at for at, term in enumerate(terms) if "*" in term]
        fills = scan.total(
            (tuple(each.words[at + star] for star in stars), each.weight) for each, at in matches
        )
        best = sorted(fills.items(), key=lambda each: (-each[1], each[0]))[:k] if stars else []
        assert [(tuple(each["words"]), each["count"]) for each in found["fills"]] == best

        lines = []
        for record, at in matches:
            first, stop = max(0, at - 1), at - 1 + len(terms)
            before, after = record.forms[:first][::-1][:width], record.forms[stop:][:width]
            key = [form.lower() for form in {"text": (), "before": before, "after": after}[sort]]
            parts = (before[::-1], record.forms[first:stop], after)
            lines.append((key, [*(squeezed(*part) for part in parts), record.source, record.weight]))
        assert [
            [*(squeezed(line[part]) for part in ("before", "match", "after")), line["source"], line["count"]]
            for line in found["lines"]
        ] == [line for _, line in sorted(lines, key=lambda each: each[0])[:k]], (terms, sort)


def test_search_equals_the_tables(case):
    store, _ = case
    for n in range(1, ORDER + 1):
        rows = store.sql(f"SELECT context || ' ' || next_word, count FROM ngrams_{n}").all()
        assert [store.search(phrase, 0)["count"] for phrase, _ in rows] == [count for _, count in rows]


@pytest.mark.parametrize("n", [1, 2, 3, 5])
def test_top(case, n):
    store, records = case
    for source in (None, "three"):
        own = [each for each in records if source in (None, each.source)]
        for options in ({}, {"punctuation": True}, {"markers": True}):
            found, counts = store.top(n, 100_000, source=source, **options), scan.ngrams(own, n, **options)
            assert {row["ngram"]: row["count"] for row in found["rows"]} == counts
            assert [row["count"] for row in found["rows"]] == sorted(counts.values(), reverse=True)
            assert found["words"] == scan.ngrams(own, 1).total()
            assert found["rows"][0]["per_million"] == pytest.approx(
                1e6 * max(counts.values()) / found["words"]
            )
            assert store.top(n, 3, source=source, **options)["rows"] == found["rows"][:3]


@pytest.mark.parametrize("n", [1, 2])
@pytest.mark.parametrize("source", [None, "one"])
def test_keyness(case, n, source):
    store, records = case
    ours = [each for each in records if each.source != "three" and source in (None, each.source)]
    theirs = [each for each in records if each.source == "three"]
    (a, b), sizes = ([scan.ngrams(side, size) for side in (ours, theirs)] for size in (n, 1))
    sizes = [each.total() for each in sizes]
    rows = store.top(n, 1000, source=source, against="three")["rows"]
    assert {row["ngram"] for row in rows} == {*a, *b} > set(a)
    assert rows == sorted(rows, key=lambda row: -row["log_likelihood"])
    for row in rows:
        counts = a[row["ngram"]], b[row["ngram"]]
        assert (row["count"], row["against_count"]) == counts
        assert row["log_likelihood"] == pytest.approx(scan.log_likelihood(*counts, *sizes), abs=1e-6)
        assert row["overused"] == (counts[0] / sizes[0] >= counts[1] / sizes[1])


@pytest.mark.parametrize(("word", "window"), [("zoo", 1), ("and", 2), ("onlythree", 5)])
def test_collocates(case, word, window):
    store, records = case
    near, totals = scan.near(records, word, window), scan.ngrams(records, 1)
    size, rest = near.total(), totals.total() - totals[word] - near.total()
    expected = {
        other: (count, totals[other], pytest.approx(scan.log_likelihood(count, far, size, rest), abs=1e-6))
        for other, count in near.items()
        if count / size >= (far := totals[other] - count) / rest
    }
    rows = store.top(near=word, window=window)["rows"]
    assert rows
    assert {row["ngram"]: (row["count"], row["total"], row["log_likelihood"]) for row in rows} == expected


def test_overlap(case):
    (store, records), rng = case, random.Random(2)
    asked = [each.forms for each in some_records(rng, "", 25, ["new", "onlytwo"])]
    asked += [rng.choice(records).forms + rng.choice(records).forms for _ in range(15)] + [("new",)]
    found = store.overlap(texts=[" ".join(forms) for forms in asked], min_run=6)
    expected = [scan.longest_run(records, [form.lower() for form in forms]) for forms in asked]
    assert [(each["longest"], each["start"], each["source"]) for each in found["records"]] == expected
    for each, forms in zip(found["records"], asked, strict=True):
        assert squeezed(each["match"]) == squeezed(*forms[each["start"] :][: each["longest"]])
    assert found["summary"]["overlapping"] == sum(length >= 6 for length, _, _ in expected)
    assert found["summary"]["tokens"] == sum(map(len, asked))


def test_whole_entries(case):
    (store, records), rng = case, random.Random(3)
    entries = scan.entries(records, "")
    prefixes = sorted({entry[:size] for entry, _ in entries for size in range(len(entry) + 1)})
    mistyped = [rng.choice(sorted(scan.typos(each, "abz"))) for each in prefixes * 3 if len(each) > 3]
    for typed in [*prefixes, *(each for each in mistyped if each == " ".join(each.split())), "q", "never"]:
        if "," in typed:
            continue
        expected = scan.entries(records, typed)
        if not expected and len(typed) > 3:
            near = tuple(scan.typos(typed, {letter for entry, _ in entries for letter in entry}))
            expected = [(entry, count) for entry, count in entries if entry.startswith(near)]
        found = store.complete(typed, 4, whole=True)
        assert [(squeezed(each.word.lower()), each.count) for each in found] == [
            (squeezed(entry), count) for entry, count in expected[:4]
        ], typed


@given(st.lists(st.sampled_from([0, 1, 1, 2, 300, 70_000, 10**8]), min_size=1, max_size=5).filter(any))
def test_codes_sort_as_their_words_do_and_none_starts_another(counts):
    codes, lengths = sorting.alphabetic_code(np.cumsum([0, *counts]))
    spelt = [codes[at : at + 1].tobytes()[: lengths[at]] for at, count in enumerate(counts) if count]
    assert all(spelt) and spelt == sorted(spelt)
    assert not any(other.startswith(one) for at, one in enumerate(spelt) for other in spelt[at + 1 :])


@pytest.mark.parametrize("vocabulary", [1, 3, 70_000])
def test_suffixes_are_sorted(tmp_path, vocabulary):
    rng = np.random.default_rng(0)
    words = np.append(rng.permutation(vocabulary), rng.zipf(1.3, 1500) % vocabulary).astype(np.int32)
    words.tofile(tmp_path / "text")
    suffixes, _ = sorting.suffix_array(tmp_path / "text", 0, len(words), np.arange(vocabulary))
    spelt = words.astype(">u4").tobytes()
    assert suffixes.tolist() == sorted(range(len(words)), key=lambda at: spelt[4 * at : 4 * (at + 1501)])
