"""Stages that are compiled together fit each other."""

import subprocess
import sys

import pytest

import shadewright as sw

VERTEX = """#version 330
    uniform mat4 view; uniform sampler2D heights; uniform float time;
    in vec4 position; out vec3 normal; out mat2 turn; out vec2 uv;
    void main() { gl_Position = view * position * time * texture(heights, position.xy); }"""
FRAGMENT = """#version 330
    uniform sampler2D colours; uniform sampler2D heights; uniform vec3 tint; uniform float time;
    in vec2 uv; in vec3 normal; out vec4 colour;
    void main() { colour = texture(colours, uv) * texture(heights, uv) * vec4(normal * tint, time); }"""


def run(folder, command, fragment, *flags):
    (folder / "a.vert").write_text(VERTEX)
    (folder / "a.frag").write_text(fragment)
    words = [sys.executable, "-m", "shadewright", command, "a.frag", "a.vert", *flags]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)


def test_assigned_numbers_agree(tmp_path):
    (tmp_path / "out").mkdir()
    assert run(tmp_path, "compile", FRAGMENT, "-o", "out").returncode == 0
    facts = []
    for name in ("a.vert.spv", "a.frag.spv"):
        nodes = {inst.name: inst for inst in sw.Module.from_bytes((tmp_path / "out" / name).read_bytes()).globals}
        block = nodes["gl_DefaultUniformBlock"]
        offsets = {block.member_name(at): block.decoration(sw.Decoration.Offset, at) for at in range(len(block.args))}
        locations = [nodes[name].decoration(sw.Decoration.Location) for name in ("normal", "uv")]
        facts.append((offsets, locations, nodes["heights"].decoration(sw.Decoration.Binding)))
    assert facts[0] == facts[1]
    assert facts[0][1] == [0, 3]
    assert set(facts[0][0]) == {"view", "time", "tint"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("normal", "normals", "has no output for 'normals'"),
        ("in vec2 uv;", "in vec2 uv; in vec4 turn;", "is vec4 here, but mat2 in the vertex shader"),
        ("uniform float time", "uniform int time", "'time' is float here, but int in the fragment shader"),
    ],
)
def test_check_finds_stages_that_do_not_fit(tmp_path, old, new, message):
    done = run(tmp_path, "check", FRAGMENT.replace(old, new))
    assert done.returncode == 1
    assert message in done.stderr
