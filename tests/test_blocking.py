"""Blocked words and patterns, and the accounts that they bind."""

import gzip
import json
import os
import stat
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import ngramdb
from ngramdb.text.filter import WordFilter

TEXT = "we go\n" * 5 + "we john\n" * 4 + "we joke\n" * 3 + "we stay\nwe banjo\n"
#: What 0.1.0 wrote for: learn two phrases, forget a word of one, `block go Café`, `allow damn`.
PERSONAL_OF_0_1_0 = Path(__file__).parent / "formats" / "personal-1.gz"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another account")


def offered(store):
    return [each.word for each in store.predict("we", 5) if each.context]


@pytest.fixture
def shared():
    """A store that other accounts can read, in a folder where they can write."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o777)
        (folder / "text.txt").write_text(TEXT)
        store = ngramdb.Store(folder / "ngrams.duckdb")
        store.ingest([folder / "text.txt"])
        for path in (store.path, store.files.index):
            path.chmod(0o644)
        yield store


def as_another_account(store, expression):
    """The value of an expression in `store`, or the error. A first run as ourselves loads the modules."""
    program = f"""
import json, os, sys, ngramdb
ngramdb.open(sys.argv[2]).predict("we")
os.chdir("/"), os.setgroups([]), os.setgid(65534), os.setuid(65534)
store = ngramdb.open(sys.argv[1])
try:
    print(json.dumps({expression}))
except ngramdb.NgramdbError as error:
    print(json.dumps(str(error)))
"""
    if not Path("own.duckdb").exists():
        own = ngramdb.Store("own.duckdb")
        own.ingest([store.path.with_name("text.txt")])
        own.learn("we meet, and we go")
    return json.loads(subprocess.check_output([sys.executable, "-c", program, store.path, "own.duckdb"]))


FIRST = "store.predict('we')[0].word"


def test_block_takes_patterns_and_allow_undoes_them(build, cli):
    store = build(TEXT)
    cli("block", "*@*", "JO*")
    assert offered(store) == ["go", "banjo", "stay"]
    store.allow("joke")
    assert offered(store) == ["go", "joke", "banjo", "stay"]
    cli("allow", "*@*", "jo*")
    assert store.rules() == {"blocked": [], "allowed": ["joke"]}
    assert "john" in offered(store)


@pytest.mark.parametrize(
    ("pattern", "blocked", "left"),
    [
        ("*@*", "e@l jo@x.org @jo", "jo"),
        ("503-*", "503-22 503-555-1212", "503 1503-22"),
        ("jo*", "Jo john #joke mary-jo jo@x.org", "banjo"),
        ("*.example.*", "www.example.org", "example"),
        ("ding*", "ding-dong", "ending"),
        ("a?[b]*", "a?[b]c", "axb"),
        ("*", "*", "word"),
    ],
)
def test_patterns_match_alike_in_rules_and_lists(pattern, blocked, left):
    Path("list.txt").write_text(pattern)
    own, listed = WordFilter("slurs", [], {pattern: True}), WordFilter("strict", [Path("list.txt")], {})
    assert [word for word in f"{blocked} {left}".split() if own.blocks(word)] == blocked.split()
    # The built-in list's exceptions give way to `block` alone.
    expected = [word for word in blocked.split() if word != "ding-dong"]
    assert [word for word in f"{blocked} {left}".split() if listed.blocks(word)] == expected


def test_the_list_stays_as_readable_as_the_store(build):
    store = build(TEXT)
    store.path.chmod(0o640)
    store.block("go")
    assert stat.S_IMODE(store.files.blocked.stat().st_mode) == 0o640
    for mode in (0o600, 0o644):
        store.path.chmod(mode)
        ngramdb.open(store.path).predict("we")
        assert stat.S_IMODE(store.files.blocked.stat().st_mode) == mode


def test_processes_that_block_at_once_lose_nothing(build):
    store = build(TEXT)
    program = "import sys, ngramdb\nfor n in range(20): ngramdb.open().block(f'{sys.argv[1]}{n}')"
    writers = [subprocess.Popen([sys.executable, "-c", program, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert set(store.rules()["blocked"]) == {f"{name}{n}" for name in "abc" for n in range(20)}


@needs_root
def test_blocks_bind_other_accounts_and_the_rest_stays_the_owners(shared):
    shared.block("go")
    shared.allow("jo@x.org")
    shared.learn("we whisper")
    before = {path: path.stat().st_ctime_ns for path in shared.path.parent.iterdir()}
    seen = as_another_account(shared, f"[{FIRST}, store.learned(), store.rules()]")
    assert seen == ["john", [], {"blocked": ["go"], "allowed": []}]
    for change in ("store.allow('go')", "store.block('stay')"):
        assert "ask its owner" in as_another_account(shared, change)
    assert {path: path.stat().st_ctime_ns for path in shared.path.parent.iterdir()} == before


@needs_root
def test_a_list_that_cannot_be_read_is_not_ignored(shared):
    shared.block("go")
    shared.files.blocked.chmod(0o600)
    assert "give it the store's permissions" in as_another_account(shared, FIRST)


def test_what_0_1_0_stored_opens_whole(build):
    store = build(TEXT)
    store.files.personal.write_bytes(gzip.decompress(PERSONAL_OF_0_1_0.read_bytes()))
    assert store.learned() == ["we meet at the Quayside", "my pin", "is safe"]
    assert store.rules() == {"blocked": ["café", "go"], "allowed": ["damn"]}
    store.allow("go")
    assert store.rules() == {"blocked": ["café"], "allowed": ["damn", "go"]}


@needs_root
def test_what_0_1_0_blocked_binds_others_once_the_owner_has_used_the_store(shared):
    shared.files.personal.write_bytes(gzip.decompress(PERSONAL_OF_0_1_0.read_bytes()))
    shared.files.personal.chmod(0o644)
    assert as_another_account(shared, "store.rules()['blocked']") == ["café", "go"]
    assert not shared.files.blocked.exists()
    shared.files.personal.chmod(0o600)
    shared.predict("we")
    assert as_another_account(shared, FIRST) == "john"
