"""Installs Shadewright as users do, each time into a new environment, and runs the README's examples elsewhere.

    python scripts/check_install.py                                  # pure, from a wheel, an sdist and a git URL
    python scripts/check_install.py --compiled --python python3.15 git    # takes a few minutes for each origin
    python scripts/check_install.py --compiled dist/some.whl         # a wheel or an sdist that is already built
    python scripts/check_install.py --compiled --installed           # what this interpreter has; cibuildwheel's test

The git URL gives the last commit; the wheel and the sdist are made from the working tree.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ORIGINS = ["wheel", "sdist", "git"]
# A call that needs each extra.
EXTRAS = {
    "amd": "isa examples/pbr.frag",
    "lsp": "lsp",
    "build": "build examples/project --watch",
    "dask": "build examples/project --no-cache --scheduler tcp://127.0.0.1:1",
}
CONTENTS = """
from importlib.metadata import files
from importlib.resources import files as resources
assert "Khronos" in next(file for file in files("shadewright") if file.name == "LICENSE").read_text()
assert all((resources("shadewright") / name).is_file() for name in ["py.typed", "amdgpu/page.css", "amdgpu/page.js"])
"""


def run(*command: object, status: int = 0, **options) -> str:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        list(map(str, command)), stdin=subprocess.DEVNULL, capture_output=True, text=True, env=environment, **options
    )
    if done.returncode != status:
        sys.exit(f"{done.stdout}{done.stderr}\nThis ended with status {done.returncode}: {command}")
    return done.stdout + done.stderr


def expect(wanted: str, text: str) -> None:
    if wanted not in text:
        sys.exit(f"Expected\n{wanted}\nin\n{text}")


def new_environment(python: str, folder: Path) -> Path:
    run(python, "-m", "venv", folder)
    return folder / "Scripts/python.exe" if os.name == "nt" else folder / "bin/python"


def requirement(origin: str, python: str, folder: Path) -> str:
    """What to give to pip."""
    if origin not in ORIGINS:
        return str(Path(origin).resolve())
    if origin == "git":
        return f"git+{ROOT.as_uri()}"
    builder = new_environment(python, folder / "builder")
    run(builder, "-m", "pip", "install", "build")
    # With no flag, the wheel is built from the sdist, and so outside the clone.
    run(builder, "-m", "build", *(["--sdist"] if origin == "sdist" else []), "--outdir", folder / "dist", ROOT)
    return str(next((folder / "dist").glob("*.tar.gz" if origin == "sdist" else "*.whl")))


def try_out(python: Path, scripts: Path, compiled: bool, folder: Path) -> str:
    """Returns the version line. The environment must have none of the extras."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    program = scripts / "shadewright"
    version = run(program, "--version", cwd=folder)
    expect("compiled" if compiled else "interpreted", version)
    readme = (ROOT / "README.md").read_text("utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", readme, re.DOTALL))
    first_call = re.search(r"bin/shadewright (.*)", readme)[1]
    expect(blocks["hlsl"], run(program, *first_call.split(), cwd=folder))
    run(python, "-c", blocks["python"], cwd=folder)
    run(python, "-c", CONTENTS, cwd=folder)
    run(program, "build", "examples/project", "--no-cache", "-j", "2", cwd=folder)
    run(python, "-m", "shadewright", "compile", "examples/lit.ps.hlsl", "-O", "--to", "glsl", cwd=folder)
    for extra, call in EXTRAS.items():
        said = run(program, *call.split(), status=2, cwd=folder, timeout=120)
        expect("pip install", said)
        expect(f"shadewright[{extra}]", said)
    return version.strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("origins", nargs="*", default=ORIGINS, help="wheel, sdist, git, or a distribution's file")
    parser.add_argument("--python", default=sys.executable, help="the interpreter to install for")
    parser.add_argument("--compiled", action="store_true", help="install, and expect, the compiled build")
    parser.add_argument("--installed", action="store_true", help="install nothing")
    arguments = parser.parse_args()
    os.environ["SHADEWRIGHT_PURE"] = "0" if arguments.compiled else "1"
    for origin in ["installed"] if arguments.installed else arguments.origins:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            python, scripts = Path(sys.executable), Path(sysconfig.get_path("scripts"))
            if not arguments.installed:
                python = new_environment(arguments.python, folder / "environment")
                scripts = python.parent
                run(python, "-m", "pip", "install", requirement(origin, arguments.python, folder), cwd=folder)
            print(f"{origin}: {try_out(python, scripts, arguments.compiled, folder)} works", flush=True)


if __name__ == "__main__":
    main()
