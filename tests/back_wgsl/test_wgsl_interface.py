"""What a host program sees of our WGSL: names, bindings, overrides and errors."""

import re

import numpy as np
import pytest
from back_wgsl.wgsl_readers import device
from back_wgsl.wgsl_runner import Wgsl

import shadewright as sw
from shadewright.back.bindings import target_bindings


def wgsl(source, stage="frag"):
    text = sw.to_wgsl(sw.compile("#version 450\n" + source, stage=stage))
    device().create_shader_module(code=text)
    return text


def test_names_are_kept_and_changes_are_reported():
    module = sw.compile(
        """#version 450
        layout(set = 1, binding = 2) uniform Material { vec4 tint; float step; float type; float w[2]; } material;
        layout(binding = 3) uniform sampler2D albedo[2];
        layout(binding = 4) uniform sampler2D table;
        layout(push_constant) uniform Push { layout(offset = 16) float fade; };
        layout(location = 1) in vec2 uv; layout(location = 0) out vec4 colour;
        vec4 shade(vec4 texel) { vec4 lit = texel * material.tint; return lit * lit; }
        void main() { colour = shade(texture(albedo[0], uv) + texture(albedo[1], uv)) * fade + texelFetch(table, ivec2(0), 0); }"""
    )
    before = module.to_bytes()
    text = sw.to_wgsl(module)
    assert module.to_bytes() == before
    assert "fn shade(texel: vec4f) -> vec4f {\n    let lit = texel * material.tint;\n    return lit * lit;\n}" in text
    found = {binding.name: binding for binding in target_bindings(module, "wgsl") if binding.binding >= 0}
    assert {name: (binding.set, binding.binding, binding.role) for name, binding in found.items()} == {
        "material": (1, 2, ""),
        "albedo_0": (0, 3, "texture"),
        "albedo_0_sampler": (0, 503, "sampler"),
        "albedo_1": (0, 149, "texture"),
        "albedo_1_sampler": (0, 649, "sampler"),
        "table": (0, 4, "texture"),
        "push": (0, 999, ""),
    }
    assert all(f"{binding.place} var" in text for binding in found.values()) and "table_sampler" not in text
    assert (found["material"].members, found["push"].members) == (["tint", "step", "type_", "w"], ["fade"])
    assert found["albedo_1_sampler"].source.name == "albedo"


def test_a_binding_that_is_taken_is_not_given_again():
    text = wgsl("""layout(binding = 0) uniform sampler2D t; layout(binding = 500) uniform U { vec2 p; };
        layout(location = 0) out vec4 o; void main() { o = texture(t, p); }""")
    assert re.findall(r"@binding\((\d+)\) var\S* (\w+)", text) == [("0", "t"), ("1", "t_sampler"), ("500", "u")]


def test_a_short_output_suits_a_target_with_four_channels():
    module = sw.compile("#version 330\nout vec3 colour; void main() { colour = vec3(2, 3, 4); }")
    assert Wgsl(module).pixels(1).tolist() == [[2, 3, 4, 1]]


def test_overrides_take_new_values():
    text = wgsl(
        """layout(local_size_x_id = 0) in; layout(constant_id = 7) const int SCALE = 1; const int MORE = SCALE + 1;
        layout(binding = 0) buffer B { int results[]; }; shared int s[gl_WorkGroupSize.x];
        void main() {
            uint id = gl_LocalInvocationIndex;
            s[id] = int(id) * MORE; barrier(); results[id] = s[gl_WorkGroupSize.x - 1u - id] + 100 * results.length();
        }""",
        "comp",
    )
    gpu = device()
    stage = {"module": gpu.create_shader_module(code=text), "constants": {"0": 3, "7": 4}}
    pipeline = gpu.create_compute_pipeline(layout="auto", compute=stage)
    buffer = gpu.create_buffer(size=16, usage="STORAGE|COPY_SRC")
    entries = [{"binding": 0, "resource": {"buffer": buffer}}]
    encoder = gpu.create_command_encoder()
    commands = encoder.begin_compute_pass()
    commands.set_pipeline(pipeline)
    commands.set_bind_group(0, gpu.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries))
    commands.dispatch_workgroups(1)
    commands.end()
    gpu.queue.submit([encoder.finish()])
    assert np.frombuffer(gpu.queue.read_buffer(buffer), np.int32).tolist() == [410, 405, 400, 0]


def test_a_constant_that_sizes_a_local_array_is_no_override():
    text = wgsl("""layout(constant_id = 0) const int N = 2; layout(location = 0) out vec4 o;
        void main() { float a[N]; a[int(gl_FragCoord.x)] = 1.0; o = vec4(a[1], N, 0, 0); }""")
    assert "override" not in text and "array<f32, 2>" in text


def test_a_barrier_behind_a_varying_condition_is_left_alone():
    text = wgsl(
        "layout(local_size_x = 4) in; shared uint n; void main() { if (gl_LocalInvocationIndex > n) return; barrier(); }",
        "comp",
    )
    assert "workgroupUniformLoad" not in text


REFUSED = {
    "64-bit floats": (
        "frag",
        "layout(location = 0) out float o;",
        "void main() { o = float(double(gl_FragCoord.x) / 3.0lf); }",
    ),
    "atomics on an image": (
        "comp",
        "layout(r32ui) uniform uimage2D i;",
        "void main() { imageAtomicAdd(i, ivec2(0), 1u); }",
    ),
    "a point size other than 1": ("vert", "", "void main() { gl_PointSize = 4.0; }"),
    "PointCoord": ("frag", "layout(location = 0) out vec2 o;", "void main() { o = gl_PointCoord; }"),
    "Buffer textures": (
        "frag",
        "layout(location = 0) out vec4 o;",
        "uniform samplerBuffer b; void main() { o = texelFetch(b, 0); }",
    ),
    "the level of detail": (
        "frag",
        "uniform sampler2D t; layout(location = 0) out vec2 o;",
        "void main() { o = textureQueryLod(t, vec2(0)); }",
    ),
    "a depth comparison": (
        "frag",
        "uniform sampler2DShadow t; layout(location = 0) out float o;",
        "void main() { o = textureLod(t, vec3(0), 2.0); }",
    ),
    "a vertex shader that writes": ("vert", "", "buffer B { int n; }; void main() { n = 1; }"),
    "a memory barrier without": ("comp", "buffer B { int a, b; };", "void main() { a = 1; memoryBarrier(); b = 1; }"),
    "sampling integers": (
        "frag",
        "uniform isampler2D t; layout(location = 0) out ivec4 o;",
        "void main() { o = texture(t, gl_FragCoord.xy); }",
    ),
    "Geometry shaders": ("geom", "layout(points) in; layout(points, max_vertices = 1) out;", "void main() {}"),
}


@pytest.mark.parametrize("feature", REFUSED)
def test_what_wgsl_lacks_is_named_at_its_line(feature):
    stage, before, line = REFUSED[feature]
    module = sw.compile(f"#version 450\n{before}\n{line}", stage=stage, path="a.glsl")
    with pytest.raises(sw.CompileError, match=rf"a\.glsl:3:\d+: error: WGSL cannot express .*{feature}"):
        sw.to_wgsl(module)
