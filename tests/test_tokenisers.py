import subprocess
import sys
import unicodedata

import pyarrow as pa
import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from ngramdb.ingest import tokenise
from ngramdb.kernel.reader import Reader
from ngramdb.text import markers, prose
from ngramdb.text.tokenisers import LETTER_MARKS, MAX_TOKEN, MID_LETTER, TOKENISERS, WORD

# The rule's number in docs/tokenisers.md, some text, and its words.
CASES = [
    (1, "one\x1atwo good\x00day\u00a0now\u200bthen", "one two good day now then"),
    (2, "won’t WON'T cafe\u0301 soft\u00adly “so…”", "won't won't café softly \" so ... \""),
    (3, "Кошка спит. Пёс лает.", "кошка спит . пёс лает ."),
    (3, "नमस्ते दुनिया مرحبا", "नमस्ते दुनिया مرحبا"),
    (3, "well-known 'tis R&B _so_ dogs'", "well-known ' tis r&b _ so _ dogs '"),
    (3, "intel·ligent a · b 1·2 l· ինչո՞ւ", "intel·ligent a · b 1 · 2 l · ինչո՞ւ"),
    (3, 'בארה״ב צה"ל ג׳ירפה וכו׳ "לא" a"b', 'בארה״ב צה"ל ג׳ירפה וכו׳ " לא " a " b'),
    (4, "3.50, 1,000 10:30 24/7 5.", "3.50 , 1,000 10:30 24/7 5 ."),
    (5, "U.S. e.g. Dr. No end.Start", "u.s . e.g . dr . no end . start"),
    (6, "(https://a.org/x?y=1). www.b.net, c.com", "( https://a.org/x?y=1 ) . www.b.net , c.com"),
    (6, "@ann_b #Tag jo.b@mail.co.uk.", "@ann_b #tag jo.b@mail.co.uk ."),
    (7, "我爱你。コーヒーを飲む กิน", "我 爱 你 。 コーヒー を 飲 む กิ น"),
    (8, "hi👍🏽👨‍👩‍👧🇫🇮", "hi 👍🏽 👨‍👩‍👧 🇫🇮"),
    (9, "what?!! no--yes <s>", "what ? !! no -- yes < s >"),
    (10, "İstanbul Straße ΟΔΟΣ", "istanbul straße οδος"),
]


@pytest.mark.parametrize(("rule", "text", "words"), CASES)
def test_word_rules(rule, text, words):
    assert [WORD.fold(form) for form in WORD.split(text)] == words.split(" ")


def test_the_marks_inside_words_are_those_that_unicode_names():
    marks = "".join(regex.findall(r"\p{P}", "".join(map(chr, range(0x3000)))))
    marks = "".join(mark for mark in marks if unicodedata.is_normalized("NFC", mark))
    assert "".join(regex.findall(r"\p{Word_Break=ALetter}", marks)) == LETTER_MARKS
    assert "".join(regex.findall(r"\p{Word_Break=MidLetter}", marks)) == ":" + MID_LETTER


@pytest.mark.parametrize("name", ["word", "whitespace"])
def test_long_tokens_are_cut(name):
    assert list(map(len, TOKENISERS[name].split("x" * (2 * MAX_TOKEN + 5)))) == [MAX_TOKEN, MAX_TOKEN, 5]


MARKS = "\u0301\u0316\u0344\u0f73\u0f71\u0338\u093e=≠🇫"


@settings(max_examples=100)
@given(
    st.lists(st.sampled_from(["a", "é", "ᾂ", " "]) | st.text(MARKS, min_size=30, max_size=90)).map("".join)
)
def test_long_runs_of_marks_are_composed_as_unicode_says(text):
    assert WORD.normalise(text) == unicodedata.normalize("NFC", text)


@settings(max_examples=100)
@given(st.lists(st.sampled_from(["🇫", "🇮", "🇫🇮🇸🇪", "\ufe0f", "👍"]), max_size=30).map("".join))
def test_flags_are_paired_as_unicode_says(text):
    assert WORD.split(text) == regex.findall(r"\X", text)


@pytest.mark.parametrize("unit", ["🇫🇮", "\u0f73", "\u0301\u0316", "\u0344\u094d"], ids=ascii)
def test_very_long_runs_are_tokenised(unit):
    """In quadratic time, each of these would take from minutes to hours."""
    program = f"""
from ngramdb.text.tokenisers import WORD
text = "q" + {unit!a} * 300_000
print(len("".join(WORD.split(text))))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True, timeout=120).split() == [
        str(1 + 300_000 * len(unicodedata.normalize("NFD", unit)))
    ]


awkward = st.lists(
    st.sampled_from([*"aB1.'’-@#\u0301猫👍 \t\0\xa0<s>\\", *'·״׳՞א"', "www.", "com"])
    | st.characters(codec="utf-8")
)
records = awkward.map(lambda chars: "".join(chars).replace("\n", ""))


@settings(max_examples=150)
@given(st.lists(records, min_size=1, max_size=5), st.sampled_from(list(TOKENISERS.values())))
def test_splitting_a_block_equals_splitting_each_record(texts, tokeniser):
    forms, ids, lengths = tokenise.split(pa.array(texts, pa.large_string()), tokeniser)
    expected = [tokeniser.split(text) for text in texts]
    assert forms.take(ids).to_pylist() == [form for each in expected for form in each]
    assert lengths.tolist() == list(map(len, expected))


@settings(max_examples=150)
@given(records, st.sampled_from(list(TOKENISERS.values())))
def test_a_query_ends_with_the_tokens_that_ingestion_saw(text, tokeniser):
    assert Reader(None, tokeniser).tail(f"earlier\n{text}", 3)[-3:] == ["\n", *tokeniser.split(text)][-3:]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["\\", "<s>", "</s>", "<", "s>", "x"])).map("".join))
def test_the_escape_is_reversible_and_never_a_marker(text):
    assert markers.unescape(markers.escape(text)) == text
    assert not markers.escape(text).startswith((markers.START, markers.END))


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("", True),
        ("Go.", True),
        ('"Go!"', True),
        ("Dr.", False),
        ("J.", False),
        ("U.S.", False),
        ("so...", False),
    ],
)
def test_sentence_starts(text, starts):
    assert prose.at_sentence_start(["\n", *WORD.split(text)]) == starts
