"""Corrections, misspellings in the corpus, other languages, phrases, and staying silent."""

import json
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngramdb
from ngramdb.text.plain import could_be, plain

ENGLISH = (
    "see you tomorrow\n" * 60
    + "see you tommorow\nsee you tomorow\nuntil tommorrow\n"
    + "it is necessary\ni am embarrassed\nthanks for coming\nsee you later\ngood morning\n" * 20
    + "my iphone case\nthe phone rang\nwe were laughing all night\nbad news\nthe mourning dove\n" * 10
    + "a goad is a stick\n"
)


def words(suggestions):
    return [each.word for each in suggestions]


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    path = tmp_path_factory.mktemp("english") / "text.txt"
    path.write_text(ENGLISH)
    store = ngramdb.Store(path.with_suffix(".duckdb"))
    store.ingest(path)
    return store


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("see you tommorow", "tomorrow"),
        ("see you tommo", "tomorrow"),
        ("it is neccesary", "necessary"),
        ("it is nesasery", "necessary"),
        ("it is necce", "necessary"),
        ("i am embarased", "embarrassed"),
        ("the fone", "phone"),
        ("we were lafing", "laughing"),
        ("laughing all nite", "night"),
        ("so thanksfor", "thanks for"),
        ("Thanksfor", "Thanks for"),
        ("see younlater", "you later"),
        ("see youlat", "you later"),
        ("goid mornimg", "morning"),
    ],
)
def test_the_meant_word_comes_first(english, text, word):
    first = english.complete(text)[0]
    assert (first.word, first.kind, first.replaces) == (word, "correction", text.split()[-1])


@pytest.mark.parametrize(
    ("typo", "meant"), [("my iphnoe ", "my iphone "), ("goid ", "good "), ("Goid ", "Good ")]
)
def test_a_typo_does_not_spoil_the_context(english, typo, meant):
    assert english.complete(typo) == english.predict(typo) == english.predict(meant)
    assert english.predict(typo, filter="off") != english.predict(meant, filter="off")


def test_the_corpus_misspellings_rank_below_the_word(english):
    assert words(english.predict("until", 1, filter="off")) == ["tommorrow"]
    for text in ("until ", "until tom", "until tomm"):
        offered = words(english.complete(text, 50))
        assert offered.index("tomorrow") < offered.index("tommorrow")
    assert "tommorrow" not in words(english.complete("until tomorrrow", 50))


def test_a_word_typed_right_is_still_offered(english):
    assert "goad" in words(english.complete("it is goad", 2))
    assert "tommorow" in words(english.complete("see you tommorow", 2))


def test_a_misspelling_that_was_learned_once_ranks_below_the_word(build):
    store = build("because\n" * 50)
    store.learn("it is becuase of rain")
    for text in ("i left bec", "it is "):
        offered = words(store.complete(text, 9))
        assert offered.index("because") < offered.index("becuase")
    store.learn("it is becuase\nit is becuase")
    assert words(store.predict("it is", 1)) == ["becuase"]


def test_a_learned_word_is_a_correction_too(build):
    store = build("we went home")
    store.learn("Okonkwo went to the quayside")
    assert words(store.complete("the quaysdie", 1)) == ["quayside"]
    assert words(store.complete("we met oko", 1)) == ["Okonkwo"]
    assert store.complete("the quaysdie", personal=False) == []


@pytest.mark.parametrize("alphabet", ["abdegiklmnoprstu", "абвгдежзиклмнопр", "αβγδεζηθικλμνξοπ"])
def test_any_two_edits_late_in_a_word_are_mended_in_any_alphabet(build, alphabet):
    draw = random.Random(0)
    vocabulary = ["".join(draw.choices(alphabet, k=9)) for _ in range(60)]
    store = build(" ".join(vocabulary))
    for word in vocabulary:
        typed = word
        for at in (draw.randint(5, 7), draw.randint(0, 2)):
            before, here, after, other = typed[:at], typed[at], typed[at + 1 :], draw.choice(alphabet)
            typed = before + draw.choice(
                [after, other + after, other + here + after, after[0] + here + after[1:]]
            )
        assert words(store.complete(f"x {typed}", 1)) == [word], typed


@pytest.mark.parametrize(
    ("corpus", "text", "word"),
    [
        ("The cat is friendly.\nIt is a dog-friendly inn.", "a cat-frie", "cat-friendly"),
        ("Elle mange une orange.\nIl voit l'homme.", "Il mange l'ora", "l'orange"),
        ("Il aime l'Europe.", "L'eu", "L'Europe"),
        ("bugün iyi bir gün", "İy", "İyi"),
        ("bu ışık güzel", "bu Iş", "Işık"),
        ("bu ışık güzel", "bu isi", "ışık"),
        ("ο κόσμος είναι μεγάλος", "ο ΚΟΣ", "ΚΟΣΜΟΣ"),
        ("ο κόσμος είναι μεγάλος", "ο κοσ", "κόσμος"),
        ("tôi đi trên đường này", "trên duong", "đường"),
        ("tôi đi trên đường này", "trên đươ", "đường"),
        ("die Straße ist lang", "die Strass", "Straße"),
        ("jadę do Łodzi", "do Lod", "Łodzi"),
        ("une belle œuvre", "belle oeu", "œuvre"),
        ("vi bor på øya", "på oy", "øya"),
        ("نحب الْمَدْرَسَة كثيرا", "نحب المدر", "الْمَدْرَسَة"),
        ("من می\u200cخواهم بروم", "من میخو", "می\u200cخواهم"),
        ("אני אומר שָׁלוֹם לך", "אומר שלו", "שָׁלוֹם"),
        ("나는 학교에 갑니다", "나는 하", "학교에"),
        ("나는 학교에 갑니다", "나는 ㅎ", "학교에"),
        ("나는 하고 싶다", "나는 학", "하고"),
        ("나는 과일 먹어", "나는 고", "과일"),
        ("コーヒーを飲む", "コー", "コーヒー"),
    ],
)
def test_words_as_people_type_them(build, corpus, text, word):
    first = build(corpus).complete(text)[0]
    assert (first.word, first.kind, first.replaces) == (word, "word", text.split()[-1])


