"""The shape of the code, and of what gets installed."""

import ast
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parent.parent

#: A part may import from its own line and from those below.
LAYERS = [
    "__main__ cli",
    "service",
    "__init__ store",
    "semantic",
    "evaluation export generation loader demo",
    "ingest jobs model",
    "database index personal migrations",
    "kernel",
    "text config files options",
    "arrays errors progress",
]


def shipped():
    """Each file that belongs in the wheel, by its path there."""
    folders = {"ngramdb": "ngramdb", "ingest": "ngramdb/ingest", "migrations": "ngramdb/migrations"}
    return {
        f"{target}/{path.relative_to(ROOT / folder)}": path
        for folder, target in folders.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts and path.suffix != ".so"
    }


def test_imports_point_one_way():
    depth = {name: at for at, names in enumerate(LAYERS) for name in names.split()}
    upward = []
    for name, path in shipped().items():
        for node in ast.walk(ast.parse(path.read_text("utf-8") if path.suffix == ".py" else "")):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "ngramdb":
                parts = node.module.split(".")[1:2] or [each.name for each in node.names]
                own = depth[name.split("/")[1].removesuffix(".py")]
                upward += [(name, part) for part in parts if depth.get(part, depth["__init__"]) < own]
    assert not upward


def test_the_wheel_holds_the_whole_tree_and_works_outside_it(tmp_path):
    source = tmp_path / "source"
    for folder in ("ngramdb", "ingest", "migrations"):
        shutil.copytree(ROOT / folder, source / folder, symlinks=True, ignore=shutil.ignore_patterns("*.so"))
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, source)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if not re.search(r"\.dist-info|\.so$", name)} == set(
            shipped()
        )
        wheel.extractall("site")

    Path("a.txt").write_text("we like tea")
    program = (
        "import sys; sys.path.insert(0, 'site'); import ngramdb; store = ngramdb.open(create=True);"
        "store.ingest('a.txt'); print(store.predict('we like')[0].word, ngramdb.ingest.__file__)"
    )
    word, origin = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert (word, Path(origin).resolve().is_relative_to(tmp_path / "site")) == ("tea", True)
