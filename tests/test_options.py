"""One declaration serves the Python API, the command line, the config and the variables."""

import inspect
import json
from pathlib import Path

import numpy as np
import pytest
import typer

import ngramdb
from ngramdb import Store, UsageError, options
from ngramdb.cli.commands import application
from ngramdb.generation.options import Keywords

METHODS = [each for name, each in vars(Store).items() if inspect.isfunction(each) and name[0] != "_"]
TEXT = "oh shit\noh shit\noh dear\n"


@pytest.mark.parametrize("method", METHODS, ids=lambda method: method.__name__)
def test_each_keyword_is_declared_and_is_a_flag(method):
    parameters = inspect.signature(method).parameters
    declared = {option.name: option.unset for option in options.of(method)}
    keywords = {name for name, each in parameters.items() if each.kind is each.KEYWORD_ONLY}
    assert keywords - {"texts"} <= set(declared)  # which stands in for the paths
    assert {name: parameters[name].default for name in declared} == declared
    if declared and method.__name__ not in ("logprob", "score_lines", "predictor", "shares"):
        command = typer.main.get_command(application(method.__name__)).commands[method.__name__]
        flags = {flag for parameter in command.params for flag in parameter.opts}
        assert {f"--{option.key}" for option in options.of(method)} <= flags


def test_the_overloads_of_generate_have_its_keywords():
    keywords = inspect.get_annotations(Store.generate)
    assert Keywords.__annotations__ == {
        name: kind for name, kind in keywords.items() if name not in ("text", "count", "return")
    }


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("order", 13, "from 1 to 12"),
        ("order", "four", "whole number"),
        ("sample", 30, "0.3 for 30%"),
        ("sample", 0, "above 0"),
        ("tokens", "bytes", "one of word, char"),
        ("memory", "lots", "such as 2GB"),
    ],
)
def test_a_wrong_value_is_refused_alike_wherever_it_is_given(cli, monkeypatch, name, value, said):
    with pytest.raises(UsageError, match=said) as refusal:
        Store("a.duckdb").ingest("a.txt", **{name: value})
    assert cli("ingest", "a.txt", f"--{name}", value, status=2).stderr == f"error: {refusal.value}\n"
    with monkeypatch.context() as patch:
        patch.setenv(f"NGRAMDB_{name.upper()}", str(value))
        with pytest.raises(UsageError, match=f"NGRAMDB_{name.upper()}: {refusal.value}"):
            ngramdb.open()
    Path("ngramdb.toml").write_text(f"{name} = {json.dumps(value)}")
    with pytest.raises(ngramdb.NgramdbError, match=f"ngramdb.toml: {refusal.value}"):
        ngramdb.open()


def test_numpy_numbers_are_numbers(build):
    store = build(TEXT, order=np.int64(2), sample=np.float32(1))
    assert store.generate(seed=np.int64(3), top_p=np.float32(1)) == store.generate(seed=3, top_p=1)


def test_a_filter_turned_off_for_one_store_stays_on_for_another(cli, build, monkeypatch):
    own, other = build(TEXT).path, build(TEXT).path
    Path("ngramdb.toml").write_text('filter = "off"\nfilter-lists = ["more.txt"]')
    Path("more.txt").write_text("dear")

    def offered(path=None):
        answer = json.loads(cli("predict", "oh", "--json", *(["--store", path] if path else [])).stdout)
        words = [each.word for each in ngramdb.open(path).predict("oh")]
        assert [each["word"] for each in answer["suggestions"]] == words
        return {"shit", "dear"}.intersection(words)

    assert offered(own) == {"shit", "dear"}
    assert offered(other) == set()
    monkeypatch.setenv("NGRAMDB_STORE", str(other))
    assert offered() == set()
    monkeypatch.setenv("NGRAMDB_FILTER", "off")
    assert offered() == {"shit", "dear"}


def test_the_config_and_the_variables_serve_an_ingest_into_any_store(cli, monkeypatch):
    Path("a.txt").write_text(TEXT)
    Path("ngramdb.toml").write_text('order = 2\ntokens = "char"\n[sources.mine]\npath = "a.txt"\nseed = 1')
    monkeypatch.setenv("NGRAMDB_ORDER", "3")
    monkeypatch.setenv("NGRAMDB_SEED", "7")
    by_command = json.loads(cli("ingest", "--store", "one.duckdb", "--json").stdout)
    for facts in (by_command, ngramdb.open("two.duckdb", create=True).ingest()):
        [source] = facts["sources"]
        assert (facts["order"], facts["tokens"], source["name"], source["seed"]) == (3, "char", "mine", 7)
