"""Which strings are private, and how a user gets one back."""

import subprocess
import sys

import pytest

from ngramdb.text.filter import WordFilter
from ngramdb.text.private import is_group, is_long_number, is_private, joins_groups
from ngramdb.text.tokenisers import WHITESPACE, WORD

PRIVATE = """4111111111111111 4111-1111-1111-1111 078-05-1120 867-5309 555-2012 503.555.1212 447.2446
    1-800-555-0199 414/555-2202 (503)555-1212 +442079460958 tel:5035551212 314-555-help 192.168.10.1
    ٠٥٠١٢٣٤٥٦٧ ０９０１２３４５６７８ GB82WEST12345698765432 jo@x.org <Jo.B@mail.co.uk>, jo@почта.рф
    @jo_b (@jo_b) @50cent https://x.org/r?token=k3y ftp://host www.x.org x.org/reset bit.ly/3xYz
    @506 300-2100"""
KEYS = """sk_live_4eC39HqLyjWDarjtT1zdp7dc AKIAIOSFODNN7EXAMPLE x7k2p9q4 Tr0ub4dor tq089478
    W269N-WFGWX-YVC9B-4J6C9-T83GX"""
ORDINARY = """5 5pm 5:30 2016 1,000,000 mp3 90210 1000000 25000000 $1,234,567.89 1.234.567 250.000.000
    3.1415926 12927.17 2011-2012 1066-1087 2011/2012 1939–1945 1500-3000 10,000-20,000 10.50-12.75 1/27/2012
    2012-01-19 31.12.2010 12/17-12/25 2012-01-19T10:30:00Z 11:30am-2:30pm 10:00-10:25 1-2-3-4-5-6-7 iPhone4S
    PlayStation3 RTX4090Ti WH-1000XM4 1920x1080p 10x10x10 70-200mm 10,000-square-foot COVID-19 amazon.com
    and/or w/o u.s e@l @ #tag don't well-known"""


@pytest.mark.parametrize("form", PRIVATE.split())
def test_addresses_and_long_numbers_are_private_however_common(form):
    assert is_private(form, 1000)


@pytest.mark.parametrize("form", KEYS.split())
def test_a_mix_of_letters_and_digits_is_private_while_it_is_rare(form):
    assert is_private(form, 1) and not is_private(form, 1000)


def test_years_times_amounts_and_names_stay():
    assert [form for form in ORDINARY.split() if is_private(form, 1)] == []


@pytest.mark.parametrize("tokeniser", [WORD, WHITESPACE], ids=["word", "whitespace"])
def test_numbers_in_groups(tokeniser):
    private = """+44 20 7946 0958|4111 1111|1111 2222 3333 4444|(503) 555 1212|(503) 555-1212|06 12 34 56 78
        |612 345 678|078 05 1120|555 - 1212|020 7946 2012|+33 6 12 34 56 78|030 / 123 4567"""
    ordinary = """5 2016|1999 2000|1 2 3|1 000 000|12 345 678|250 000 000|1 2 3 4 5 6 7 8|10 20 30 40
        |25 12 2016|(1939 - 1945)|2012 100|6-4 6-3 7-5 6-2|3.50 4.25 9.99|2012-01-19 10|4111 and 1111|+"""
    assert [text for text in private.split("|") if not is_long_number(tokeniser.split(text.strip()))] == []
    assert [text for text in ordinary.split("|") if is_long_number(tokeniser.split(text.strip()))] == []


def test_groups_and_the_marks_between_them():
    assert all(map(is_group, ["0958", "+44", "(503)", "0958.", "555-1212"]))
    assert not any(map(is_group, ["", "+", "5pm", "5:30", "3.50", "1,000", "$500", "50%", "word"]))
    assert all(map(joins_groups, "+()-")) and not any(map(joins_groups, ["", ",", ".", "5"]))


@pytest.mark.parametrize(("level", "hidden"), [("strict", True), ("slurs", True), ("off", False)])
def test_private_strings_are_hidden_unless_the_filter_is_off(level, hidden):
    word_filter = WordFilter(level, [], {})
    assert word_filter.hides("jo@x.org", 1) == word_filter.hides("faggot", 1) == hidden
    assert not word_filter.hides("2016", 1) and not word_filter.blocks("jo@x.org")


def test_allow_gives_back_that_string_alone(build):
    store = build("a b")
    for text in ("Jo@x.org", "*@ours.org", "+44 20 7946 0958", "(503) 555-1212", "ann"):
        store.allow(text)
    word_filter = WordFilter("strict", [], dict.fromkeys(store.rules()["allowed"], False))
    assert not any(
        word_filter.hides(form, 1) for form in ("jo@x.org", "<jo@x.org>,", "al@ours.org", "555-1212")
    )
    assert all(word_filter.hides(form, 1) for form in ("ann@x.org", "@ann", "555-1213"))
    assert all(map(word_filter.allows, ["44", "+44", "0958", "503", "+ 44 20 7946 0958"]))
    assert not any(map(word_filter.allows, ["0959", "+", "+ 44 20 7946 0959"]))


def test_the_filter_does_not_load_the_tokeniser():
    program = """
import sys
from ngramdb.text.filter import WordFilter
word_filter = WordFilter("strict", [], {"jo*": True})
forms = "the", "café", "won’t", "john", "a@b.org"
print([word_filter.hides(form, 1) for form in forms], "regex" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert output.strip() == "[False, False, False, True, True] False"
