"""The manual's examples run, in the folder that `ngramdb demo` makes. `console` blocks are only shown."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import ngramdb
from tests.reference import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python|sql)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    shown = subprocess.check_output([sys.executable, "-m", "ngramdb", "demo"], cwd=folder, text=True)
    assert "United" in shown
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_examples_run(page, demo, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {}
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "sh":
            run = subprocess.run(["bash", "-ec", code], capture_output=True, text=True)
            assert run.returncode == 0, f"{code}\n{run.stderr}"
        elif language == "python":
            exec(code, names)
        else:
            for query in filter(str.strip, code.split(";\n")):
                assert ngramdb.open().sql(query).all(), query


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "cli.md").read_text("utf-8") == reference(), "run: make docs"
