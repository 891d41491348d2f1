"""Shaders and helpers for the tests of the command line."""

import sys
from pathlib import Path

from shadewright.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
PROGRAM = [sys.executable, "-m", "shadewright"]
VERTEX = "#version 450\nlayout(location = 0) out vec2 uv;\nvoid main() { uv = vec2(1); gl_Position = vec4(1); }\n"
FRAGMENT = """#version 450
#ifndef GAIN
#define GAIN 2.0
#endif
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(uv * GAIN, 0, 1); }
"""


def shadewright(line):
    return main(line.split() if isinstance(line, str) else [str(word) for word in line])


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def listing():
    return {str(path) for path in Path().rglob("*") if path.is_file()}
