"""Compiles the hot modules with mypyc into one shared library.

With SHADEWRIGHT_PURE=1, or with no working C compiler, the package is installed as plain Python.
"""

import marshal
import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from fnmatch import fnmatch
from importlib import import_module
from pathlib import Path
from types import BuiltinFunctionType, FunctionType, ModuleType

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import CCompilerError, ExecError, PlatformError

PACKAGE = Path("src/shadewright")
# Everything else is compiled. A * also matches across folders.
UNCOMPILED = [
    # These only work interpreted, or keep their signatures for help().
    "__init__.py",
    "__main__.py",
    "_shim.py",
    "api/functions.py",
    "spirv/edit/*",
    # Tables load faster from a .pyc, and take gcc minutes. mypyc still inlines their Final numbers.
    "spirv/spec.py",
    "*/tables/*",
    "*_table.py",
    # Cold code, and code whose time goes to a library.
    "amdgpu/*",
    *(f"front/hlsl/{name}.py" for name in "bit_fields heaps inline_spirv input_reads meshes pointers".split()),
    *(f"front/hlsl/{name}.py" for name in "legacy root_signatures templates".split()),
    *(f"front/glsl/{name}.py" for name in "heaps signature_text spirv_intrinsics".split()),
    "front/minifloats.py",
    "cli/cross_reflection.py",
    "build/*",
    "cli/build.py",
    *(f"reflect/{name}.py" for name in "host_layout model structs".split()),
    "api/reflection.py",
    "lsp/*",
    "cli/lsp.py",
    "cli/isa.py",
    "cli/reflect.py",
    "cli/graph.py",
    "cli/structs.py",
    "cli/response_files.py",
    "source/missing.py",
    "source/render.py",
    "spirv/narrow_types.py",
    "spirv/picture.py",
]
# Small, and on the path of every compile, where a compiled module loads faster than a file is found.
COMPILED_ANYWAY = ["*/tables/__init__.py", "front/glsl/tables/requirements.py"]
# These run once for each character, token or instruction, and gain from the inlining of -O2. The rest get -O1.
# Each group is one file for the C compiler.
HOTTEST = {
    "hot_front": [
        "source/*",
        "front/preprocess/*",
        "front/check/*",
        *(f"front/{name}.py" for name in "lexer expression_parser parser syntax symbols types signatures".split()),
        *(f"front/glsl/{name}.py" for name in "builtin_functions checker context functions operators".split()),
        *(f"front/glsl/{name}.py" for name in "parser reach reuse specs variables".split()),
        *(f"front/lower/{name}.py" for name in "declarations emitter expressions statements".split()),
    ],
    "hot_graph": [
        *(f"spirv/{name}.py" for name in "assembler scanner graph flow forms reader requirements usage writer".split()),
        "spirv/verify/*",
    ],
    "hot_back": [
        *(f"back/{name}.py" for name in "expr uses writer instructions language names program".split()),
        *(f"back/{name}.py" for name in "structure statements printer types".split()),
    ],
}
HOT_FLAGS = ["-O2", "--param=max-inline-insns-auto=80", "-fno-plt"]
# Those of these that hold only data are installed already evaluated.
FROZEN = ["spirv/spec.py", "*/tables/[!_]*"]
BUNDLE_BYTES = 3_000_000
JOBS = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def is_compiled(path: Path) -> bool:
    return matches(path, COMPILED_ANYWAY) or not matches(path, UNCOMPILED)


def matches(path: Path, patterns: list[str]) -> bool:
    return any(fnmatch(path.relative_to(PACKAGE).as_posix(), pattern) for pattern in patterns)


def module_name(path: Path) -> str:
    return ".".join(path.relative_to("src").with_suffix("").parts).removesuffix(".__init__")


def can_compile() -> bool:
    from distutils import ccompiler, sysconfig  # setuptools provides it

    compiler = ccompiler.new_compiler()
    sysconfig.customize_compiler(compiler)
    with tempfile.TemporaryDirectory() as folder:
        probe = Path(folder, "probe.c")
        probe.write_text("#include <Python.h>\n")
        try:
            compiler.compile([str(probe)], output_dir=folder, include_dirs=[sysconfig.get_python_inc()])
        except (CCompilerError, ExecError, PlatformError, OSError):
            print("shadewright: found no C compiler or no Python.h, so it will run interpreted", file=sys.stderr)
            return False
    return True


def extensions() -> list:
    from mypyc.build import mypycify

    modules = sorted(path for path in PACKAGE.rglob("*.py") if is_compiled(path))
    checks = ["--config-file=", "--follow-imports=silent", "--ignore-missing-imports", "--cache-dir=build/mypy"]
    library, *stubs = mypycify(
        [*checks, *map(str, modules)], opt_level="1", debug_level="0", multi_file=True, group_name="shadewright"
    )
    library.sources = bundled(library.sources, modules)
    for extension in [library, *stubs]:
        extension.extra_compile_args = [flag for flag in extension.extra_compile_args if flag != "-Werror"]
    return [library, *stubs]


