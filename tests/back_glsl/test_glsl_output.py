"""The text itself: what it declares, what it refuses, and that glslang takes every stage of it."""

import pytest
import reference

import shadewright as sw
from shadewright.back.bindings import target_bindings
from shadewright.source.diagnostics import UsageError

OUT = "layout(location = 0) out vec4 o;\n"


def text_of(source, stage="frag", version="460", vulkan=False, env="vulkan1.2", **options):
    module = sw.compile(source, stage=stage, target_env=env)
    before = module.to_bytes()
    text = sw.to_glsl(module, version=version, vulkan=vulkan, **options)
    assert module.to_bytes() == before
    return text


def header(*extensions, version="460"):
    return f"#version {version}\n" + "".join(f"#extension GL_{name} : require\n" for name in extensions)


def round_trip(runner, source, stage, **options):
    text = text_of(source, stage, vulkan=True, **options)
    reference.assert_same_behaviour(runner, reference.glslang(source, stage), reference.glslang(text, stage))
    return text


@pytest.mark.parametrize(
    ("version", "line"),
    [("330", "330"), ("4.50", "450"), ("460 core", "460"), ("100", "100"), ("100es", "100"), ("300 es", "300 es")],
)
def test_ways_to_name_a_version(version, line):
    assert text_of(header() + "void main() {}", version=version).startswith(f"#version {line}\n")


@pytest.mark.parametrize("options", [{"version": "120"}, {"version": "450es"}, {"version": "300es", "vulkan": True}])
def test_unknown_versions(options):
    with pytest.raises(UsageError, match="use 3"):
        text_of(header() + "void main() {}", **options)


@pytest.mark.parametrize(
    ("version", "line", "feature"),
    [
        ("300es", "layout(binding = 0) buffer B { vec4 v; }; void main() { o = v; }", "storage buffers"),
        ("310es", "layout(binding = 0) uniform sampler1D s; void main() { o = texture(s, 0.5); }", "1D textures"),
        ("320es", "void main() { o = vec4(double(gl_FragCoord.x) / 3.0lf); }", "64-bit floats"),
        ("100", "void main() { o = vec4(int(gl_FragCoord.x) & 5); }", "bit operations"),
        ("100", "void main() { o = vec4(uint(gl_FragCoord.x) - 5u); }", "arithmetic on unsigned integers"),
        ("330", "void main() { o = dFdxFine(gl_FragCoord); }", "fine or coarse derivatives"),
    ],
)
def test_what_a_version_lacks_is_a_located_error(version, line, feature):
    with pytest.raises(sw.CompileError, match=rf":3:\d+: error: [EG].*SL \d\.\d0.* cannot express {feature}"):
        text_of(header() + OUT + line, version=version)


RESOURCES = f"""{header()}{OUT}
    layout(set = 0, binding = 1) uniform Camera {{ vec4 eye; float distance; }} camera;
    layout(set = 1, binding = 1) uniform Material {{ vec4 tint; }};
    layout(push_constant) uniform Push {{ float fade; }} push;
    layout(set = 0, binding = 0) uniform texture2D depths;
    layout(set = 0, binding = 2) uniform sampler plain; layout(set = 0, binding = 3) uniform samplerShadow comparing;
    layout(constant_id = 4) const int TAPS = 2;
    void main() {{
        o = camera.eye * camera.distance + tint * push.fade * float(TAPS) + texture(sampler2D(depths, plain), vec2(0));
        o.x += texture(sampler2DShadow(depths, comparing), vec3(0.5));
    }}"""


