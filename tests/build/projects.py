"""Small projects, and ways to look at what they build."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import shadewright as sw

OUTPUT = Path("build/shaders")
EXAMPLE = Path(__file__).parents[2] / "examples/project"
# SOFT matters only with SHADOWS, so 9 of the 12 variants differ.
LIT = {
    "shaders.toml": """format = 1
include_dirs = ["first", "second"]
[shaders.lit]
sources = "lit.frag"
matrix = { SHADOWS = [false, true], SOFT = [0, 1], LIGHTS = [1, 2, 3] }
""",
    "lit.frag": """#version 450
#include <tint.glsl>
layout(location = 0) out vec4 colour;
void main() {
    colour = tint() * float(LIGHTS);
#ifdef SHADOWS
#include "shadows.glsl"
#endif
}
""",
    "second/tint.glsl": "vec4 tint() { return vec4(0.25); }\n",
    "shadows.glsl": "colour *= SOFT == 1 ? 0.75 : 0.5;\n",
}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def edit(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def write_large(lights=30):
    """Enough distinct variants for a build to be interrupted."""
    write(LIT)
    edit("shaders.toml", "[1, 2, 3]", str(list(range(lights))))
    helpers = "".join(f"float helper{n}(float x) {{ return sin(x) * {n}.0 + cos(x * x); }}\n" for n in range(20))
    edit("second/tint.glsl", "vec4 tint", helpers + "vec4 tint")


def tree(folder=OUTPUT):
    return {str(path.relative_to(folder)): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def fresh_tree(project="."):
    """What the plainest build gives."""
    folder = Path(f"../fresh-{time.monotonic_ns()}")
    sw.build_project(project, output=folder, cache=False, jobs=1)
    return tree(folder)


def variants(shader="lit", folder=OUTPUT):
    return json.loads((folder / "manifest.json").read_text())["shaders"][shader]["variants"]


@contextmanager
def running(*arguments, **options):
    command = [sys.executable, "-m", "shadewright", "build", *arguments]
    with subprocess.Popen(command, text=True, **{"stderr": subprocess.PIPE} | options) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)
