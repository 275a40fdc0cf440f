"""Private strings are never offered or generated."""

import json

import pytest

from ngramdb.options import METHODS

PRIVATE = [
    "4111111111111111",
    "jo@x.org",
    "078-05-1120",
    "https://x.org/r?token=k3y",
    "@jo_b",
    "sk9f3k2a7x1q",
]
GROUPED = ["+44 20 7946 0958", "4111 1111 1111 1111", "(503) 555 1212", "06 12 34 56 78"]
ORDINARY = ["5", "5pm", "5:30", "2016", "1,000,000", "mp3"]


def words(suggestions):
    return [each.word.lower() for each in suggestions]


def everything_offered(store, line, **options):
    """All that comes up while a line is typed."""
    found = set()
    for at in range(len(line) + 1):
        found.update(words(store.complete(line[:at], 100, phrases=True, **options)))
    return {token for each in found for token in each.split()}


@pytest.mark.parametrize("tokens", ["word", "whitespace"])
@pytest.mark.parametrize("secret", PRIVATE)
def test_a_private_string_is_neither_offered_nor_generated(build, secret, tokens):
    line = f"My card number is {secret} thanks"
    store = build(line, tokens=tokens)
    assert words(store.predict("My card number is", 1, filter="off")) == [secret]
    for level, method in zip(("strict", "slurs") * 2, METHODS, strict=True):
        assert secret not in everything_offered(store, line, filter=level, method=method)
        assert secret not in " ".join(store.generate(count=20, length=12, filter=level, method=method))
    assert secret not in words(store.complete(f"is {secret[:3]}{secret[4:]}"))  # nor as a correction


@pytest.mark.parametrize("number", GROUPED)
def test_no_group_of_a_long_number_is_offered_or_generated(build, number):
    line = f"please call me on {number} today"
    store, groups = build(line), {group.strip("+()") for group in number.split()}
    assert groups <= everything_offered(store, line, filter="off")
    assert not groups & everything_offered(store, line)
    assert not any(map(str.isdigit, "".join(store.generate(count=30, length=12, seed=1))))


def test_a_common_number_is_hidden_only_inside_a_long_one(build):
    store = build("call +44 20 7946 0958\n" + "wait 20 minutes\n" * 5)
    assert words(store.predict("wait", 1)) == ["20"]
    assert "20" not in words(store.predict("call +44", 9))


@pytest.mark.parametrize("token", ORDINARY)
def test_years_times_amounts_and_names_stay(build, token):
    store = build(f"it is {token} now")
    assert words(store.predict("it is", 1)) == [token]
    assert store.generate() == f"It is {token} now"


@pytest.mark.parametrize("way", ["allow", "learn"])
@pytest.mark.parametrize(("secret", "first"), [("jo@x.org", "jo@x.org"), ("7946 0958", "7946")])
def test_a_user_gets_one_back(build, way, secret, first):
    store = build(f"write to {secret} soon")
    assert first not in words(store.predict("write to"))
    getattr(store, way)(secret)
    assert words(store.predict("write to", 1)) == [first]


def test_what_was_taught_stays_hidden_without_learned_text(build):
    store = build("write to jo@x.org soon")
    store.learn("write to jo@x.org or al@y.org")
    assert not {"jo@x.org", "al@y.org"} & set(words(store.predict("write to", 9, personal=False)))


def test_counts_and_scores_do_not_change(build, cli):
    store = build("mail jo@x.org\nmail jo@x.org\nmail me")
    assert store.predict("mail", 1) == store.predict("mail", 2, filter="off")[1:]
    assert store.score("mail jo@x.org")["oov"] == 0
    assert "jo@" not in json.dumps(json.loads(cli("complete", "mail j", "--json").stdout)["suggestions"])


def test_a_taught_private_string_can_still_be_blocked(build):
    store = build("write to me")
    store.learn("write to jo@x.org")
    assert "jo@x.org" in words(store.predict("write to"))
    store.block("*@x.org")
    assert "jo@x.org" not in words(store.predict("write to"))
