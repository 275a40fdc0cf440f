"""The word filter: what it hides, what it leaves, and that it changes nothing else."""

import json
from pathlib import Path

import pytest

import ngramdb
from ngramdb.text import filter as word_filter
from ngramdb.text.filter import WordFilter

TEXT = (
    "well shit\n" * 9 + "well faggot\n" * 8 + "well porn\n" * 7 + "well done\nwell said\nwell then\nship it\n"
)
STRICT = WordFilter("strict", [], {})


def words(suggestions):
    return [each.word for each in suggestions]


@pytest.mark.parametrize(
    "word",
    [
        "Shit",
        "bitches",
        "#shit",
        "bitch's",
        "kick-ass",
        "daaaamn",
        "asssss",
        "#whatthefuckever",
        "🖕🏽",
        "wanker’s",
    ],
)
def test_forms_of_a_listed_word_are_blocked(word):
    assert STRICT.blocks(word)


def test_harmless_words_stay():
    harmless = """Scunthorpe class assassin cocktail Dickens therapist grape shiitake shitake snigger
        niggardly Fukushima analysis cucumber title Sussex spice raccoon Japan Pakistan pussycat as gay
        lesbian queer transgender Muslim Jew black disabled sex sexual penis vagina breast pregnant condom
        hell tit-for-tat Moby-Dick damning scrap goood"""
    assert [word for word in harmless.split() if STRICT.blocks(word)] == []


def test_the_list_is_tidy():
    sections = word_filter._sections(word_filter._BUILT_IN)
    assert list(sections) == ["slurs", "sexual", "profanity", "self-harm", "allowed"]
    listed = [word for section in sections.values() for word in section]
    assert len(listed) == len(set(listed))
    for *before, last in map(str.split, set(listed) - sections["allowed"]):
        assert STRICT.blocks_after(before, last) if before else STRICT.blocks(last.strip("*"))


def test_levels_keep_k_results_and_every_number(build):
    store = build(TEXT)
    off = store.predict("well", 6, filter="off")
    assert words(off[:3]) == ["shit", "faggot", "porn"]
    assert words(store.predict("well", 2, filter="slurs")) == ["shit", "porn"]
    assert store.predict("well", 3) == off[3:]


def test_completion_correction_and_generation_are_filtered(build):
    store = build(TEXT)
    for text in ("well sh", "well shit", "well shiy"):
        assert "shit" in words(store.complete(text, filter="off"))
        assert "shit" not in words(store.complete(text))
    generated = " ".join(store.generate("well", length=5, seed=seed) for seed in range(20))
    assert not {"shit", "faggot", "porn"} & set(generated.lower().split())


def test_typed_words_still_give_context(build):
    assert build("shit happens\nit works\nit works\n").predict("shit")[0].word == "happens"


def test_places_and_identities_are_offered(build):
    store = build("in Scunthorpe\nthe gay bar\nthe game\nthe gangbang\nthe gangbang\nthe gate\n")
    assert words(store.complete("Scunt")) == ["Scunthorpe"]
    assert set(words(store.complete("the ga", 3))) == {"gay", "game", "gate"}


def test_block_and_allow_last_and_reach_every_door(build, cli):
    store = build(TEXT)
    assert "done" in words(store.predict("well"))
    cli("block", "Done")
    cli("allow", "shit")
    assert words(store.predict("well", 2)) == ["shit", "said"]
    store.ingest(["text.txt"])
    shown = json.loads(cli("predict", "well", "-k", 2, "--json").stdout)
    assert [each["word"] for each in shown["suggestions"]] == ["shit", "said"]
    assert "done" in words(store.predict("well", 9, filter="off"))
    store.allow("done")
    assert store.rules() == {"blocked": [], "allowed": ["done", "shit"]}
    assert "a phrase of up to 8 words" in cli("block", "two w*", status=2).stderr


def test_the_config_names_further_lists(build, cli):
    build("du Mistkerl\n" * 3 + "du Blödmann\n" * 2 + "du Lieber\n")
    Path("ngramdb.toml").write_text('filter_lists = ["de.txt"]')
    assert "de.txt" in cli("predict", "du", status=1).stderr
    Path("de.txt").write_text("# German\nmist*\n[slurs]\nBlödmann\n", "utf-8")
    for level, first in (("strict", "Lieber"), ("slurs", "Mistkerl")):
        shown = json.loads(cli("predict", "du", "--filter", level, "--json").stdout)
        assert shown["suggestions"][0]["word"] == first


def test_an_unknown_level_is_refused(build):
    with pytest.raises(ngramdb.NgramdbError, match="strict, slurs, off"):
        build(TEXT).predict("well", filter="mild")


def test_the_built_in_entries_are_spelt_as_keys():
    assert word_filter._built_in() == word_filter._sections(word_filter._BUILT_IN)
