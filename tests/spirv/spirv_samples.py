"""Small modules, and ways to compare them."""

import functools
import re
import runpy
import struct
from pathlib import Path

import reference

ROOT = Path(__file__).parents[2]
FRAGMENT = """#version 450
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
struct Light { vec3 direction; float power; };
layout(set = 1, binding = 4) uniform Scene { Light lights[3]; int count; } scene;
layout(set = 2, binding = 7) uniform sampler2D albedo;
layout(constant_id = 3) const float gain = 1.5;
layout(constant_id = 4) const bool dim = false;
float shade(float x) { return sqrt(abs(x)) * gain; }
void main() {
    vec4 c = texture(albedo, uv);
    for (int i = 0; i < scene.count; i++) c.rgb *= shade(scene.lights[i % 3].power);
    switch (scene.count) { case 1: c.a = 2.0; break; case -7: c.a = 3.0; break; }
    colour = dim ? c * 0.5 : c;
}
"""
GROUPS = """
OpCapability Shader
OpCapability Linkage
OpMemoryModel Logical GLSL450
OpDecorate %group RelaxedPrecision
%group = OpDecorationGroup
OpGroupDecorate %group %a %b
OpGroupMemberDecorate %group %struct 1
%float = OpTypeFloat 32
%struct = OpTypeStruct %float %float
%pointer = OpTypePointer Private %float
%a = OpVariable %pointer Private
%b = OpVariable %pointer Private
"""


@functools.cache
def fragment(*flags, env="vulkan1.3"):
    return reference.glslang(FRAGMENT, "frag", *flags, env=env)


def words_of(binary):
    return list(struct.unpack(f"<{len(binary) // 4}I", binary))


def binary_of(words, order="<"):
    return struct.pack(f"{order}{len(words)}I", *words)


def canonical(binary):
    """As spirv-dis shows it, with ids numbered in order of appearance."""
    text = reference.disassemble(binary, "--raw-id", "--no-header", "--no-indent")
    ids = {}
    return re.sub(r"%\d+", lambda found: f"%{ids.setdefault(found[0], len(ids))}", text).splitlines()


def example(name):
    return runpy.run_path(str(ROOT / "examples/editing" / f"{name}.py"))
