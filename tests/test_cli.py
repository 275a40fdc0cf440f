import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pexpect
import pytest

import ngramdb
from ngramdb.config import Config

TEXT = "i want to go\ni want to go\ni want to be\n"


def test_ingest_finds_the_corpus_folder_and_predict_shows_the_evidence(cli):
    Path("corpus").mkdir()
    Path("corpus/a.txt").write_text(TEXT)
    assert "ngrams_4" in cli("ingest").stdout
    result = json.loads(cli("predict", "i want to", "--json", "-k", "1", "--method", "mle").stdout)
    evidence = {"context": "i want to", "count": 2, "context_count": 3, "ratio": 2 / 3}
    suggestion = {"word": "go", "score": 2 / 3, **evidence, "replaces": "", "kind": "word", "store": ""}
    assert result == {"text": "i want to", "suggestions": [suggestion]}
    table = cli("predict", "i want to").stdout
    assert all(each in table for each in ("█", "C(s·w)", "0.6667", "kneser-ney", "--method mle"))
    assert "can be recovered" in cli("info").stdout
    assert json.loads(cli("info", "--json").stdout)["sources"][0]["records"] == 3
    assert json.loads(cli("remove", "corpus", "--json").stdout)["sources"] == []


def test_a_batch_answers_every_line(cli, build):
    build(TEXT)
    Path("queries").write_bytes(b"\xef\xbb\xbfi want\r\n\r\ni want to\r\n")
    answers = map(json.loads, cli("predict", "--batch", "queries").stdout.splitlines())
    assert [(each["text"], each["suggestions"][0]["word"]) for each in answers] == [
        ("i want", "to"),
        ("", "I"),
        ("i want to", "go"),
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        ("ingest", 1, "give a PATH"),
        ("ingest missing.txt", 1, "missing.txt"),
        ("ingest empty.txt", 1, "empty.txt is empty"),
        ("ingest a.txt --sample 30", 2, "0.3 for 30%"),
        ("ingest a.txt --sample 0.0001", 1, "raise --sample"),
        ("ingest a.txt --order 0", 2, "from 1 to 12"),
        ("ingest a.txt --min-count 99", 1, "lower --min-count"),
        ("ingest a.txt --memory lots", 2, "such as 2GB"),
        ("ingest a.txt --encoding klingon", 2, "try utf-8"),
        ("predict hello", 1, "ngramdb ingest"),
        ("predict", 2, "--batch"),
    ],
)
def test_bad_input_gets_one_line_with_the_remedy(cli, arguments, status, said):
    Path("empty.txt").write_text("\n")
    Path("a.txt").write_text(TEXT)
    run = cli(*arguments.split(), status=status)
    assert (run.stdout, run.stderr.count("\n")) == ("", 1)
    assert said in run.stderr
    assert not Path("ngrams.duckdb").exists()


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("sampel = 0.3", "did you mean 'sample'"),
        ('[sources.a]\npath = "a"\nsample = 30', "0.3 for 30%"),
        ("[sources.a]\nsample = 0.3", "path ="),
        ('order = "four"', "whole number"),
        ("order = ", "cannot be read"),
    ],
)
def test_a_wrong_config_is_explained(config, said):
    Path("ngramdb.toml").write_text(config)
    with pytest.raises(ngramdb.NgramdbError, match=rf"ngramdb\.toml.*{said}"):
        ngramdb.open(create=True)


def test_every_line_of_the_template_is_a_real_setting(cli):
    cli("init")
    cli("init", status=1)
    path = Path("ngramdb.toml")
    path.write_text(re.sub(r"(?m)^# (?=[\w-]+ = |\[)", "", path.read_text()))
    assert Config.load().sources["twitter"]["sample"] == 0.5


def test_a_flag_beats_the_environment_which_beats_the_config(cli, monkeypatch):
    Path("a.txt").write_text(TEXT)
    Path("ngramdb.toml").write_text('store = "config.duckdb"\norder = 2')

    def used(*flags):
        summary = json.loads(cli("ingest", "a.txt", "--json", *flags).stdout)
        return Path(summary["store"]).stem, summary["order"]

    assert used() == ("config", 2)
    monkeypatch.setenv("NGRAMDB_STORE", "environment.duckdb")
    monkeypatch.setenv("NGRAMDB_ORDER", "3")
    assert used() == ("environment", 3)
    assert used("--store", "flag.duckdb", "--order", "5") == ("flag", 5)


def test_a_terminal_gets_a_progress_bar():
    Path("a.txt").write_text(TEXT)
    shown = pexpect.run(
        f"{sys.executable} -m ngramdb ingest a.txt", env=os.environ | {"TERM": "xterm"}, timeout=120
    )
    assert "━" in shown.decode()
    assert "Ready in" in shown.decode()


def test_corpus_text_cannot_drive_the_terminal(cli, build):
    build("a\x1b[2J", tokens="char")
    assert "\x1b" not in cli("predict", "a").stdout + cli("sql", "FROM ngrams_2").stdout


def test_predicting_loads_no_heavy_library(build):
    build(TEXT)
    command = [sys.executable, "-X", "importtime", "-m", "ngramdb", "predict", "i want, to"]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"duckdb", "sqlalchemy", "numpy", "pyarrow", "torch", "fastapi"}


@pytest.mark.parametrize("command", ["score", "predict", "complete", "generate --seed 1"])
def test_a_hyphen_is_the_text_on_stdin(cli, build, command):
    build(TEXT)
    piped = cli(*command.split(), "-", "--json", input="i want t\n")
    assert piped.stdout == cli(*command.split(), "i want t", "--json").stdout


#: Runs the command line, and sends it Ctrl-C at a moment that the test chooses.
INTERRUPTED = """
import atexit, os, runpy, signal, sys

def interrupt(*_):
    os.kill(os.getpid(), signal.SIGINT)

def on_import(name, act):
    sys.addaudithook(lambda event, details: event == "import" and details[0] == name and act())

def in_a_library_that_hides_it():
    try:
        interrupt()
    except KeyboardInterrupt as error:
        raise RuntimeError("interrupted") from error

signal.signal(signal.SIGINT, signal.default_int_handler)
{}
runpy.run_module("ngramdb", run_name="__main__")
"""


@pytest.mark.parametrize(
    ("moment", "arguments"),
    [
        ("on_import('ngramdb.errors', interrupt)", ["predict", "i"]),
        ("on_import('typer', interrupt)", ["predict", "i"]),
        ("on_import('duckdb', in_a_library_that_hides_it)", ["info"]),
        ("on_import('ngramdb.ingest.write', interrupt)", ["remove", "text"]),
        ("atexit.register(interrupt)", ["predict", "i"]),
    ],
)
def test_ctrl_c_is_quiet_at_any_moment(build, moment, arguments):
    build(TEXT)
    command = [sys.executable, "-c", INTERRUPTED.format(moment), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.stderr == ""
    assert done.returncode in (130, -signal.SIGINT)


def test_the_demo_overwrites_nothing(cli):
    Path("ngramdb.toml").write_text("order = 2")
    assert "empty folder" in cli("demo", status=1).stderr
    assert [path.name for path in Path().iterdir()] == ["ngramdb.toml"]