def bundled(sources: list[str], modules: list[Path]) -> list[str]:
    """Joins the modules' C files into a few: each would otherwise parse the same huge headers."""
    from mypyc.namegen import exported_name

    bundles: dict[str, list[Path]] = {}
    size = 0
    for module in modules:
        source = Path("build", f"__native_{exported_name(module_name(module))}.c")
        sources.remove(str(source))
        hot = next((group for group, patterns in HOTTEST.items() if matches(module, patterns)), "")
        size += 0 if hot else source.stat().st_size
        bundles.setdefault(hot or f"bundle{size // BUNDLE_BYTES}", []).append(source)
    for name, members in sorted(bundles.items()):  # the hot ones take longest, so they end up first
        path = Path("build", f"{name}.c")
        path.write_text(
            Path("scripts/prelude.h").read_text() + "".join(f'#include "{member.name}"\n' for member in members)
        )
        sources.insert(0, str(path))
    return sources


class ParallelBuild(build_ext):
    """setuptools builds extensions side by side, but the files of one extension one after another."""

    def build_extensions(self) -> None:
        compile_files = self.compiler.compile

        def compile_one(source: str, options: dict) -> list[str]:
            if not Path(source).stem.startswith("bundle") and self.compiler.compiler_type == "unix":
                options = {**options, "extra_postargs": [*options["extra_postargs"], *HOT_FLAGS]}
            return compile_files([source], **options)

        def compile_all(sources: list[str], **options) -> list[str]:
            return [path for paths in pool.map(lambda source: compile_one(source, options), sources) for path in paths]

        if self.compiler.compiler_type == "msvc":
            self.compiler.initialize()
        self.compiler.compile = compile_all
        self.parallel = JOBS
        with ThreadPoolExecutor(JOBS) as pool:
            super().build_extensions()


class FrozenTables(build_py):
    """Evaluates the tables, which shortens our start-up. See scripts/thaw.py."""

    def run(self) -> None:
        if self.distribution.ext_modules:  # a module that an earlier build compiled would hide its new source
            shutil.rmtree(Path(self.build_lib, "shadewright"), ignore_errors=True)
        super().run()
        if not self.distribution.ext_modules:
            return
        sys.path.insert(0, str(PACKAGE.parent))
        data, extents = b"", {}
        for path in sorted(PACKAGE.rglob("*.py")):
            if matches(path, FROZEN) and not is_compiled(path):
                with suppress(ValueError):
                    start, data = len(data), data + frozen(import_module(module_name(path)))
                    extents[module_name(path)] = (start, len(data) - start)
        Path(self.build_lib, "shadewright/tables.marshal").write_bytes(data)
        with Path(self.build_lib, "shadewright/_shim.py").open("a") as shim:
            shim.write(f"_EXTENTS = {extents!r}\n" + Path("scripts/thaw.py").read_text())


def frozen(table: ModuleType) -> bytes:
    """A module's data, and its own classes of numbers. Raises ValueError if it defines anything else."""

    def public(owner: object) -> dict:
        return {name: value for name, value in vars(owner).items() if name[0] != "_" and name != "annotations"}

    data, classes = {}, {}
    for name, value in public(table).items():
        is_code = isinstance(value, type | FunctionType | BuiltinFunctionType | ModuleType)
        if is_code and getattr(value, "__module__", "") != table.__name__:
            continue
        if isinstance(value, type) and {type(number) for number in public(value).values()} == {int}:
            classes[name] = "".join(f" {key}={number}" for key, number in public(value).items()) + " "
        else:
            data[name] = value
    return marshal.dumps((data, classes))


def launcher(compiled: bool) -> dict:
    """The launcher that pip 23 writes imports `re`, which takes longer than compiling a shader.

    Ours is a plain script, whose #! line needs a short path with no spaces. So it is used only when pip is building
    for this very interpreter, and not in a wheel made for others.
    """
    local = os.name == "posix" and "PIP_BUILD_TRACKER" in os.environ and "CIBUILDWHEEL" not in os.environ
    if compiled and local and " " not in sys.executable and len(sys.executable) < 120:
        return {"scripts": ["scripts/shadewright"], "entry_points": {}}
    return {"entry_points": {"console_scripts": ["shadewright = shadewright.__main__:run"]}}


compiled = os.environ.get("SHADEWRIGHT_PURE", "0") in ("", "0") and can_compile()
# Questions about metadata need no C, and generating it takes a while.
building = not {"egg_info", "dist_info", "sdist", "editable_wheel"} & set(sys.argv)
setup(
    ext_modules=extensions() if compiled and building else [],
    cmdclass={"build_ext": ParallelBuild, "build_py": FrozenTables},
    **launcher(compiled),
)
