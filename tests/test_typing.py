"""`ngramdb type`, in a real pseudo-terminal."""

import os
import sys
from contextlib import contextmanager

import pexpect

TEXT = "see you tomorrow\n" * 3 + "see you tonight\n" * 2 + "i want to receive it\n"


@contextmanager
def terminal(*options):
    command = ["-m", "ngramdb", "type", *options]
    environment = {**os.environ, "TERM": "xterm"}
    with pexpect.spawn(sys.executable, command, env=environment, encoding="utf-8", timeout=30) as child:
        prompted(child)
        yield child
        child.sendeof()
        child.expect(pexpect.EOF)
    assert child.exitstatus == 0


def prompted(child):
    """Tell the prompt where the cursor is, as a terminal does, and wait for its suggestions."""
    child.expect_exact("\x1b[6n")
    child.send("\x1b[1;1R")
    child.expect_exact("Tab")


def enter(child, keys):
    child.send(keys + "\r")
    prompted(child)


def test_suggestions_are_live_and_keys_accept_them(build):
    store = build(TEXT)
    with terminal("--learn") as child:
        enter(child, "see you to\t")
        enter(child, "see you to\x1b2")
        enter(child, "i want to recieve\t\t")
        enter(child, "fine.\t")
    assert store.learned()[:3] == ["see you tomorrow", "see you tonight", "i want to receive it"]
    assert store.learned()[3].startswith("fine. ")


def test_picks_edit_the_line_as_they_do_on_the_page(build):
    store, left = build(TEXT), "\x1b[D"
    with terminal("--learn") as child:
        enter(child, '"see you tom\t", (i wa\t) to')
        enter(child, "see you tom\t too")
        enter(child, "i want to recieve-all" + left * 7 + "\t")
        enter(child, "(see you)" + left + " tom\tnow")
        enter(child, "i it" + left * 2 + "wa\t")
    assert store.learned() == [
        '"see you tomorrow", (i want) to',
        "see you tomorrow too",
        "i want to receive-all",
        "(see you tomorrow now)",
        "i want it",
    ]


def test_a_mixed_store_offers_its_words(build):
    store, other = build(TEXT), build("at the quayside")
    with terminal("--learn", "--mix", str(other.path)) as child:
        enter(child, "see you at the qu\t")
    assert store.learned() == ["see you at the quayside"]


def test_nothing_is_learned_unless_asked(build):
    store = build(TEXT)
    with terminal("-k", "1") as child:
        child.send("see you toni")
        child.expect_exact("ght")  # only the cells that changed are redrawn
        enter(child, "\t")
    assert store.learned() == []


def test_a_pipe_is_refused_with_the_remedy(build, cli):
    build(TEXT)
    assert "complete --batch" in cli("type", input="see", status=2).stderr