def test_opengl_bindings_are_reported():
    module = sw.compile(RESOURCES, stage="frag")
    reference.tool("glslang", sw.to_glsl(module), "-S", "frag")
    found = [(each.source.name, each.name, each.place, each.members) for each in target_bindings(module, "glsl")]
    assert sorted(entry for entry in found if entry[2].startswith(("binding", "SPEC"))) == [
        ("", "Material", "binding = 2", ["tint"]),
        ("TAPS", "TAPS", "SPEC_CONSTANT_4", []),
        ("camera", "Camera", "binding = 1", ["eye", "distance"]),
        ("comparing", "depths_comparing", "binding = 1", []),
        ("depths", "depths_comparing", "binding = 1", []),
        ("depths", "depths_plain", "binding = 0", []),
        ("plain", "depths_plain", "binding = 0", []),
        ("push", "Push", "binding = 0", ["fade"]),
    ]


def test_vulkan_keeps_sets_samplers_and_constants(runner):
    text = round_trip(runner, RESOURCES, "frag")
    assert "layout(set = 1, binding = 1, std140) uniform Material {" in text
    assert "layout(constant_id = 4) const int TAPS = 2;" in text


@pytest.mark.parametrize("env", ["opengl", "vulkan1.0"])
def test_loose_uniforms_stay_loose(env):
    source = "#version 100\nuniform mediump vec4 tint; uniform sampler2D texture;\nvoid main() { gl_FragColor = tint * texture2D(texture, tint.xy); }"
    text = text_of(source, version="100", env=env)
    assert "uniform mediump vec4 tint;" in text and "uniform mediump sampler2D texture;" in text


def test_precision_is_neither_lost_nor_lowered():
    source = f"""#version 310 es
        precision mediump float;
        {OUT} layout(location = 0) in vec2 uv;
        void main() {{ float low = uv.x * uv.y; highp float high = uv.x; o = vec4(low, high * high, 0, 0); }}"""
    text = text_of(source, version="310es", vulkan=True)
    assert "mediump float low = uv.x * uv.y;" in text
    products = [
        line
        for line in reference.disassemble(reference.glslang(text, "frag"), "--raw-id").splitlines()
        if "OpFMul" in line
    ]
    listing = reference.disassemble(reference.glslang(text, "frag"), "--raw-id")
    assert [f"OpDecorate {line.split()[0]} RelaxedPrecision" in listing for line in products] == [True, False]


def test_a_choice_does_not_skip_what_the_whole_subgroup_computes(runner):
    source = f"""{header("KHR_shader_subgroup_arithmetic")}layout(local_size_x = 8) in;
        layout(binding = 0) buffer B {{ uint results[]; }};
        void main() {{ uint i = gl_LocalInvocationIndex; results[i] = mix(0u, subgroupAdd(i), i > 5u); }}"""
    round_trip(runner, source, "comp")


def test_an_unaligned_vector_keeps_its_block_readable(runner):
    source = """cbuffer Frame : register(b0) { float time; float3 eye; };
        float4 main() : SV_Target { return float4(eye, time); }"""
    binary = reference.glslang_hlsl(source, "frag")
    text = sw.to_glsl(sw.Module.from_bytes(binary), version="420")
    assert "float time;\n    float eye_x;" in text
    reference.assert_same_behaviour(runner, binary, reference.glslang(text, "frag"))


def test_narrow_and_wide_types(runner):
    source = f"""{header("EXT_shader_explicit_arithmetic_types")}layout(local_size_x = 1) in;
        layout(binding = 0) buffer B {{ uint word; u8vec4 bytes; i16vec2 pair; int64_t wide; dvec2 reals; f16vec2 halves; }};
        void main() {{
            bytes = unpack8(word + 0x01020304u).wzyx; pair = unpack16(-int(word) - 70000) - int16_t(3);
            wide = int64_t(pair.x) << 33; reals.x = packDouble2x32(uvec2(word, 0x40000000u)); halves = f16vec2(word, 0.5hf);
        }}"""
    round_trip(runner, source, "comp")


