"""Learning and forgetting the user's own phrases."""

import json
import signal
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import ngramdb
from ngramdb.files import Files
from ngramdb.personal import Personal

TEXT = "see you at the station\nsee you at the park\nthe pin is here\n"


def words(suggestions):
    return [each.word for each in suggestions]


def on_disk(text):
    return any(text.encode() in path.read_bytes() for path in Path().rglob("*") if path.is_file())


def test_another_process_learns_and_this_one_knows_at_once(build, cli):
    store = build(TEXT)
    before = store.predict("see you at the")
    assert not store.files.personal.exists()
    cli("learn", "see you at the Quayside")
    first = store.predict("see you at the")[0]
    assert (first.word, first.count) == ("Quayside", 0)
    assert words(store.complete("the qua")) == ["Quayside"]
    assert store.predict("see you at the", personal=False) == before
    assert json.loads(cli("learned", "--json").stdout)["phrases"] == ["see you at the Quayside"]
    assert stat.S_IMODE(store.files.personal.stat().st_mode) == 0o600


def test_probabilities_still_sum_to_one(build):
    store = build(TEXT)
    store.learn("see you at the quayside\nsee you soon")
    predictor = store.predictor()
    size = predictor.index.vocabulary.size
    query = predictor.query("kneser-ney", "off")
    for text in ("", "see you", "at the", "quayside"):
        query.move_to(text, True, True)
        assert sum(map(query.terms, range(size + 2))) + query.floor * size == pytest.approx(1)


def test_a_forgotten_phrase_leaves_every_order_and_the_disk(build):
    store = build(TEXT)
    texts = ("", "is ", "pin is ", "pin is z")
    before = [store.complete(text, 20) for text in texts]
    store.learn("pin is zq81kx")
    assert on_disk("zq81kx") and "zq81kx" in words(store.predict("pin is"))
    assert store.forget("PIN is zq81kx") == 1
    assert [store.complete(text, 20) for text in texts] == before
    assert not on_disk("zq81kx")


def test_a_forgotten_word_is_cut_out_of_every_phrase(build):
    store = build(TEXT)
    store.learn(
        "\n".join(f"note {n} on zq81kx's list" for n in range(500)) + "\nmy ZQ81KX, again\nkept whole"
    )
    assert store.forget("zq81kx") == 501
    assert store.learned()[-4:] == ["'s list", "my", ", again", "kept whole"]
    assert not on_disk("zq81kx") and not on_disk("ZQ81KX")
    assert store.forget("zq81kx") == 0


@pytest.mark.parametrize(
    ("phrase", "text", "left"),
    [
        ("mail jane.doe@example.com now", "jane.doe", ["mail", "@example.com now"]),
        ("call 555-867-5309", "867-5309", ["call 555-"]),
        ("call 5558675309 now", "8675309", ["call 555", "now"]),
        ("ask Renée or RENE\u0301E today", "Renee", ["ask", "or", "today"]),
        ("私の名前は山田です。よろしく", "山田", ["私の名前は", "です。よろしく"]),
        ("김철수는 학생", "김철수", ["는 학생"]),
        ("see @janedoe and #janesparty", "jane", ["see @", "doe and #", "sparty"]),
        ("use myhunter2x", "hunter2", ["use my", "x"]),
        ("so O’Neil\t said  ΟΔΟΣ!", "o'neil said οδος", ["so"]),
        ("İpek and co\u00adop 👍🏽 ok", "ipek and coop 👍", ["ok"]),
        ("a (b+c)* d", "(b+c)*", ["a", "d"]),
        ("planning with Ann in Cannes", "ann", ["planning with", "in Cannes"]),
        ("the category of scatter", "cat", None),
        ("we'll resume in 2016", "well", None),
        ("we'll resume in 2016", "résumé", None),
        ("we'll resume in 2016", "1", None),
        ("학교 がっこう", "하", None),
        ("학교 がっこう", "か", None),
    ],
)
def test_forget_erases_the_text_and_no_more(phrase, text, left):
    personal = Personal(Files("ngrams.duckdb"))
    personal.learn(phrase)
    assert personal.forget(text) == (left is not None)
    assert [each for _, each, _ in personal.phrases()[1]] == (left or [phrase])
    assert on_disk(phrase) == (left is None)


def test_learned_text_has_a_limit_in_all(build):
    store = build(TEXT)
    for _ in range(5):
        store.learn("é\0" + "a" * 999_998)
    with pytest.raises(ngramdb.NgramdbError, match=r"up to 5,000,000 characters in all.*forget some"):
        store.learn("b")
    assert store.forget(all=True) == 5
    assert store.learn("b") == 1


def test_a_first_learn_on_a_full_disk_leaves_predictions_working(build):
    store = build(TEXT)
    program = """
import resource, ngramdb
store = ngramdb.open("ngrams.duckdb")
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
for teach in (store.learn, store.block):
    try:
        teach("pin")
    except ngramdb.NgramdbError as error:
        print("free space" in str(error))
print(store.predict("the pin")[0].word, store.learned())
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True\nTrue\nis []\n"
    assert store.learn("see you") == 1


def test_forgetting_everything_keeps_the_filter_rules(build, cli):
    store = build(TEXT)
    cli("learn", "-", input="one quayside\r\n\r\ntwo\r\n")
    store.block("park")
    cli("forget", status=2)
    assert "2 phrases" in cli("forget", "--all").stdout
    assert (store.learned(), store.rules()["blocked"]) == ([], ["park"])
    assert not on_disk("quayside")


def test_learned_text_survives_an_ingest_and_is_filtered(build):
    store = build(TEXT)
    store.learn("see you at the quayside\nsee you at the shithole")
    Path("text.txt").write_text("a wholly different text\n")
    store.ingest(["text.txt"])
    found = words(store.predict("you at the"))
    assert found[0] == "quayside" and "shithole" not in found


def test_a_killed_writer_loses_nothing_that_it_had_learned(build):
    store = build(TEXT)
    program = """
import itertools, sys, ngramdb
store = ngramdb.open("ngrams.duckdb")
for n in itertools.count():
    store.learn(f"{sys.argv[1]} {n}")
    print(sys.argv[1], n, flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", program, "a"], stdout=subprocess.PIPE, text=True) as writer:
        said = [writer.stdout.readline().strip() for _ in range(20)]
        writer.send_signal(signal.SIGKILL)
        store.learn("from here")
    assert {*said, "from here"} <= set(store.learned())


@pytest.mark.parametrize(
    ("text", "message"),
    [(" \n", "nothing to learn"), ("a \udcff", "not valid Unicode"), ("a " * 500_001, "up to 1,000,000")],
    ids=["empty", "not unicode", "too long"],
)
def test_what_cannot_be_learned(build, text, message):
    with pytest.raises(ngramdb.NgramdbError, match=message):
        build(TEXT).learn(text)


def test_a_damaged_file_is_named(build):
    store = build(TEXT)
    store.files.personal.write_text("not a database" * 20)
    with pytest.raises(ngramdb.NgramdbError, match="move it away"):
        store.predict("see")
