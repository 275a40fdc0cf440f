"""What a pick replaces, and where spaces go. `|` is the caret."""

from functools import cache

import pytest

import ngramdb
from ngramdb.text.editing import Caret, edits
from tests.serving import make_store

TEXT = (
    "we the people of our family and nation receive it\n" * 3
    + "and Congress\ni don't know\nwe go home\n我们喜欢茶\n"
)


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    return cache(
        lambda tokens: ngramdb.Store(make_store(tmp_path_factory.mktemp(tokens), TEXT, tokens=tokens))
    )


def edit_for(store, text, word, **how):
    caret = Caret(*text.split("|"), **how)
    found = edits(caret, lambda each: store.complete(each, 30), 30, store.predictor().index.tokeniser)
    return caret, next(edit for each, edit in found if each.word.lower() == word)


def pick(store, text, word, **how):
    caret, edit = edit_for(store, text, word, **how)
    assert caret.before.endswith(edit.before)
    assert caret.after.startswith(edit.after)
    before, after = caret.before.removesuffix(edit.before), caret.after.removeprefix(edit.after)
    return f"{before}{edit.insert}{edit.space}|{after}"


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("the peo|", "people", "the people |"),
        ("our famly|-owned", "family", "our family|-owned"),
        ("and natoin|'s", "nation", "and nation|'s"),
        ('"the peple|" and', "people", '"the people|" and'),
        ("and Congres|/Senate", "congress", "and Congress|/Senate"),
        ("the peo|\nof", "people", "the people|\nof"),
        ("nation rec|ieve it", "receive", "nation receive| it"),
        ("we g|xyzzy home", "go", "we go| home"),
        ("the peo|ple茶", "people", "the people|茶"),
        ("i do|n't know", "don't", "i don't| know"),
        ("i do|n’t know", "don't", "i don’t| know"),
        ("it’s so, i don|", "don't", "it’s so, i don’t |"),
        ("we |home", "go", "we go |home"),
        ('we |"home"', "go", 'we go |"home"'),
        ("we,|", "go", "we, go |"),
        ('"we."|', "go", '"we." Go |'),
        ('we ("|', "go", 'we ("go |'),
        ("we—|", "go", "we—go |"),
        ("we $|", "go", "we $go |"),
        ("we/|", "go", "we/go |"),
        ("我们喜|", "欢", "我们喜欢|"),
        ("我们，|", "go", "我们，go |"),
    ],
)
def test_a_pick_changes_only_its_word(stores, text, word, expected):
    assert pick(stores("word"), text, word) == expected


def test_a_word_typed_in_front_of_another_leaves_that_whole(stores):
    assert pick(stores("word"), "we g|home", "go", typed=1) == "we go |home"
    assert pick(stores("word"), "the peo|pel", "people", typed=1) == "the people |"


def test_a_picked_word_is_finished(stores):
    assert pick(stores("word"), "the people|\n", "of", picked=True) == "the people of|\n"


def test_the_next_key_settles_the_space(stores):
    def spaced(text, word, keys):
        edit = edit_for(stores("word"), text, word)[1]
        return "".join(key for key in keys if edit.space_before(key))

    assert spaced("the peo|", "people", "a1(\"“$.,)'-/ \n”") == 'a1("“$'
    assert spaced('"so" "the peo|', "people", 'a"') == "a"
    assert spaced('"so" the peo|', "people", 'a"') == 'a"'
    assert spaced("我们喜|", "欢", "a茶") == ""


def test_other_tokenisers(stores):
    assert pick(stores("char"), "peo|le", "p") == "peop|le"
    assert pick(stores("whitespace"), "i do|n'x know", "don't") == "i don't| know"