def test_instances_are_counted_as_each_api_counts_them():
    source = header() + "void main() { gl_Position = vec4(gl_InstanceIndex, gl_VertexIndex, 0, 1); }"
    assert "float(gl_InstanceID + gl_BaseInstance), float(gl_VertexID)" in text_of(source, "vert")
    assert "float(gl_InstanceID), float(gl_VertexID)" in text_of(source, "vert", "300es")
    assert "gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;" in text_of(source, "vert", clip_space="vulkan")


# The software driver runs none of these. Each must keep the instructions that are listed.
UNRUNNABLE = {
    "rgen": (
        header("EXT_ray_tracing", "EXT_ray_query")
        + """layout(binding = 0) uniform accelerationStructureEXT scene; layout(binding = 1, rgba8) uniform image2D picture;
        layout(location = 3) rayPayloadEXT vec4 colour; layout(shaderRecordEXT) buffer Record { float far; };
        void main() {
            traceRayEXT(scene, 0u, 255u, 0u, 0u, 0u, vec3(0), 0.0, vec3(1), far, 3);
            rayQueryEXT query; rayQueryInitializeEXT(query, scene, 0u, 255u, vec3(0), 0.0, vec3(1), 9.0);
            while (rayQueryProceedEXT(query)) colour.x += rayQueryGetIntersectionTEXT(query, false);
            imageStore(picture, ivec2(gl_LaunchIDEXT), colour);
        }""",
        ["OpTraceRayKHR", "OpRayQueryGetIntersectionTKHR", "ShaderRecordBufferKHR"],
    ),
    "rahit": (
        header("EXT_ray_tracing")
        + """hitAttributeEXT vec2 at; layout(location = 0) rayPayloadInEXT float t;
        void main() { t = gl_HitTEXT; if (at.x > float(gl_InstanceID)) ignoreIntersectionEXT; }""",
        ["OpIgnoreIntersectionKHR", "BuiltIn InstanceId"],
    ),
    "mesh": (
        header("EXT_mesh_shader")
        + """layout(local_size_x = 3) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;
        taskPayloadSharedEXT vec4 corners[3]; layout(location = 0) perprimitiveEXT out float shade[];
        void main() {
            SetMeshOutputsEXT(3, 1); gl_MeshVerticesEXT[gl_LocalInvocationIndex].gl_Position = corners[gl_LocalInvocationIndex];
            gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2); gl_MeshPrimitivesEXT[0].gl_Layer = 1; shade[0] = 1.0;
        }""",
        ["OpSetMeshOutputsEXT", "BuiltIn Layer", "PerPrimitiveEXT"],
    ),
    "comp": (
        header("EXT_buffer_reference")
        + """layout(local_size_x_id = 7) in;
        layout(buffer_reference) buffer Node; layout(buffer_reference, std430) buffer Node { Node next; int value; };
        layout(push_constant) uniform Push { Node first; };
        void main() { for (Node at = first; at.value != 0; at = at.next) atomicAdd(at.value, int(gl_WorkGroupSize.x)); }""",
        ["PhysicalStorageBuffer", "OpAtomicIAdd", "SpecId 7"],
    ),
}


@pytest.mark.parametrize("stage", UNRUNNABLE)
def test_stages_that_only_vulkan_has(stage):
    source, wanted = UNRUNNABLE[stage]
    listing = reference.disassemble(reference.validate(reference.glslang(text_of(source, stage, vulkan=True), stage)))
    assert [word for word in wanted if word not in listing] == []


def test_a_load_through_an_address_stays_before_a_store_through_another():
    source = f"""{header("EXT_buffer_reference")}layout(local_size_x = 1) in;
        layout(buffer_reference, std430) buffer Cell {{ int value; }}; layout(push_constant) uniform Push {{ Cell a, b; }};
        int reset(Cell cell) {{ cell.value = 0; return 1; }}
        void main() {{ a.value = a.value + reset(b); }}"""
    body = text_of(source, "comp", vulkan=True).partition("void main")[2]
    assert body.index("= a.value;") < body.index("reset(b)")