def test_an_english_apostrophe_makes_no_compound(build):
    assert "John'sat" not in words(build("John's cat sat").complete("John's", 9))


@settings(max_examples=200)
@given(st.text("aeéßđı'ςσή학과ㅎمَ\u200c", max_size=6), st.integers(0, 6))
def test_a_word_could_be_any_of_its_beginnings_typed_plainly_or_not(word, length):
    assert could_be(word, word[:length])
    assert could_be(word, plain(word[:length]))
    assert plain(word).startswith(plain(word[:length]))


def test_a_mark_that_was_typed_must_be_in_the_word(build):
    store = build("a résumé can resume")
    assert [each.word for each in store.complete("a rés") if each.kind == "word"] == ["résumé"]


def test_all_capitals_follow_all_capitals(build):
    store = build("thank you for it\nthe NASA TV show")
    assert words(store.predict("THANK YOU", 1)) == ["FOR"]
    assert words(store.complete("THANK YOU f", 1)) == ["for"]
    assert words(store.predict("the NASA TV", 1)) == ["show"]


def test_without_capitals_words_have_their_usual_form(build, cli):
    store = build("cheap flights to London")
    assert words(store.predict("", 1, capitals=False) + store.complete("TO LO", 1, capitals=False)) == [
        "cheap",
        "London",
    ]
    assert '"cheap"' in cli("complete", "Ch", "--no-capitals", "--json").stdout


def test_the_phrase_is_the_one_that_saves_most_keys(build):
    store = build("thank you for the follow\n" * 6 + "thank you for it\n" * 7 + "thank you for coming\n" * 2)
    *_, phrase = store.complete("thank you for", 3, phrases=True)
    assert (phrase.word, phrase.kind, phrase.replaces) == ("for the follow", "phrase", "for")
    assert words(store.complete("thank you for ", 2, phrases=True)) == ["it", "the", "the follow"]


def test_a_phrase_in_a_script_without_spaces_has_none(build):
    assert words(build("我去北京大学\n" * 2).complete("我去", 1, phrases=True)) == ["北", "北京大学"]


def test_below_the_least_score_there_is_silence(build, cli):
    store = build("we like tea\n" * 9 + "we like rain\n")
    assert words(store.predict("we like", min_score=0.5)) == ["tea"]
    assert store.complete("zebra r", min_score=0.5) == []
    assert json.loads(cli("predict", "zebra", "--min-score", 0.9, "--json").stdout)["suggestions"] == []
    with pytest.raises(ngramdb.UsageError, match="min-score"):
        store.predict("we", min_score=2)


def test_a_blocked_phrase_is_never_finished(build):
    store = build("we hate mondays\n" * 3 + "we like mondays\n" * 3 + "we hate rain\n")
    store.block("Hate  mondays")
    assert "mondays" not in words(store.predict("we hate") + store.complete("we hate mondasy"))
    assert "hate mondays" not in " ".join(
        words(store.complete("we ha", phrases=True) + store.complete("we hatemondays"))
    )
    assert "hate mondays" not in " ".join(store.generate(count=50, seed=1))
    assert words(store.predict("we like", 1)) == ["mondays"]
    store.allow("hate mondays")
    assert words(store.predict("we hate", 1)) == ["mondays"]


def test_strict_leads_nobody_into_self_harm(build):
    store = build("i want to kill myself\n" * 3 + "i want to kill time\ni did it myself\n")
    assert words(store.predict("i want to kill", 1, filter="slurs")) == ["myself"]
    assert "myself" not in words(store.predict("i want to kill", 20) + store.complete("i want to kill mys"))
    assert words(store.predict("i did it", 1)) == ["myself"]


def test_a_dictionary_limits_what_is_offered(build, cli):
    build("we luv tea\n" * 3 + "we love tea\nwe like Tea-time")
    Path("ngramdb.toml").write_text('dictionary = ["words.txt"]')
    assert "words.txt" in cli("predict", "we", status=1).stderr
    Path("words.txt").write_text("\ufeffLove/SG\r\ntea 120\r\n\r\n")
    store = ngramdb.open()
    assert words(store.predict("we", filter="off")) == ["love", "tea"]
    assert words(store.complete("we luv") + store.complete("we love-te")) == ["love"]
