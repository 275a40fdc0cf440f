"""Capitals in context, the corpus's abbreviations, Turkish capitals, and marks inside words."""

import random
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import duckdb
import pytest

import ngramdb
from ngramdb import NgramdbError
from ngramdb.index.file import IndexFile
from ngramdb.ingest import capitals
from ngramdb.jobs.budget import Budget

STATES = """We live in the United States now.
We like some states, and some states like us, as many states do.
They saw the White House today.
I own a white house, a white house, a white cat and a red house.
"""
GERMAN = "Heute ist das Essen gut.\nHeute wollen wir essen gehen.\nMorgen werden wir essen gehen.\n"
TURKISH = "Bugün iyi bir gün.\nBu ılık su çok iyi.\nÇok ılık bir akşam.\nIrmak akıyor.\nİnce bir dal.\n"
WALL = "The wall is 5 ft. tall here.\n" * 5


def best(store, text):
    return store.complete(text, 1)[0].word


def abbreviations(store):
    return set(store.sql("SELECT form FROM ngramdb_abbreviations").scalars())


def test_a_word_takes_the_capitals_that_it_has_after_the_form_before_it(build):
    store = build(STATES + GERMAN)
    expected = {
        "in the United ": "States",
        "like some ": "states",
        "the White ": "House",
        "a white ": "house",
        "the White ho": "House",
        "ist das ": "Essen",
        "wollen wir ": "essen",
        "SAW THE WHITE ": "HOUSE",
    }
    assert {text: best(store, text) for text in expected} == expected


def test_generated_text_has_the_same_forms(build):
    store = build(STATES)
    for prompt in ("They", "They saw the White"):
        assert store.generate(prompt, temperature=0) == "They saw the White House today."


def test_the_table_agrees_with_a_plain_count(build, monkeypatch):
    monkeypatch.setattr(Budget, "part_size", lambda *_: 2000)
    draw = random.Random(0)
    words = [a + b for a in "bcdfg" for b in "aeiouy"]
    cases = [str.lower] * 4 + [str.title] * 2 + [str.upper]
    lines = [[draw.choice(cases)(draw.choice(words)) for _ in range(9)] for _ in range(2000)]
    store = build("\n".join(map(" ".join, lines)))
    inside, after = Counter(form for line in lines for form in line[1:]), defaultdict(Counter)
    for before, form in (pair for line in lines for pair in pairwise(line)):
        after[before, form.lower()][form] += 1

    def score(before, form):
        word = form.lower()
        uses = inside[word] + inside[word.title()] + inside[word.upper()]
        return 100 * after[before, word][form] - capitals._PRIOR * (
            100 * (inside[word] - inside[form]) // uses
        )

    rows = store.sql("SELECT context_form, next_word, form FROM ngramdb_forms_after").all()
    found = {(before, word): form for before, word, form in rows}
    assert len(found) == len(rows) > 100
    for before, word in list(after):
        most = max(score(before, form) for form in (word, word.title(), word.upper()))
        assert score(before, found.get((before, word), word)) == most


def test_a_rebuilt_index_has_the_same_capitals(build):
    store = build(STATES + GERMAN + TURKISH + WALL)

    def body():
        footer = IndexFile(store.files.index).footer
        return store.files.index.read_bytes()[: footer["body"]], footer["digest"], footer["dotless_i"]

    ingested = body()
    store.files.index.unlink()
    assert best(ngramdb.open(), "the White ") == "House"
    assert body() == ingested


@pytest.mark.parametrize(
    ("statement", "text", "word"),
    [
        ("DELETE FROM ngramdb_forms_after", "the White ", "house"),
        ("INSERT INTO ngramdb_forms_after VALUES ('a', 'no', 'a', 'No'), ('red', 'house', 'red', 'HOUSE')",
         "a red ", "HOUSE"),
        ("DELETE FROM ngramdb_abbreviations", "It is 6 ft. ta", "Tall"),
    ],
)  # fmt: skip
def test_edits_to_the_tables_are_followed_and_guarded(build, statement, text, word):
    store = build(STATES + WALL)
    with duckdb.connect(store.path) as client:
        client.execute(statement)
    assert best(ngramdb.open(), text) == word
    with pytest.raises(NgramdbError, match="--discard-edits"):
        store.ingest("text.txt")


def test_a_shared_copy_names_no_pruned_or_private_word(build):
    rare = "We met Zebulon House and Qx. there, Qx. here, Qx. too.\n"
    store = build((STATES + WALL + "Write to jo@x.org House now.\n") * 4 + rare)
    named = "SELECT context FROM ngramdb_forms_after UNION SELECT word FROM ngramdb_abbreviations"
    hidden = {"zebulon", "qx", "jo@x.org"}
    assert hidden < set(store.sql(named).scalars())
    store.export("copy.duckdb", min_count=4)
    copy = ngramdb.open("copy.duckdb")
    assert not hidden & set(copy.sql(named).scalars())
    assert (best(copy, "the White "), best(copy, "It is 6 ft. ta")) == ("House", "tall")
    pruned = build(Path("text.txt").read_text(), min_count=4)
    assert hidden & set(pruned.sql(named).scalars()) == {"jo@x.org"}


def test_the_corpus_shows_which_full_stops_end_no_sentence(build):
    german = (
        "Wir essen z. B. rote Äpfel.\nEs sind ca. 30 Leute da. Alle warten.\nEs dauert ca. eine Stunde.\n"
    )
    store = build(WALL + german * 4)
    assert abbreviations(store) == {"ft", "z", "B", "ca"}
    expected = {
        "It is 6 ft. ta": "tall",
        "Es ist ca. ei": "eine",
        "z. B. ro": "rote",
        "It is here. ta": "Tall",
    }
    assert {text: best(store, text) for text in expected} == expected
    for prompt in ("The", "The wall is 5 ft."):
        assert store.generate(prompt, temperature=0) == "The wall is 5 ft. tall here."


@pytest.mark.parametrize(
    "text",
    [
        "we like tea. they like rum.\n" * 9,
        "We like tea. I like rum.\nWe saw Rome. Paris was next, and we like Paris.\n" * 9,
        "We like tea. it is hot\n" * 4 + "".join(f"So it was {n}00. we left\n" for n in range(30)),
        "We like tea. it is hot\n" * 3 + "We like tea. It is hot\n" * 3,
    ],
    ids=["no capitals", "names and I", "no capitals after stops", "both ways"],
)
def test_careless_or_repeated_text_makes_no_abbreviation(build, text):
    assert abbreviations(build(text)) == set()


def test_turkish_capitals_keep_their_dots(build):
    store = build(TURKISH)
    expected = {
        "Evet. iy": "İyi",
        "Evet. ıl": "Ilık",
        "Evet. irm": "Irmak",
        "çok inc": "ince",
        "ÇOK ILIK ": "BİR",
        "BUGÜN ": "İYİ",
    }
    assert {text: best(store, text) for text in expected} == expected
    assert build("iyi ılık su.").generate("", temperature=0) == "İyi ılık su."


def test_a_turkish_name_does_not_make_a_corpus_turkish(build):
    assert best(build("it is in this city, and it is in Aydın, is it"), "Yes. it") == "It"


def test_a_word_with_a_mark_inside_is_offered_whole(build):
    store = build("Ell és molt intel·ligent.\nאני גר בארה״ב היום\nԴու ինչո՞ւ եկար")
    expected = {
        "molt inte": "intel·ligent",
        "molt intel·": "intel·ligent",
        "אני גר באר": "בארה״ב",
        "Դու ին": "ինչո՞ւ",
    }
    assert {text: best(store, text) for text in expected} == expected
