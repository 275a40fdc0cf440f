"""Compiles the kernel: each `.py` file that has a `.pxd` of C types beside it."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

#: The folders at the top level that are installed inside the package.
LINKED = {"ngramdb.ingest": "ingest", "ngramdb.migrations": "migrations"}
#: Cython's own support code, compiled once for all the modules.
RUNTIME = "ngramdb.kernel._runtime"
# Without fused multiply-adds, floating point gives the very results that Python does.
FLAGS = ["-O3", "-g0", "-ffp-contract=off"]
if sys.platform == "darwin":
    FLAGS += ["-Dst_ctim=st_ctimespec", "-Dst_mtim=st_mtimespec"]
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # the annotations are mypy's, and the .pxd files are Cython's
    "infer_types": True,
    "initializedcheck": False,
    "wraparound": False,
    "auto_pickle": False,
    "show_performance_hints": False,
}

COMPILER = (os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc").split()[0]
NEEDS_ZIG = "CC" not in os.environ and not shutil.which(COMPILER)


class BuildKernel(build_ext):
    """All of the kernel or none of it, since a compiled module cannot call an uncompiled one."""

    def run(self) -> None:
        self.parallel = os.cpu_count()
        if NEEDS_ZIG:
            zig = f"{sys.executable} -m ziglang cc"
            linking = " -undefined dynamic_lookup" if sys.platform == "darwin" else ""
            os.environ.update(CC=zig, LDSHARED=f"{zig} -shared{linking}")
        try:
            super().run()
        except (BaseError, CCompilerError) as error:
            self.warn(f"the kernel was not compiled, so ngramdb will be slow: {error}")
            for extension in self.extensions:
                name = self.get_ext_filename(extension.name)
                for built in (Path(self.build_lib, name), Path(name)):
                    built.unlink(missing_ok=True)
            self.extensions = []


modules = [
    Extension(".".join(path.with_suffix("").parts), [str(path.with_suffix(".py"))], extra_compile_args=FLAGS)
    for path in sorted(Path("ngramdb").glob("*/*.pxd"))
]
Path("build/cython").mkdir(parents=True, exist_ok=True)
modules.append(Extension(RUNTIME, ["build/cython/_runtime.c"], extra_compile_args=FLAGS))

setup(
    packages=sorted(
        {*find_packages(include=["ngramdb*"]), *LINKED}
        | {f"{name}.{package}" for name, folder in LINKED.items() for package in find_packages(folder)}
    ),
    package_dir={"ngramdb": "ngramdb", **LINKED},
    ext_modules=cythonize(
        modules,
        build_dir="build/cython",
        compiler_directives=DIRECTIVES,
        shared_utility_qualified_name=RUNTIME,
        quiet=True,
    ),
    cmdclass={"build_ext": BuildKernel},
    setup_requires=["ziglang"] if NEEDS_ZIG else [],
)
