"""`shadewright spirv-cross`."""

import json

import pytest
import reference

from shadewright.cli.main import main

VERTEX = """#version 310 es
    struct Bone { mat4 m; float weights[2]; };
    layout(binding = 1) uniform Skin { layout(row_major) Bone bones[2]; } skin;
    layout(set = 1, binding = 2) uniform sampler2D height; layout(binding = 3) readonly buffer Extra { vec4 extra[]; };
    layout(constant_id = 4) const int count = 3;
    layout(location = 0) in vec4 p; layout(location = 1) out vec2 uv;
    void main() { uv = p.xy; gl_Position = skin.bones[1].m * p + textureLod(height, p.xy, 0.0) + extra[count]; CHANGE }"""


@pytest.fixture
def shader(tmp_path):
    path = tmp_path / "shader.spv"
    path.write_bytes(reference.glslang(VERTEX.replace("CHANGE", ""), "vert", env="vulkan1.0"))
    return str(path)


@pytest.mark.parametrize(
    ("flags", "change"),
    [
        ("--hlsl --shader-model 51 --flip-vert-y", "gl_Position.y *= -1.0;"),
        (
            "--hlsl --fixup-clipspace --entry main --stage vert",
            "gl_Position.z = (gl_Position.z + gl_Position.w) / 2.0;",
        ),
        ("-V --fixup-clipspace", "gl_Position.z = 2.0 * gl_Position.z - gl_Position.w;"),
    ],
)
def test_translation(runner, shader, tmp_path, flags, change):
    out = tmp_path / "out.txt"
    assert main(["spirv-cross", shader, *flags.split(), "--output", str(out)]) == 0
    read = reference.glslang_hlsl if "--hlsl" in flags else reference.glslang
    expected = reference.glslang(VERTEX.replace("CHANGE", change), "vert")
    reference.assert_same_behaviour(runner, expected, read(out.read_text(), "vert"))


@pytest.mark.parametrize(
    ("flags", "version"),
    [("", "310 es"), ("--no-es", "450"), ("--no-es --version 430", "430"), ("--version 320 --es", "320 es")],
)
def test_the_version_follows_the_source_unless_given(shader, capsys, flags, version):
    assert main(["spirv-cross", shader, *flags.split()]) == 0
    assert capsys.readouterr().out.startswith(f"#version {version}")


def test_reflection_has_spirv_crosss_form(shader, capsys):
    assert main(["spirv-cross", shader, "--reflect"]) == 0
    with open(shader, "rb") as file:
        assert json.loads(capsys.readouterr().out) == json.loads(
            reference.tool("spirv-cross", file.read(), "--reflect", "json")
        )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--msl", "not supported"),
        ("--stage frag", "no frag entry point"),
        ("--hlsl --shader-model 30", "unknown shader model"),
    ],
)
def test_a_wrong_call(shader, capsys, flags, message):
    assert main(["spirv-cross", shader, *flags.split()]) == 2
    assert message in capsys.readouterr().err


def test_a_file_that_is_not_spirv(tmp_path, capsys):
    (tmp_path / "a.spv").write_text("#version 450\nvoid main() { }\n")
    assert main(["spirv-cross", str(tmp_path / "a.spv")]) == 1
    assert "a.spv: error: " in capsys.readouterr().err
