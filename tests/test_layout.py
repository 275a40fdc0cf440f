"""The shape of the code, and of what gets installed."""

import ast
import re
import shutil
import subprocess
import sys
import zipfile
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parent.parent

#: A part may import from its own line and from those below.
LAYERS = [
    "__main__ cli",
    "service",
    "__init__ store",
    "refitting",
    "corpus semantic",
    "evaluation export generation loader demo",
    "ingest model",
    "jobs",
    "database index personal migrations",
    "kernel",
    "text config files min_count options",
    "arrays errors permissions progress",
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


def imports():
    """Each import within the package, as the two files' paths below it."""
    files = {name.removeprefix("ngramdb/"): path for name, path in shipped().items() if path.suffix == ".py"}

    def file_of(module):
        stem = module.replace(".", "/").removeprefix("ngramdb").lstrip("/")
        return next(
            (each for each in (f"{stem}.py", f"{stem}/__init__.py".lstrip("/")) if each in files), None
        )

    for name, path in files.items():
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None)
                for imported in (f"{module}.{each.name}" if module else each.name for each in node.names):
                    if imported.split(".")[0] == "ngramdb":
                        yield Path(name), Path(file_of(imported) or file_of(module))


def test_imports_point_one_way():
    depth = {name: at for at, names in enumerate(LAYERS) for name in names.split()}

    def layer(file):
        return depth[file.parts[0].removesuffix(".py")]

    assert not [(file, imported) for file, imported in imports() if layer(imported) < layer(file)]


def test_no_two_folders_import_each_other():
    """Nor by way of a third. A folder inside another counts by itself, and so does a top-level module."""
    graph = TopologicalSorter()
    for pair in imports():
        importer, imported = (file.parent if file.parent.name else file for file in pair)
        if importer != imported:
            graph.add(importer, imported)
    order = list(graph.static_order())  # raises CycleError, which names the folders
    assert order.index(Path("jobs/cluster")) < order.index(Path("ingest"))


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
