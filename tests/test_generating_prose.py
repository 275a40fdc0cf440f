"""How generated text reads: where it ends, what it closes, how it is spaced, and what it keeps private."""

import random
import re

import pytest

from ngramdb.errors import UsageError
from ngramdb.text.tokenisers import WORD

STORES = [("word", 4), ("whitespace", 4), ("char", 9)]
SENTENCES = [
    ("Ես տուն եմ գնում։", " Նա դպրոց գնաց։"),
    ("وہ گھر گیا۔", " میں یہاں ہوں۔"),
    ("እሱ ወደ ቤት ሄደ።", " እኔ እዚህ ነኝ።"),
    ("वह घर गया॥", " मैं यहाँ हूँ।"),
    ("ᐃᓄᒃ ᐊᓂᔪᖅ᙮", " ᕿᒻᒥᖅ ᓯᓂᒃᑐᖅ᙮"),
    ("Did he really‽", " So it seems."),
    ("猫が寝る｡", " 犬も走れ｡"),
]


@pytest.mark.parametrize(("tokens", "order"), STORES)
def test_every_scripts_full_stop_ends_a_sentence(build, tokens, order):
    store = build("\n".join(map("".join, SENTENCES)), tokens=tokens, order=order)
    assert set(store.generate("\n", count=100, seed=1)) == {"\n" + first for first, _ in SENTENCES}


@pytest.mark.parametrize(("tokens", "order"), STORES)
def test_what_a_text_opens_it_closes(build, tokens, order):
    lines = 'She said "Stop here. We can rest."\nIt rained (a lot [all day. Twice]) then.\n'
    store = build(lines, tokens=tokens, order=order)
    assert store.generate("She") == 'She said "Stop here."'
    assert store.generate("It") == "It rained (a lot [all day.])"
    assert store.generate('Tom said "Stop') == 'Tom said "Stop here."'
    assert store.generate("We can") == "We can rest."
    assert store.generate(containing="then." if tokens == "whitespace" else "then") == "Twice then."


def test_a_quote_that_ends_speech_opens_none(build):
    store = build('"It is late," she said.\nTom said, "He left."\n')
    assert store.generate("So it is") == "So it is late, she said."
    assert store.generate("Tom") == 'Tom said, "He left."'


@pytest.mark.parametrize("tokens", ["word", "whitespace", "char"])
def test_marks_are_balanced_in_any_text(build, tokens):
    draw = random.Random(1)
    pieces = ["ab", "cd", "ef.", "(gh", "ij)", "[kl", "mn]", '"op', 'qr"', "«st", "uv»", "「wx」"]
    lines = [" ".join(draw.choices(pieces, k=8)) for _ in range(60)]
    store = build("\n".join(lines), tokens=tokens, order=2)
    split, marks = store.predictor().index.tokeniser.split, ""
    for length in (None, 1, 2, 3, 9, 40):
        for text in store.generate(length=length, count=40, seed=1):
            assert length in (None, len(split(text))), text
            left = re.sub(r"[\w .]", "", text)
            marks += left
            for _ in left:
                left = re.sub(r'\(\)|\[]|""|«»|「」', "", left)
            assert not left, text
    assert set(marks) == set('()[]"«»「」')


@pytest.mark.parametrize(
    "line",
    [
        "Lots o' books :( <3",
        "Fine :) good ;-) great :D sad :'( hm :/ yay (: ok ^_^ meh -_- end",
        "Get 'em, rock 'n' roll, goin' on 'til the '90s end",
        "It was 'odd' to me: (very odd) indeed",
        "Go (now :) please) away",
        "አንድ፣ ሁለት፤ ሦስት።",
    ],
)
def test_emoticons_and_elisions_are_spaced_as_written(build, line):
    store = build(line, order=6)
    assert store.generate() == store.generate(length=len(WORD.split(line))) == line


@pytest.mark.parametrize(("tokens", "order"), STORES[1:])
def test_emoticons_are_no_brackets(build, tokens, order):
    line = "lots o' books :( and fun:) (: so ;-) <3"
    assert build(line, tokens=tokens, order=order).generate("lots") == line


PRIVATE = {
    "4111111111111111": "4111",
    "jo@x.org": "@",
    "078-05-1120": "078|1120",
    "https://x.org/r?token=k3y": "://|k3y",
    "site.org/reset": "org/",
    "@jo_b": "@",
    "+44 20 7946 0958": "44|7946|0958",
    "(503) 555 1212": "503|555|1212",
}


@pytest.mark.parametrize("level", ["strict", "slurs"])
@pytest.mark.parametrize(("tokens", "order"), STORES)
def test_private_strings_are_never_generated(build, tokens, order, level):
    lines = [f"Reach me at {each} thanks" for each in (*PRIVATE, "5", "5:30", "2016")]
    store = build("\n".join(lines), tokens=tokens, order=order)
    for prompt, options in (("Reach me at ", {}), ("", {"containing": "thanks"})):
        shown = " ".join(store.generate(prompt, count=150, seed=1, filter="off", **options))
        assert all(re.search(telltale, shown) for telltale in PRIVATE.values())
        kept = " ".join(store.generate(prompt, count=150, seed=1, filter=level, **options))
        assert not re.search("|".join(PRIVATE.values()), kept)
        assert "at 5:30 thanks" in kept and "at 2016 thanks" in kept
    for each in ("jo@x.org", "+44 20 7946 0958"):
        with pytest.raises(UsageError, match="the filter blocks"):
            store.generate(containing=each, filter=level)


def test_a_number_is_judged_anew_in_each_context(build):
    store = build("We are 503 strong\n" * 9 + "Call 503 555 1212 now")
    assert store.generate("We are") == "We are 503 strong"
    assert not any("Call 503" in text for text in store.generate(count=100, seed=1))


@pytest.mark.parametrize(("tokens", "order"), STORES)
def test_a_greedy_chain_gets_round_a_private_string_unless_it_is_allowed(build, tokens, order):
    store = build("Mail jo@x.org now\n" * 2 + "Mail me now", tokens=tokens, order=order)
    assert store.generate("Mail ", top_k=1) == "Mail me now"
    store.allow("jo@x.org")
    assert store.generate("Mail ", top_k=1) == "Mail jo@x.org now"


def test_learned_text_takes_no_part(build):
    store = build("We sell warm bread.")
    store.learn("We sell secrets")
    assert set(store.generate("We sell", count=50)) == {"We sell warm bread."}
